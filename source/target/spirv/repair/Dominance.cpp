// Makes definitions dominate their uses again, with phis or with variables.
//
// The general way to place phis walks the value's live range (SsaUpdater.h),
// and takes quadratic time if many values are live for long. The layout of a
// plan allows a shortcut, which PhiPlacer takes. Let D define the value and U
// use it, and let J be the first node after D in the layout among U's
// dominators:
//
//      H --> D: v = ..              H --> D: v = ..
//      |     |                 =>   |     |
//      '---> J --> U: use v         '---> J: p = phi(undefined, v) --> U: use p
//
// In that layout, a path from a node's immediate dominator to the node stays
// between the two, unless it goes round a loop. So no path from J to U passes
// D, and U needs just the value that J starts with, however many joins lie
// between them. That value is v if D is J's immediate dominator. Otherwise it
// is a phi if J is a join, and undefined if J's one predecessor stands before
// D. The operands of a phi are found in the same way, as uses in J's
// predecessors.
//
// A node before D could have the value only from an earlier iteration of a
// loop, which Carrier::Phis rules out, so the value is undefined there. J is
// found by a logarithmic search in the dominator tree, and no live range is
// walked.

#include "target/spirv/repair/Repair.h"

#include "support/SsaUpdater.h"
#include "llvm/ADT/SetVector.h"

namespace structurize {
namespace {

class PhiPlacer {
public:
  PhiPlacer(const FlowGraph &Flow, ArgumentAdder &Arguments, ValuePool &Pool)
      : Flow(Flow), Arguments(Arguments), Pool(Pool) {}

  /// Finds all the joins that need a phi for V, adds the phis, and then
  /// connects their operands and Uses.
  void carry(Value V, ArrayRef<OpOperand *> Uses) {
    Node Definition = Flow.nodeOf(V.getParentBlock());
    llvm::SmallSetVector<Node, 8> Joins;
    auto RequirePhiFor = [&](Node Block) {
      if (Node Source = reachingNode(Definition, Block);
          Source != NoNode && Source != Definition)
        Joins.insert(Source);
    };
    for (OpOperand *Use : Uses)
      RequirePhiFor(Flow.nodeOf(Use->getOwner()->getBlock()));
    for (size_t Index = 0; Index < Joins.size(); ++Index)
      for (const FlowGraph::Edge &E : Flow.incoming(Joins[Index]))
        RequirePhiFor(E.From);

    llvm::SmallDenseMap<Node, Value, 8> ValueOfNode{{Definition, V}};
    for (Node Join : Joins)
      ValueOfNode[Join] = Arguments.add(Join, V.getType(), copyLocation(V));
    auto ValueAt = [&](Node Block) {
      Node Source = reachingNode(Definition, Block);
      return Source == NoNode ? Pool.unused(V.getType()) : ValueOfNode[Source];
    };
    for (Node Join : Joins)
      for (auto [Index, E] : llvm::enumerate(Flow.incoming(Join)))
        Arguments.pass(cast<BlockArgument>(ValueOfNode[Join]), Index,
                       ValueAt(E.From));
    for (OpOperand *Use : Uses)
      Use->set(ValueAt(Flow.nodeOf(Use->getOwner()->getBlock())));
  }

private:
  /// Returns the node that supplies the value of Definition at the end of
  /// Block: Definition itself if it dominates Block, a join that needs a phi,
  /// or NoNode if the definition cannot have run.
  Node reachingNode(Node Definition, Node Block) const {
    if (Block < Definition || !Flow.isReachable(Block))
      return NoNode;
    if (Block == Definition)
      return Definition;
    const Tree &Dominators = Flow.dominators();
    Node First =
        Dominators.topmost(Block, [&](Node N) { return N > Definition; });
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
                         ValuePool &Pool, Value V,
                         DenseMap<Node, Value> Definitions,
                         ArrayRef<OpOperand *> Uses) {
  size_t Steps = 0;
  auto IsAvailableAtEnd = [&](Node N) {
    ++Steps;
    return Definitions.contains(N);
  };
  auto IsUndefinedAtStart = [&](Node N) {
    return N == FirstNode || !Flow.isReachable(N);
  };
  SsaUpdater Updater(Flow.graph(), IsAvailableAtEnd, IsUndefinedAtStart);

  // A phi goes only into a node without a definition, so it joins the same map.
  auto ValueAtEnd = [&](Node N) {
    ReachingDefinition Reaching = Updater.atEnd(N);
    if (Reaching.Kind == ReachingDefinition::Undefined)
      return Pool.unused(V.getType());
    Value &Definition = Definitions[Reaching.Block];
    if (!Definition)
      Definition = Phis.add(Reaching.Block, V.getType(), copyLocation(V));
    return Definition;
  };
  for (OpOperand *Use : Uses)
    Use->set(ValueAtEnd(Flow.nodeOf(Use->getOwner()->getBlock())));
  while (Updater.hasPendingPhi()) {
    Node Join = Updater.takePendingPhi();
    auto Phi = cast<BlockArgument>(Definitions.at(Join));
    for (auto [Index, E] : llvm::enumerate(Flow.incoming(Join)))
      Phis.pass(Phi, Index, ValueAtEnd(E.From));
  }
  return Steps;
}

Error restoreDominance(FuncOp Function, FlowGraph &Flow, ValuePool &Pool,
                       Carrier Preferred) {
  Expected<CrossingUses> Crossing =
      findCrossingUses(Function, Flow, [&](Value, Node From, Node To) {
        return Flow.isReachable(To) && !Flow.dominates(From, To);
      });
  if (!Crossing)
    return Crossing.takeError();
  ValueRules Rules(Function);
  ArgumentAdder Arguments(Flow);
  std::vector<Value> Demoted;
  for (auto &[V, Uses] : *Crossing)
    if (Preferred == Carrier::Phis)
      PhiPlacer(Flow, Arguments, Pool).carry(V, Uses);
    else if (Rules.carryRules(V).ByVariable)
      Demoted.push_back(V);
    else
      carryThroughJoins(Flow, Arguments, Pool, V, {{Flow.nodeOf(V), V}}, Uses);
  Arguments.commit();
  demote(Function, Flow, Pool, /*Phis=*/{}, Demoted, /*IsUniform=*/nullptr);
  return Error::success();
}

} // namespace structurize
