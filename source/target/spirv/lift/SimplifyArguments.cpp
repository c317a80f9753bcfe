// Erases redundant block arguments. An added argument is trivial if all edges
// pass it the same value, apart from itself and unused ones. Here x replaces
// both a and b:
//
//      P: jump J(x)            Q: jump J(unused)         (x dominates J)
//      J(a): jump Header(a)
//      Header(b): ..; branch Header(b), Exit
//
// lift/DeadArguments.h then finds those that nothing reads any more.

#include "target/spirv/lift/Tidy.h"

#include "lift/DeadArguments.h"
#include "target/spirv/ir/Origins.h"

namespace structurize {

/// Returns the one value that Argument has wherever it is read, or null.
static Value soleValue(const FlowGraph &Flow, Node N, BlockArgument Argument) {
  Value Sole;
  Value Unused;
  for (const FlowGraph::Edge &E : Flow.incoming(N)) {
    Value Passed = E.operand(Argument).get();
    if (ValuePool::isUnused(Passed))
      Unused = Passed;
    else if (Passed == Argument || Passed == Sole)
      continue;
    else if (Sole)
      return {};
    else
      Sole = Passed;
  }
  if (!Sole || !Unused)
    return Sole ? Sole : Unused;
  // Sole may stand for an unused operand only if it is available on that edge.
  Node Definition = Flow.nodeOf(Sole);
  return Definition != N && Flow.dominates(Definition, N) ? Sole : Value();
}

static void replaceTrivialArguments(const FlowGraph &Flow) {
  // One sweep settles all forward edges. A replacement after a loop's header
  // may make an argument of that header trivial too, which takes another sweep.
  for (bool Changed = true; std::exchange(Changed, false);) {
    bool AfterLoopHeader = false;
    for (Node N : Flow.nodes())
      for (BlockArgument Argument : Flow.arguments(N)) {
        if (Argument.use_empty() || !isAdded(Argument.getLoc()))
          continue;
        if (Value Sole = soleValue(Flow, N, Argument)) {
          Argument.replaceAllUsesWith(Sole);
          Changed |= AfterLoopHeader;
        } else {
          // A folded branch can leave a block without predecessors.
          AfterLoopHeader |=
              !Flow.incoming(N).empty() && Flow.incoming(N).back().From >= N;
        }
      }
  }
}

void simplifyArguments(FlowGraph &Flow) {
  replaceTrivialArguments(Flow);
  DeadArguments Dead(
      Flow, [](BlockArgument Argument) { return isAdded(Argument.getLoc()); });
  if (Dead.any())
    eraseArguments(Flow, [&](Node N, BlockArgument Argument) {
      return Dead.isDead(N, Argument);
    });
}

void simplifyArguments(FuncOp Function) {
  FlowGraph Flow(Function);
  simplifyArguments(Flow);
}

void transferPhiIds(FlowGraph &Flow) {
  DenseSet<Value> Erased;
  for (Node N : Flow.nodes()) {
    if (Flow.incoming(N).size() != 1)
      continue;
    for (BlockArgument Argument : Flow.arguments(N)) {
      Value Passed = Flow.incoming(N)[0].operand(Argument).get();
      if (!isa<BlockArgument>(Passed) || !isAdded(Passed.getLoc()) ||
          !Passed.hasOneUse())
        continue;
      Passed.setLoc(Argument.getLoc());
      Argument.replaceAllUsesWith(Passed);
      Erased.insert(Argument);
    }
  }
  eraseArguments(Flow, Erased);
}

} // namespace structurize
