// A forward data-flow analysis over the plan's blocks. For each block it finds
// the set of nodes that the lanes there may be bound for. A branch of the input
// starts a set of one node on each edge, sets are united where edges meet, and
// a test of the flag takes single nodes out again:
//
//      {X} --.                  .-- {X} --> X
//             +--> {X, Y} --> test X
//      {Y} --'                  '-- {Y} --> Y
//
// The plan is right if the set at each node's code holds just that node. One
// pass is enough, because a back edge may only carry the node that its loop was
// entered for. A set is never copied, and the smaller of two is added to the
// larger, so the time is near-linear.

#include "engine/VerifyLanes.h"

#include <set>

namespace structurize::engine {
namespace {

/// The block at which lanes must arrive, and the node that they are bound for.
/// The block comes first, so that the nearest target is the first of a set.
using LaneTarget = std::pair<BlockIndex, Node>;

struct TargetSet {
  std::set<LaneTarget> Targets;
  /// The value of the flag for each target. Two targets may have the same value
  /// as long as no test has to tell them apart.
  std::multiset<uint32_t> Flags;

  Node soleNode() const {
    return Targets.size() == 1 ? Targets.begin()->second : NoNode;
  }
};

class LaneVerifier {
public:
  LaneVerifier(const Plan &Planned,
               const std::function<PlanError(const ForwardJump &)> &CheckJump)
      : Planned(Planned), Blocks(Planned.Blocks), CheckJump(CheckJump),
        CodeAt(Planned.Graph.size(), BlockIndex::none()), BranchAt(CodeAt),
        BackEdgeAt(CodeAt), Arriving(Blocks.size()),
        EnteredFor(Blocks.size(), NoNode) {}

  PlanError run() {
    if (PlanError Error = findNodes())
      return Error;
    add(Arriving[BlockIndex(0)], {CodeAt[Planned.Entry], Planned.Entry});
    for (BlockIndex BlockId : Blocks.keys())
      if (PlanError Error =
              visitBlock(BlockId, std::exchange(Arriving[BlockId], {})))
        return Error;
    return std::nullopt;
  }

private:
  /// Finds the blocks that hold each node's code and its branch.
  PlanError findNodes() {
    for (BlockIndex BlockId : Blocks.keys()) {
      const PlannedBlock &Block = Blocks[BlockId];
      if ((Block.CodeOf != NoNode &&
           !std::exchange(CodeAt[Block.CodeOf], BlockId).isNone()) ||
          (Block.BranchOf != NoNode &&
           !std::exchange(BranchAt[Block.BranchOf], BlockId).isNone()))
        return errorAt(BlockId, "it copies a node");
      for (const Edge &Out : Block.Edges)
        if (Out.To <= BlockId && Out.Destination != NoNode)
          BackEdgeAt[Out.Destination] = BlockId;
    }
    for (Node N : reversePostorder(Planned.Graph, Planned.Entry))
      if (BranchAt[N].isNone() || CodeAt[N] > BranchAt[N])
        return "node " + std::to_string(N) + " is not placed";
    return std::nullopt;
  }

  void add(TargetSet &Into, const LaneTarget &Target) const {
    if (Into.Targets.insert(Target).second)
      Into.Flags.insert(Planned.Flags[Target.second]);
  }

  /// A node whose code is not ahead of From starts the next iteration of a
  /// loop. Its lanes then have to get to the back edge.
  LaneTarget targetFor(BlockIndex From, Node Next) const {
    return {CodeAt[Next] > From ? CodeAt[Next] : BackEdgeAt[Next], Next};
  }

