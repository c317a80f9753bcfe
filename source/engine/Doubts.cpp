// A block is in doubt if its loop's iterations are open, or if it could stand
// on either side of a loop's end.

#include "engine/Doubts.h"

namespace structurize::engine {
namespace {

/// The first block of each kind in a loop.
struct FirstBlocks {
  Node Seeing = NoNode;
  Node Indexing = NoNode;
  Node NeedingSubgroup = NoNode;
  Node NeedingWorkgroup = NoNode;

  static FirstBlocks of(Node Block, const LaneFacts &Lanes) {
    auto If = [&](bool Holds) { return Holds ? Block : NoNode; };
    return {If(Lanes.SeesOthers), If(Lanes.ValueIterates),
            If(Lanes.NeedsOthers == LaneGroup::Subgroup),
            If(Lanes.NeedsOthers == LaneGroup::Workgroup)};
  }
  void add(const FirstBlocks &Other) {
    Seeing = std::min(Seeing, Other.Seeing);
    Indexing = std::min(Indexing, Other.Indexing);
    NeedingSubgroup = std::min(NeedingSubgroup, Other.NeedingSubgroup);
    NeedingWorkgroup = std::min(NeedingWorkgroup, Other.NeedingWorkgroup);
  }
  /// NoNode if none could notice.
  Node noticing(const OpenIterations &Open) const {
    Node First = NoNode;
    if (divides(Open.Among, LaneGroup::Subgroup))
      First = std::min(Seeing, Open.ServesNeeds ? NoNode : NeedingSubgroup);
    if (divides(Open.Among, LaneGroup::Workgroup))
      First = std::min(
          {First, Indexing, Open.ServesNeeds ? NoNode : NeedingWorkgroup});
    return First;
  }
};

} // namespace

/// A loop that the user has settled as a waterfall is one loop, whichever of
/// its tests sends a lane round.
static void findOpenIterations(const Problem &Input, const Placement &Placed,
                               const Table<NaturalLoop, bool> &IsSettled,
                               std::vector<Warning> &Found) {
  Table<LoopIndex, FirstBlocks> Firsts(Placed.Loops.size());
  for (Node Block : Input.Graph.nodes())
    Firsts[Placed.LoopOf[Block]].add(
        FirstBlocks::of(Block, Input.Blocks[Block].Lanes));
  for (LoopIndex Loop : Firsts.keys().withoutFirst().backwards())
    Firsts[Placed.Nest.parent(Loop)].add(Firsts[Loop]);

  NodeSet IsNamed(Input.Graph.size());
  for (LoopIndex Loop : Firsts.keys().withoutFirst()) {
    const OpenIterations &Open =
        Input.Blocks[Placed.Loops[Loop].Header].Iterations;
    if (IsSettled[Placed.Loops[Loop].Natural] && !Open.IsIrreducible)
      Firsts[Loop].Seeing = Firsts[Loop].Indexing = NoNode;
    if (Node Block = Firsts[Loop].noticing(Open);
        Block != NoNode && !IsNamed[Block]) {
      IsNamed[Block] = true;
      Found.push_back({Open.IsIrreducible ? Warning::Cause::IrreducibleCycle
                                          : Warning::Cause::SharedHeader,
                       Block});
    }
  }
}

std::vector<Warning> findDoubts(const Problem &Input, const Policy &Rules,
                                const NaturalLoops &Natural,
                                const Placement &Placed,
                                const UndecidedLoops &Undecided,
                                const Table<Node, NaturalLoop> &MayHold,
                                const Table<Node, LaneGroup> &Gatherings) {
  Table<NaturalLoop, bool> IsWaterfall(Natural.size());
  for (Node Block : Input.Graph.nodes())
    if (Input.Blocks[Block].EndsWaterfall != Waterfall::No)
      IsWaterfall[Natural.innermost(Block)] = true;

  std::vector<Warning> Found;
  // A barrier has taken its block out of the loop, with the access before it.
  for (Node Block : Input.Graph.nodes())
    if (const LaneFacts &Lanes = Input.Blocks[Block].Lanes;
        Lanes.GathersAll && Lanes.UniformSince != NoNode &&
        Rules.BreakPathsInside)
      Found.push_back({Warning::Cause::PulledApart, Block});
  // `Inside` alone does not say where the loop ends.
  if (Rules.BreakPathsAreKnown &&
      (Rules.TrustsOnlyExit || !Rules.BreakPathsInside)) {
    findOpenIterations(Input, Placed, IsWaterfall, Found);
    return Found;
  }

  Table<NaturalLoop, bool> IsNamed(Natural.size());
  for (Node Block : Input.Graph.nodes()) {
    using Cause = Warning::Cause;
    const LaneFacts &Lanes = Input.Blocks[Block].Lanes;
    auto IsHeld = [&](LaneGroup Group) {
      return Undecided.holding(Placed.LoopOf[Block], Block, Group) != NoLoop;
    };
    NaturalLoop Loop = MayHold[Block];
    if (!Lanes.SeesOthers || Loop == NoLoop) {
      if (Lanes.isConvergent() && IsHeld(Gatherings[Block]) &&
          !Rules.BreakPathsAreKnown)
        Found.push_back({Cause::PulledApart, Block});
    } else if (Rules.TrustsOnlyExit && !IsWaterfall[Loop]) {
      Found.push_back({Cause::BreakPath, Block});
    } else if (!IsNamed[Loop]) {
      IsNamed[Loop] = true;
      Found.push_back({!Rules.TrustsOnlyExit         ? Cause::UntrustedExit
                       : IsHeld(LaneGroup::Subgroup) ? Cause::Waterfall
                                                     : Cause::AfterWaterfall,
                       Block});
    }
  }
  findOpenIterations(Input, Placed, Table<NaturalLoop, bool>(Natural.size()),
                     Found);
  return Found;
}

} // namespace structurize::engine
