// Carries, down the plan's blocks, the set of nodes that the lanes in each may
// be bound for. Only a dispatch divides a set, and it takes out single nodes,
// so joining the smaller set to the larger keeps the whole near-linear.
//
//      {X} --.                  .-- {X} --> X
//             +--> {X, Y} --> test X
//      {Y} --'                  '-- {Y} --> Y

#include "engine/VerifyRoutes.h"

#include <set>

namespace structurize::engine {
namespace {

/// A node, and the block at which the lanes that are bound for it arrive.
using Goal = std::pair<BlockIndex, Node>;

struct Lanes {
  std::set<Goal> Goals;
  /// The flag of each goal.
  std::multiset<uint32_t> Flags;

  Node soleNode() const {
    return Goals.size() == 1 ? Goals.begin()->second : NoNode;
  }
};

class RouteVerifier {
public:
  RouteVerifier(const Plan &Planned,
                const std::function<Flaw(const Route &)> &Check)
      : Planned(Planned), Blocks(Planned.Blocks), Check(Check),
        CodeAt(Planned.Graph.size(), BlockIndex::none()), BranchAt(CodeAt),
        BackEdgeAt(CodeAt), Arriving(Blocks.size()),
        EnteredFor(Blocks.size(), NoNode) {}

  Flaw run() {
    if (Flaw Found = findNodes())
      return Found;
    add(Arriving[BlockIndex(0)], {CodeAt[Planned.Entry], Planned.Entry});
    for (BlockIndex At : Blocks.keys())
      if (Flaw Found = pass(At, std::exchange(Arriving[At], {})))
        return Found;
    return std::nullopt;
  }

private:
  Flaw findNodes() {
    for (BlockIndex At : Blocks.keys()) {
      const PlannedBlock &Own = Blocks[At];
      if ((Own.CodeOf != NoNode &&
           !std::exchange(CodeAt[Own.CodeOf], At).isNone()) ||
          (Own.BranchOf != NoNode &&
           !std::exchange(BranchAt[Own.BranchOf], At).isNone()))
        return flawAt(At, "it copies a node");
      for (const Edge &Out : Own.Edges)
        if (Out.To <= At && Out.Destination != NoNode)
          BackEdgeAt[Out.Destination] = At;
    }
    for (Node N : reversePostorder(Planned.Graph, Planned.Entry))
      if (BranchAt[N].isNone() || CodeAt[N] > BranchAt[N])
        return "node " + std::to_string(N) + " is not placed";
    return std::nullopt;
  }

  void add(Lanes &Into, const Goal &Added) const {
    if (Into.Goals.insert(Added).second)
      Into.Flags.insert(Planned.Flags[Added.second]);
  }

  Goal goalFor(BlockIndex From, Node Next) const {
    return {CodeAt[Next] > From ? CodeAt[Next] : BackEdgeAt[Next], Next};
  }

  Flaw pass(BlockIndex At, Lanes Here) {
    const PlannedBlock &Own = Blocks[At];
    EnteredFor[At] = Here.soleNode();
    if (Node Held = Own.CodeOf != NoNode ? Own.CodeOf : Own.BranchOf;
        Held != NoNode) {
      if (Here.Goals != std::set<Goal>{{At, Held}})
        return flawAt(At, "its lanes are not just those bound for its node");
      Here = {};
      if (Own.BranchOf == NoNode)
        add(Here, {BranchAt[Held], Held});
    }

    switch (Own.EndsIn) {
    case Terminator::Original:
      return branch(At);
    case Terminator::Dispatch:
      return dispatch(At, std::move(Here));
    case Terminator::Unreachable:
      return Here.Goals.empty() ? Flaw() : flawAt(At, "lanes reach it");
    case Terminator::Select:
      for (Node Next : Planned.Graph.successors(Own.BranchOf))
        add(Here, goalFor(At, Next));
      break;
    case Terminator::Jump:
    case Terminator::OneCaseSwitch:
      break;
    }
    return send(At, Own.Edges.front(), std::move(Here));
  }

  Flaw branch(BlockIndex At) {
    const Node *Next = Planned.Graph.successors(Blocks[At].BranchOf).begin();
    for (const Edge &Out : Blocks[At].Edges) {
      Lanes Taking;
      add(Taking, goalFor(At, *Next++));
      if (Flaw Found = send(At, Out, std::move(Taking)))
        return Found;
    }
    return std::nullopt;
  }

  Flaw dispatch(BlockIndex At, Lanes Rest) {
    const std::vector<Edge> &Edges = Blocks[At].Edges;
    for (auto Out = Edges.begin(); Out + 1 != Edges.end(); ++Out) {
      if (Out->Destination == NoNode)
        return flawAt(At, "it tests for no node");
      Goal Tested = goalFor(At, Out->Destination);
      uint32_t Flag = Planned.Flags[Out->Destination];
      if (Rest.Goals.erase(Tested) == 0 || Rest.Goals.empty())
        return flawAt(At, "it makes a test whose answer is known");
      if (Rest.Flags.erase(Flag) != 1)
        return flawAt(At, "it tests a flag that names two nodes");
      Lanes Taking;
      add(Taking, Tested);
      if (Flaw Found = send(At, *Out, std::move(Taking)))
        return Found;
    }
    return send(At, Edges.back(), std::move(Rest));
  }

  Flaw send(BlockIndex From, const Edge &Out, Lanes Sent) {
    if (Out.Destination != Sent.soleNode())
      return flawAt(From, "an edge misnames where its lanes are bound");
    if (Out.To <= From)
      return Sent.Goals.empty() || (Out.Destination != NoNode &&
                                    Out.Destination == EnteredFor[Out.To])
                 ? Flaw()
                 : flawAt(From, "its back edge takes lanes to another node");
    if (Sent.Goals.empty())
      return flawAt(From, "no lane reaches it");
    BlockIndex Nearest = Sent.Goals.begin()->first;
    if (Nearest < Out.To)
      return flawAt(From, "a jump passes its target");
    if (Flaw Found = Check({From, Out.To, Nearest, Sent.Goals.size() == 1}))
      return Found;

    Lanes &There = Arriving[Out.To];
    if (Sent.Goals.size() > There.Goals.size())
      std::swap(Sent, There);
    for (const Goal &Each : Sent.Goals)
      add(There, Each);
    return std::nullopt;
  }

  const Plan &Planned;
  const PlannedBlocks &Blocks;
  const std::function<Flaw(const Route &)> &Check;
  Table<Node, BlockIndex> CodeAt;
  Table<Node, BlockIndex> BranchAt;
  /// For a loop's first node, the block with the back edge.
  Table<Node, BlockIndex> BackEdgeAt;
  Table<BlockIndex, Lanes> Arriving;
  Table<BlockIndex, Node> EnteredFor;
};

} // namespace

Flaw verifyRoutes(const Plan &Planned,
                  const std::function<Flaw(const Route &)> &Check) {
  return RouteVerifier(Planned, Check).run();
}

} // namespace structurize::engine
