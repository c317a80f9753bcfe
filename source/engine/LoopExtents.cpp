// A block that a loop's header dominates, and that is outside its cycle, may
// stand inside the loop or after it. Two readings of that are standard. LLVM
// puts every such block after the loop. Hardware that reconverges at
// post-dominators keeps lanes apart until the ways out have met.
//
//      .-> H --> X --> J       Both put J after the loop, and would put X there
//      |   |           ^       too if B did not exist. As it is, they differ on
//      '-- L --> B ----'       X and B.

#include "engine/LoopExtents.h"

#include "engine/LaneEvidence.h"
#include "engine/graph/Dominators.h"

#include <array>

namespace structurize::engine {
namespace {

/// The two targets of a loop's exits that leave the most loops. Each comes with
/// the depth of the innermost loop that it stays in.
using FarthestExits = std::array<std::pair<unsigned, Node>, 2>;

void offer(FarthestExits &Exits, std::pair<unsigned, Node> Exit) {
  if (Exit.second == Exits[0].second)
    return;
  Exits[1] = std::min(Exits[1], Exit);
  if (Exits[1] < Exits[0])
    std::swap(Exits[0], Exits[1]);
}

} // namespace

/// The one block that each loop is left for, or NoNode. A back edge of a loop
/// around it does not count, since no code stands on that way out; nor does an
/// exit that is never taken.
static MainExits findOnlyExits(const Problem &Input,
                               const NaturalLoops &Loops) {
  const TreeOf<NaturalLoop> &Nest = Loops.nest();
  constexpr std::pair<unsigned, Node> None{~0U, NoNode};
  Table<NaturalLoop, FarthestExits> Exits(Loops.size(), {None, None});
  auto Offer = [&](NaturalLoop Loop, std::pair<unsigned, Node> Exit) {
    if (Exit.first < Nest.depth(Loop))
      offer(Exits[Loop], Exit);
  };
  for (Node From : Input.Graph.nodes())
    for (Node To : Input.Graph.successors(From))
      if (To > From && !Input.Blocks[To].IsDeadEnd)
        Offer(Loops.innermost(From), {Nest.depth(Loops.around(To)), To});
  MainExits Only(Loops.size(), NoNode);
  for (NaturalLoop Loop : Loops.loops().backwards()) {
    for (std::pair<unsigned, Node> Exit : Exits[Loop])
      Offer(Loops.parent(Loop), Exit);
    if (Exits[Loop][1] == None)
      Only[Loop] = Exits[Loop][0].second;
  }
  return Only;
}

MainExits findCertainExits(const Problem &Input, const NaturalLoops &Loops,
                           const Tree &Dominators, const Policy &Rules) {
  if (!Rules.TrustsOnlyExit)
    return MainExits(Loops.size(), NoNode);
  MainExits Exits = findOnlyExits(Input, Loops);
  Tree PostDominators = postDominatorTree(Input.Graph);
  for (NaturalLoop Loop : Loops.loops()) {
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

Table<Node, Node> findHolds(const Problem &Input, const Policy &Rules,
                            const Table<Node, LaneGroup> &Gatherings) {
  bool BreakPathsLeave = Rules.BreakPathsAreKnown && !Rules.BreakPathsInside;
  Table<Node, Node> Since(Input.Graph.size(), NoNode);
  Table<Node, Node> PerhapsSince(Input.Graph.size(), NoNode);
  auto Hold = [&](Table<Node, Node> &Holds, Node Block, Node Wanted,
                  bool Leaves) {
    Holds[Block] = Leaves ? NoNode : std::min(Holds[Block], Wanted);
    for (Node From : Input.Graph.predecessors(Block))
      if (From < Block && From > Holds[Block])
        Holds[From] = std::min(Holds[From], Holds[Block]);
  };
  for (Node Block : Input.Graph.nodes().backwards()) {
    const LaneFacts &Lanes = Input.Blocks[Block].Lanes;
    Hold(Since, Block, Lanes.UniformSince,
         Lanes.GathersAll || (BreakPathsLeave && Lanes.isConvergent()));
    Hold(PerhapsSince, Block, Lanes.PerhapsUniformSince,
         BreakPathsLeave || Lanes.isConvergent() ||
             Gatherings[Block] != LaneGroup::None);
    Since[Block] = std::min(Since[Block], PerhapsSince[Block]);
  }
  return Since;
}

Table<Node, LaneGroup> findGatherings(const Problem &Input,
                                      const NaturalLoops &Loops,
                                      const Tree &Dominators,
                                      const NodeSet &BesideLoop) {
  DeclaredNest Declared(Input, Dominators);
  Table<Node, LaneGroup> Groups(Input.Graph.size(), LaneGroup::None);
  // An operation that is in doubt stands where the policy puts it, and so the
  // blocks on the way to it may not take it out of its loop.
  NodeSet LeadsToDoubt(Input.Graph.size());
  for (Node Block : Input.Graph.nodes().withoutFirst().backwards()) {
    const LaneFacts &Lanes = Input.Blocks[Block].Lanes;
    if (BesideLoop[Block] && (LeadsToDoubt[Block] || Lanes.SeesOthers)) {
      Groups[Block] = LaneGroup::None;
      for (Node From : Input.Graph.predecessors(Block))
        LeadsToDoubt[From] = true;
      continue;
    }
    Groups[Block] =
        std::max({Groups[Block], Lanes.NeedsOthers,
                  Lanes.SeesOthers ? LaneGroup::Subgroup : LaneGroup::None});
    for (Node Header : {Declared.Around[Block], Declared.Ends[Block],
                        Loops.header(Loops.around(Block))})
      if (Header != NoNode)
        Groups[Header] = std::max(Groups[Header], Groups[Block]);
  }
  return Groups;
}

} // namespace structurize::engine
