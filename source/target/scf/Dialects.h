// The dialects that this folder reads and builds. They are slow to compile, so
// this file is precompiled.

#ifndef STRUCTURIZE_TARGET_SCF_DIALECTS_H
#define STRUCTURIZE_TARGET_SCF_DIALECTS_H

#include "lift/Blocks.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

namespace structurize {

namespace arith = mlir::arith;
namespace bufferization = mlir::bufferization;
namespace cf = mlir::cf;
namespace LLVM = mlir::LLVM;
namespace memref = mlir::memref;
namespace scf = mlir::scf;
namespace tensor = mlir::tensor;
namespace ub = mlir::ub;

} // namespace structurize

#endif
