// Replaces block arguments with local variables.

#include "repair/Repair.h"

#include "support/Limits.h"

namespace structurize {

void spillArguments(FuncOp Function, FlowGraph &Flow, ValuePool &Pool,
                    function_ref<bool(Node)> Chosen) {
  ValueRules Rules(Function);
  DenseSet<Value> Spilled;
  for (Node N : Flow.nodes()) {
    if (!Chosen(N) || Flow.arguments(N).empty())
      continue;
    OpBuilder AtStart = builderAtStart(*Flow.block(N));
    for (BlockArgument Argument : Flow.arguments(N)) {
      if (!Rules.passage(Argument).ByVariable)
        continue;
      Value Variable = Pool.variable(Argument.getType());
      // A merge block holds nothing but its terminator.
      if (isa<spirv::MergeOp>(Flow.boundary(N)))
        AtStart.setInsertionPointAfter(Flow.block(N)->getParentOp());
      Argument.replaceAllUsesWith(
          spirv::LoadOp::create(AtStart, Argument.getLoc(), Variable));
      Operation *Previous = nullptr;
      for (const FlowGraph::Edge &E : Flow.incoming(N)) {
        Value Passed = E.operand(Argument).get();
        OpBuilder AtEnd(E.Terminator);
        if (std::exchange(Previous, E.Terminator) != E.Terminator &&
            !ValuePool::isUnused(Passed))
          spirv::StoreOp::create(AtEnd, Pool.Added, Variable, Passed);
      }
      Spilled.insert(Argument);
    }
  }
  eraseArguments(Flow, Spilled);
}

void spillWidePhis(FuncOp Function, FlowGraph &Flow) {
  ValuePool Pool(Function);
  spillArguments(Function, Flow, Pool, [&](Node N) {
    return Flow.incoming(N).size() > limits::PhiEntries;
  });
}

} // namespace structurize