  PlanError visitBlock(BlockIndex BlockId, TargetSet Bound) {
    const PlannedBlock &Block = Blocks[BlockId];
    EnteredFor[BlockId] = Bound.soleNode();
    if (Node Placed = Block.CodeOf != NoNode ? Block.CodeOf : Block.BranchOf;
        Placed != NoNode) {
      if (Bound.Targets != std::set<LaneTarget>{{BlockId, Placed}})
        return errorAt(BlockId,
                       "its lanes are not just those bound for its node");
      Bound = {};
      // A node's branch may stand in a later block than its code.
      if (Block.BranchOf == NoNode)
        add(Bound, {BranchAt[Placed], Placed});
    }

    switch (Block.EndsIn) {
    case Terminator::Original:
      return followBranch(BlockId);
    case Terminator::Dispatch:
      return followDispatch(BlockId, std::move(Bound));
    case Terminator::Unreachable:
      return Bound.Targets.empty() ? PlanError()
                                   : errorAt(BlockId, "lanes reach it");
    case Terminator::Select:
      for (Node Next : Planned.Graph.successors(Block.BranchOf))
        add(Bound, targetFor(BlockId, Next));
      break;
    case Terminator::Jump:
    case Terminator::OneCaseSwitch:
      break;
    }
    return followEdge(BlockId, Block.Edges.front(), std::move(Bound));
  }

  PlanError followBranch(BlockIndex BlockId) {
    const Node *Next =
        Planned.Graph.successors(Blocks[BlockId].BranchOf).begin();
    for (const Edge &Out : Blocks[BlockId].Edges) {
      TargetSet Taking;
      add(Taking, targetFor(BlockId, *Next++));
      if (PlanError Error = followEdge(BlockId, Out, std::move(Taking)))
        return Error;
    }
    return std::nullopt;
  }

  PlanError followDispatch(BlockIndex BlockId, TargetSet Rest) {
    const std::vector<Edge> &Edges = Blocks[BlockId].Edges;
    for (auto Out = Edges.begin(); Out + 1 != Edges.end(); ++Out) {
      if (Out->Destination == NoNode)
        return errorAt(BlockId, "it tests for no node");
      LaneTarget Tested = targetFor(BlockId, Out->Destination);
      uint32_t Flag = Planned.Flags[Out->Destination];
      if (Rest.Targets.erase(Tested) == 0 || Rest.Targets.empty())
        return errorAt(BlockId, "it makes a test whose answer is known");
      if (Rest.Flags.erase(Flag) != 1)
        return errorAt(BlockId, "it tests a flag that names two nodes");
      TargetSet Taking;
      add(Taking, Tested);
      if (PlanError Error = followEdge(BlockId, *Out, std::move(Taking)))
        return Error;
    }
    return followEdge(BlockId, Edges.back(), std::move(Rest));
  }

  /// Checks an edge against the targets of the lanes that take it, and adds
  /// those to the block that it leads to.
  PlanError followEdge(BlockIndex From, const Edge &Out, TargetSet Taking) {
    if (Out.Destination != Taking.soleNode())
      return errorAt(From, "an edge misnames where its lanes are bound");
    if (Out.To <= From)
      return Taking.Targets.empty() || (Out.Destination != NoNode &&
                                        Out.Destination == EnteredFor[Out.To])
                 ? PlanError()
                 : errorAt(From, "its back edge takes lanes to another node");
    if (Taking.Targets.empty())
      return errorAt(From, "no lane reaches it");
    BlockIndex Nearest = Taking.Targets.begin()->first;
    if (Nearest < Out.To)
      return errorAt(From, "a jump passes its target");
    if (PlanError Error =
            CheckJump({From, Out.To, Nearest, Taking.Targets.size() == 1}))
      return Error;

    TargetSet &AtDestination = Arriving[Out.To];
    if (Taking.Targets.size() > AtDestination.Targets.size())
      std::swap(Taking, AtDestination);
    for (const LaneTarget &Target : Taking.Targets)
      add(AtDestination, Target);
    return std::nullopt;
  }

  const Plan &Planned;
  const PlannedBlocks &Blocks;
  const std::function<PlanError(const ForwardJump &)> &CheckJump;
  Table<Node, BlockIndex> CodeAt;
  Table<Node, BlockIndex> BranchAt;
  /// For a loop's first node, the block with the back edge.
  Table<Node, BlockIndex> BackEdgeAt;
  /// The targets of the lanes on the edges into each block that were seen so
  /// far.
  Table<BlockIndex, TargetSet> Arriving;
  /// The only target of the lanes that enter each block, or NoNode.
  Table<BlockIndex, Node> EnteredFor;
};

} // namespace

PlanError
verifyLanes(const Plan &Planned,
            const std::function<PlanError(const ForwardJump &)> &CheckJump) {
  return LaneVerifier(Planned, CheckJump).run();
}

} // namespace structurize::engine
