// Makes definitions dominate their uses again, by a method of our own. In a
// plan's layout, a path from a node's immediate dominator to the node stays
// between the two. So a value that is defined at D needs a phi only at the
// first node past D on each dominator path, and nothing has to walk its live
// range.
//
//      H --> D: v = ..            J gets phi(undefined, v). U takes that, and
//      |     |                    needs none of its own.
//      '---> J --> .. --> U: use v

#include "repair/Repair.h"

#include "llvm/ADT/SetVector.h"

namespace structurize {
namespace {

class PhiPlacer {
public:
  PhiPlacer(const FlowGraph &Flow, ArgumentAdder &Arguments, ValuePool &Pool)
      : Flow(Flow), Arguments(Arguments), Pool(Pool) {}

  void carry(Value V, ArrayRef<OpOperand *> Uses) {
    Node Definition = Flow.nodeOf(V.getParentBlock());
    llvm::SmallSetVector<Node, 8> Joins;
    auto Require = [&](Node At) {
      if (Node Found = holder(Definition, At);
          Found != NoNode && Found != Definition)
        Joins.insert(Found);
    };
    for (OpOperand *Use : Uses)
      Require(Flow.nodeOf(Use->getOwner()->getBlock()));
    for (size_t Index = 0; Index < Joins.size(); ++Index)
      for (const FlowGraph::Edge &E : Flow.incoming(Joins[Index]))
        Require(E.From);

    llvm::SmallDenseMap<Node, Value, 8> Held{{Definition, V}};
    for (Node Join : Joins)
      Held[Join] = Arguments.add(Join, V.getType(), copyLocation(V));
    auto ValueAt = [&](Node At) {
      Node Found = holder(Definition, At);
      return Found == NoNode ? Pool.unused(V.getType()) : Held[Found];
    };
    for (Node Join : Joins)
      for (auto [Index, E] : llvm::enumerate(Flow.incoming(Join)))
        Arguments.pass(cast<BlockArgument>(Held[Join]), Index, ValueAt(E.From));
    for (OpOperand *Use : Uses)
      Use->set(ValueAt(Flow.nodeOf(Use->getOwner()->getBlock())));
  }

private:
  /// The node whose phi holds the value of Definition at the end of At;
  /// Definition itself if it dominates At; NoNode if it cannot have run.
  Node holder(Node Definition, Node At) const {
    if (At < Definition || !Flow.isReachable(At))
      return NoNode;
    if (At == Definition)
      return Definition;
    const Tree &Dominators = Flow.dominators();
    Node First = Dominators.topmost(At, [&](Node N) { return N > Definition; });
    if (Dominators.parent(First) == Definition)
      return Definition;
    return Flow.incoming(First).size() > 1 ? First : NoNode;
  }

  const FlowGraph &Flow;
  ArgumentAdder &Arguments;
  ValuePool &Pool;
};

} // namespace

size_t carryThroughJoins(const FlowGraph &Flow, ArgumentAdder &Phis,
                         ValuePool &Pool, Value V, DenseMap<Node, Value> Held,
                         ArrayRef<OpOperand *> Uses) {
  SmallVector<Node> Joins;
  size_t Steps = 0;
  auto ValueAt = [&](Node At) {
    SmallVector<Node> Passed;
    while (!Held.contains(At) && Flow.isReachable(At) &&
           Flow.incoming(At).size() == 1)
      Passed.push_back(std::exchange(At, Flow.incoming(At)[0].From));
    Steps += 1 + Passed.size();
    Value Found = Held.lookup(At);
    if (!Found && (At == FirstNode || !Flow.isReachable(At))) {
      Found = Pool.unused(V.getType());
    } else if (!Found) {
      Found = Held[At] = Phis.add(At, V.getType(), copyLocation(V));
      Joins.push_back(At);
    }
    for (Node N : Passed)
      Held[N] = Found;
    return Found;
  };
  for (OpOperand *Use : Uses)
    Use->set(ValueAt(Flow.nodeOf(Use->getOwner()->getBlock())));
  while (!Joins.empty()) {
    Node Join = Joins.pop_back_val();
    auto Phi = cast<BlockArgument>(Held[Join]);
    for (auto [Index, E] : llvm::enumerate(Flow.incoming(Join)))
      Phis.pass(Phi, Index, ValueAt(E.From));
  }
  return Steps;
}

Error restoreDominance(FuncOp Function, FlowGraph &Flow, ValuePool &Pool,
                       Carrier Preferred) {
  Expected<CrossingUses> Broken =
      findCrossingUses(Function, Flow, [&](Value, Node From, Node To) {
        return Flow.isReachable(To) && !Flow.dominates(From, To);
      });
  if (!Broken)
    return Broken.takeError();
  ValueRules Rules(Function);
  ArgumentAdder Arguments(Flow);
  std::vector<Value> Demoted;
  for (auto &[V, Uses] : *Broken)
    if (Preferred == Carrier::Phis)
      PhiPlacer(Flow, Arguments, Pool).carry(V, Uses);
    else if (Rules.passage(V).ByVariable)
      Demoted.push_back(V);
    else
      carryThroughJoins(Flow, Arguments, Pool, V, {{Flow.nodeOf(V), V}}, Uses);
  Arguments.commit();
  demote(Function, Flow, Pool, {}, Demoted, nullptr);
  return Error::success();
}

} // namespace structurize
