// The dialects that this folder reads and builds. They are slow to compile, so
// this file is precompiled.

#ifndef STRUCTURIZE_SCF_DIALECTS_H
#define STRUCTURIZE_SCF_DIALECTS_H

#include "support/CoreMLIR.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

namespace structurize {

namespace arith = mlir::arith;
namespace cf = mlir::cf;
namespace scf = mlir::scf;
namespace ub = mlir::ub;

/// Visits the arguments of the block, and the results of its own ops.
inline void forEachValue(Block &Own, function_ref<void(Value)> Visit) {
  llvm::for_each(Own.getArguments(), Visit);
  for (Operation &Inst : Own)
    llvm::for_each(Inst.getResults(), Visit);
}

/// Puts the ops of Next in place of the terminator of Own, whose operands
/// replace Next's arguments. Nothing else may lead to Next.
inline void absorbBlock(Block &Own, Block *Next) {
  ValueRange Passed = Own.back().getOperands();
  for (auto [Argument, Operand] : llvm::zip_equal(Next->getArguments(), Passed))
    Argument.replaceAllUsesWith(Operand);
  Own.back().erase();
  Own.getOperations().splice(Own.end(), Next->getOperations());
  Next->erase();
}

inline void copyAttributes(Operation *From, Operation *To) {
  for (mlir::NamedAttribute Own : From->getDiscardableAttrs())
    To->setDiscardableAttr(Own.getName(), Own.getValue());
}

} // namespace structurize

#endif
