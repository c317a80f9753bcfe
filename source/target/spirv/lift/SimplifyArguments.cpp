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

#include <deque>

namespace structurize {

namespace {

struct IncomingValues {
  /// The one value that the argument has wherever it is read, or null.
  Value Sole;
  /// If it has none, that can change only when one of these is replaced.
  std::array<Value, 2> Obstacles;
};

} // namespace

static IncomingValues examineIncoming(const FlowGraph &Flow, Node N,
                                      BlockArgument Argument) {
  Value Sole;
  Value Unused;
  for (const FlowGraph::Edge &E : Flow.incoming(N)) {
    Value Passed = E.operand(Argument).get();
    if (ValuePool::isUnused(Passed))
      Unused = Passed;
    else if (Passed == Argument || Passed == Sole)
      continue;
    else if (Sole)
      return {.Obstacles = {Sole, Passed}};
    else
      Sole = Passed;
  }
  if (!Sole || !Unused)
    return {Sole ? Sole : Unused};
  // Sole may stand for an unused operand only if it is available on that edge.
  Node Definition = Flow.nodeOf(Sole);
  if (Definition != N && Flow.dominates(Definition, N))
    return {Sole};
  return {.Obstacles = {Sole}};
}

static bool isReplaceable(BlockArgument Argument) {
  return !Argument.use_empty() && isAdded(Argument.getLoc());
}

/// One sweep settles all forward edges. Returns whether it has replaced an
/// argument after a loop's header, which may make one of the header's trivial.
static bool sweepTrivialArguments(const FlowGraph &Flow) {
  bool AfterLoopHeader = false, MayFindMore = false;
  for (Node N : Flow.nodes())
    for (BlockArgument Argument : Flow.arguments(N)) {
      if (!isReplaceable(Argument))
        continue;
      if (Value Sole = examineIncoming(Flow, N, Argument).Sole) {
        Argument.replaceAllUsesWith(Sole);
        MayFindMore |= AfterLoopHeader;
      } else {
        // A folded branch can leave a block without predecessors.
        AfterLoopHeader |=
            !Flow.incoming(N).empty() && Flow.incoming(N).back().From >= N;
      }
    }
  return MayFindMore;
}

/// Further sweeps might find only one argument each. So here an argument is
/// examined again only once one of its obstacles has been replaced.
static void replaceRemainingTrivialArguments(const FlowGraph &Flow) {
  using PlacedArgument = std::pair<Node, BlockArgument>;
  std::deque<PlacedArgument> Queue;
  for (Node N : Flow.nodes())
    for (BlockArgument Argument : Flow.arguments(N))
      Queue.emplace_back(N, Argument);
  DenseMap<Value, SmallVector<PlacedArgument, 1>> WaitingFor;
  DenseSet<Value> IsWaiting;
  for (; !Queue.empty(); Queue.pop_front()) {
    auto [N, Argument] = Queue.front();
    if (!isReplaceable(Argument))
      continue;
    IncomingValues Incoming = examineIncoming(Flow, N, Argument);
    for (Value Obstacle : Incoming.Obstacles)
      if (isa_and_nonnull<BlockArgument>(Obstacle)) {
        WaitingFor[Obstacle].emplace_back(N, Argument);
        IsWaiting.insert(Argument);
      }
    if (!Incoming.Sole)
      continue;
    Argument.replaceAllUsesWith(Incoming.Sole);
    for (PlacedArgument Waiting : WaitingFor.lookup(Argument))
      if (IsWaiting.erase(Waiting.second))
        Queue.push_back(Waiting);
  }
}

void simplifyArguments(FlowGraph &Flow) {
  if (sweepTrivialArguments(Flow))
    replaceRemainingTrivialArguments(Flow);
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
