// The ops of Tiny.td, and the passes into and out of them.

#ifndef TINY_H
#define TINY_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Pass/Pass.h"

#include "dialect-decls.inc"
#define GET_OP_CLASSES
#include "op-decls.inc"

namespace tiny {

/// Lifts the cf dialect to this one.
std::unique_ptr<mlir::Pass> createLiftPass();
/// Lowers this dialect to scf, so that it can be run.
std::unique_ptr<mlir::Pass> createLowerPass();

} // namespace tiny

#endif
