// A block that a loop's header dominates, and that is outside its cycle, may
// stand inside the loop or after it. Two readings of that are standard. LLVM
// puts every such block after the loop. Hardware that reconverges at
// post-dominators keeps lanes apart until the ways out have met.
//
//      .-> H --> X --> J
//      |   |           ^
//      '-- L --> B ----'
//
// Both readings put J after the loop, so J is its certain exit. They differ on
// X and B, so an operation there that sees the other lanes is in doubt. If L
// had no edge to B, X would be the only exit, and both would put it after.

#include "engine/LoopExtents.h"

#include "engine/LaneEvidence.h"
#include "engine/graph/Dominators.h"

#include <array>

namespace structurize::engine {
namespace {

/// The two targets of a loop's exits that leave the most loops. Each comes with
/// the depth of the innermost loop that it stays in.
using FarthestExits = std::array<std::pair<unsigned, Node>, 2>;

/// Keeps Exit if it is among the farthest two.
void offer(FarthestExits &Exits, std::pair<unsigned, Node> Exit) {
  if (Exit.second == Exits[0].second)
    return;
  Exits[1] = std::min(Exits[1], Exit);
  if (Exits[1] < Exits[0])
    std::swap(Exits[0], Exits[1]);
}

} // namespace

/// Returns the one block that each loop is left for, or NoNode if there are
/// several. A back edge of a loop around it does not count, since no code
/// stands on that way out; nor does an edge to a dead end.
static MainExits findOnlyExits(const Problem &Input, const CycleForest &Loops) {
  const TreeOf<CycleIndex> &Nest = Loops.nest();
  constexpr std::pair<unsigned, Node> NoExit{~0U, NoNode};
  Table<CycleIndex, FarthestExits> Exits(Loops.size(), {NoExit, NoExit});
  auto Offer = [&](CycleIndex Loop, std::pair<unsigned, Node> Exit) {
    if (Exit.first < Nest.depth(Loop))
      offer(Exits[Loop], Exit);
  };
  for (Node From : Input.Graph.nodes())
    for (Node To : Input.Graph.successors(From))
      if (To > From && !Input.Blocks[To].IsDeadEnd)
        Offer(Loops.innermost(From), {Nest.depth(Loops.around(To)), To});
  MainExits OnlyExits(Loops.size(), NoNode);
  for (CycleIndex Loop : Loops.cycles().backwards()) {
    for (std::pair<unsigned, Node> Exit : Exits[Loop])
      Offer(Loops.parent(Loop), Exit);
    if (Exits[Loop][1] == NoExit)
      OnlyExits[Loop] = Exits[Loop][0].second;
  }
  return OnlyExits;
}

MainExits findCertainExits(const Problem &Input, const CycleForest &Loops,
                           const Tree &Dominators, const Policy &Rules) {
  if (!Rules.TrustsOnlyExit)
    return MainExits(Loops.size(), NoNode);
  MainExits Exits = findOnlyExits(Input, Loops);
  Tree PostDominators = postDominatorTree(Input.Graph);
  for (CycleIndex Loop : Loops.cycles()) {
    Node Header = Loops.header(Loop);
    Node &Exit = Exits[Loop];
    if (Exit == NoNode && PostDominators.contains(Header))
      Exit = PostDominators.parent(PostDominators.topmost(Header, [&](Node N) {
        return N != Input.Graph.size() && Loops.contains(Loop, N);
      }));
    if (Exit >= Input.Graph.size() || !Dominators.encloses(Header, Exit))
      Exit = NoNode;
  }
  for (Node Block : Input.Graph.nodes())
    if (Input.Blocks[Block].EndsWaterfall != Waterfall::No)
      Exits[Loops.innermost(Block)] = NoNode;
  return Exits;
}

Table<Node, Node>
findIndexConstraints(const Problem &Input, const Policy &Rules,
                     const CycleForest &Loops,
                     const Table<Node, LaneGroup> &RequiredGroups) {
  bool BreakPathsLeave =
      Rules.BreakPathsAreSpecified && !Rules.BreakPathsInside;
  Table<Node, Node> Since(Input.Graph.size(), NoNode);
  Table<Node, Node> PerhapsSince(Input.Graph.size(), NoNode);
  // A block that has to stay inside needs its predecessors inside too, as far
  // back as the loop's header. One that has to leave for the sake of a
  // convergent operation breaks that chain. A weak constraint (PerhapsSince)
  // gives way to more of those than a certain one does.
  auto Propagate = [&](Table<Node, Node> &Constraints, Node Block, Node Header,
                       bool MustLeave) {
    Constraints[Block] =
        MustLeave ? NoNode : std::min(Constraints[Block], Header);
    for (Node From : Input.Graph.predecessors(Block))
      if (From < Block && From > Constraints[Block])
        Constraints[From] = std::min(Constraints[From], Constraints[Block]);
  };
  // A loop stays or leaves as a whole, so its header answers for all of it.
  NodeSet HoldsConvergent(Input.Graph.size());
  for (Node Block : Input.Graph.nodes().backwards()) {
    const LaneFacts &Lanes = Input.Blocks[Block].Lanes;
    bool IsConvergent = Lanes.isConvergent() || HoldsConvergent[Block] ||
                        RequiredGroups[Block] != LaneGroup::None;
    if (Node Header = Loops.header(Loops.around(Block));
        IsConvergent && Header != NoNode)
      HoldsConvergent[Header] = true;
    Propagate(Since, Block, Lanes.UniformSince,
              Lanes.HasWorkgroupBarrier || (BreakPathsLeave && IsConvergent));
    Propagate(PerhapsSince, Block, Lanes.PerhapsUniformSince,
              BreakPathsLeave || Lanes.isConvergent() ||
                  RequiredGroups[Block] != LaneGroup::None);
    Since[Block] = std::min(Since[Block], PerhapsSince[Block]);
  }
  return Since;
}

Table<Node, LaneGroup> findRequiredGroups(const Problem &Input,
                                          const CycleForest &Loops,
                                          const Tree &Dominators,
                                          const NodeSet &MayStandInLoop) {
  DeclaredNest Declared(Input, Dominators);
  Table<Node, LaneGroup> Groups(Input.Graph.size(), LaneGroup::None);
  // An operation that is in doubt stands where the policy puts it, and so the
  // blocks on the way to it may not take it out of its loop.
  NodeSet LeadsToDoubt(Input.Graph.size());
  for (Node Block : Input.Graph.nodes().withoutFirst().backwards()) {
    const LaneFacts &Lanes = Input.Blocks[Block].Lanes;
    if (MayStandInLoop[Block] && (LeadsToDoubt[Block] || Lanes.SeesOthers)) {
      Groups[Block] = LaneGroup::None;
      for (Node From : Input.Graph.predecessors(Block))
        LeadsToDoubt[From] = true;
      continue;
    }
    Groups[Block] =
        std::max({Groups[Block], Lanes.NeedsOthers,
                  Lanes.SeesOthers ? LaneGroup::Subgroup : LaneGroup::None});
    for (Node Header :
         {Declared.EnclosingHeader[Block], Declared.HeaderOfMerge[Block],
          Loops.header(Loops.around(Block))})
      if (Header != NoNode)
        Groups[Header] = std::max(Groups[Header], Groups[Block]);
  }
  return Groups;
}

} // namespace structurize::engine
