// Measures how many flags a lifted function has.

#ifndef STRUCTURIZE_TEST_TARGET_SCF_COUNTFLAGS_H
#define STRUCTURIZE_TEST_TARGET_SCF_COUNTFLAGS_H

#include "support/CoreMLIR.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

namespace structurize::test {

/// Counts the results of selections that are flags: each arm yields a constant,
/// poison or another flag for them, and not all yield poison. The input must
/// pass no constants itself.
inline size_t countFlags(Operation *Root) {
  DenseSet<Value> Flags;
  size_t Count = 0;
  auto IsFlag = [&](Value V) {
    return Flags.contains(V) ||
           (V.getDefiningOp() &&
            V.getDefiningOp()->hasTrait<mlir::OpTrait::ConstantLike>());
  };
  auto IsPoison = [](Value V) {
    return V.getDefiningOp<mlir::ub::PoisonOp>() != nullptr;
  };
  Root->walk([&](Operation *Inst) {
    for (mlir::OpResult Result : Inst->getResults()) {
      unsigned Number = Result.getResultNumber();
      if (auto Loop = dyn_cast<mlir::scf::WhileOp>(Inst);
          Loop && IsFlag(Loop.getConditionOp().getArgs()[Number]))
        Flags.insert(Result);
      if (!isa<mlir::scf::IfOp, mlir::scf::IndexSwitchOp>(Inst))
        continue;
      auto Yielded = llvm::map_range(Inst->getRegions(), [&](Region &Arm) {
        return Arm.front().back().getOperand(Number);
      });
      if (llvm::all_of(Yielded, IsFlag) && !llvm::all_of(Yielded, IsPoison)) {
        Flags.insert(Result);
        ++Count;
      }
    }
  });
  return Count;
}

} // namespace structurize::test

#endif
