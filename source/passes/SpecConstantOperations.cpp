// Swaps spirv.SpecConstantOperation for a placeholder, and back.

#include "passes/SpecConstantOperations.h"

#include "support/Limits.h"

#include "mlir/Analysis/TopologicalSortUtils.h"

namespace structurize {

HiddenSpecConstantOperations::HiddenSpecConstantOperations(FuncOp Function)
    : Function(Function) {
  SmallVector<spirv::SpecConstantOperationOp> Found;
  Function.walk(
      [&](spirv::SpecConstantOperationOp Inst) { Found.push_back(Inst); });
  for (spirv::SpecConstantOperationOp Inst : Found) {
    // The verifier allows only constants as operands.
    for (OpOperand &Use : Inst.getBody().front().front().getOpOperands())
      if (Operation *Source = Use.get().getDefiningOp();
          !isa<spirv::SpecConstantOperationOp>(Source)) {
        Hidden.push_back(Source->clone());
        Use.set(Hidden.back().getResult(0));
      }
    Inst->moveBefore(&Hidden, Hidden.end());
  }
  mlir::sortTopologically(&Hidden);
  for (spirv::SpecConstantOperationOp Inst : Found) {
    // No module has an id this high.
    uint32_t Number = limits::RaisedIdBound + ValueOfId.size();
    ValueOfId[Number] = Inst;
    auto Builder = OpBuilder::atBlockBegin(&Function.front());
    Inst.getResult().replaceUsesWithIf(
        GlobalOp::create(Builder, Inst.getLoc(), Inst.getType(), Number),
        [&](OpOperand &Use) { return Function->isAncestor(Use.getOwner()); });
  }
}

HiddenSpecConstantOperations::~HiddenSpecConstantOperations() {
  if (Hidden.empty())
    return;
  Function.walk([&](GlobalOp Placeholder) {
    if (Value Original = ValueOfId.lookup(Placeholder.getId())) {
      Placeholder.replaceAllUsesWith(Original);
      Placeholder.erase();
    }
  });
  Block &Entry = Function.front();
  Entry.getOperations().splice(Entry.begin(), Hidden.getOperations());
}

} // namespace structurize
