// Replaces undefined values with zero, for the consumers that reject them. That
// is always right, since an undefined value may be any value.

#include "target/spirv/lift/Tidy.h"

#include "target/spirv/ir/ValueRules.h"

namespace structurize {

void zeroUnusedValues(FuncOp Function) {
  ValuePool Pool(Function);
  ValueRules Rules(Function);
  SmallVector<Value> Undefined;
  Function.walk([&](Operation *Inst) {
    if (isa<spirv::UndefOp>(Inst) ||
        (isa<GlobalOp>(Inst) &&
         Rules.traits(Inst->getResult(0)).has(Traits::Undefined)))
      Undefined.push_back(Inst->getResult(0));
  });
  for (Value V : Undefined)
    for (OpOperand &Use : llvm::make_early_inc_range(V.getUses())) {
      Operation *User = Use.getOwner();
      // The first operand of any other branch is the value that it tests.
      bool EntersPhi =
          isa<spirv::BranchOp, ExitOpInterface>(User) ||
          (User->getNumSuccessors() != 0 && Use.getOperandNumber() != 0);
      if (ValuePool::isUnused(V) ||
          (EntersPhi && Rules.carryRules(V).alwaysFitsPhi()))
        Use.set(Pool.null(V.getType()));
    }
}

void zeroFirstValuesOfLoops(const FlowGraph &Flow, ValuePool &Pool) {
  for (Node N : Flow.nodes()) {
    ArrayRef<FlowGraph::Edge> Incoming = Flow.incoming(N);
    // A loop's header has the entering edge first, and the back edge last.
    if (Incoming.size() < 2 || Incoming.back().From < N)
      continue;
    for (BlockArgument Phi : Flow.arguments(N))
      if (OpOperand &First = Incoming.front().operand(Phi);
          ValuePool::isUnused(First.get()))
        First.set(Pool.null(Phi.getType()));
  }
}

} // namespace structurize
