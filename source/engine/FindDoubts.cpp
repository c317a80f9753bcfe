// A block is in doubt for one of two reasons. It may be on a loop's way out,
// where it could stand on either side of the loop's end (see LoopExtents.cpp).
// Or it may be in a loop whose iterations are ambiguous (see Iterations.cpp).
// Either counts only if the lanes that its operations involve can diverge in
// that loop, since all readings agree on lanes that stay in step.
//
//      .-> H --------> X      A ballot in B is in doubt: it could stand before
//      |   |           ^      the break or after the loop. One in X is not,
//      '-- L --> B ----'      because every way out passes X.
//
// Placement.cpp has worked out which blocks could stand on either side. This
// file only chooses which of them to report, and with which cause.

#include "engine/FindDoubts.h"

namespace structurize::engine {
namespace {

/// The first block in a loop with each kind of operation, or NoNode: one that
/// sees the other lanes, one whose index changes between iterations, and one
/// that needs its subgroup or its workgroup.
struct FirstSensitiveBlocks {
  Node Seeing = NoNode;
  Node Indexing = NoNode;
  Node NeedingSubgroup = NoNode;
  Node NeedingWorkgroup = NoNode;

  static FirstSensitiveBlocks of(Node Block, const LaneFacts &Lanes) {
    auto If = [&](bool Condition) { return Condition ? Block : NoNode; };
    return {If(Lanes.SeesOthers), If(Lanes.ValueVariesByIteration),
            If(Lanes.NeedsOthers == LaneGroup::Subgroup),
            If(Lanes.NeedsOthers == LaneGroup::Workgroup)};
  }
  void add(const FirstSensitiveBlocks &Other) {
    Seeing = std::min(Seeing, Other.Seeing);
    Indexing = std::min(Indexing, Other.Indexing);
    NeedingSubgroup = std::min(NeedingSubgroup, Other.NeedingSubgroup);
    NeedingWorkgroup = std::min(NeedingWorkgroup, Other.NeedingWorkgroup);
  }
  /// Returns the first block that could tell the loop's readings apart, or
  /// NoNode.
  Node firstAffectedBy(const IterationAmbiguity &Ambiguity) const {
    Node First = NoNode;
    if (divides(Ambiguity.Level, LaneGroup::Subgroup))
      First =
          std::min(Seeing, Ambiguity.NeedsAreMet ? NoNode : NeedingSubgroup);
    if (divides(Ambiguity.Level, LaneGroup::Workgroup))
      First = std::min(
          {First, Indexing, Ambiguity.NeedsAreMet ? NoNode : NeedingWorkgroup});
    return First;
  }
};

} // namespace

/// Reports the first affected block of each ambiguous loop. IsSettled marks the
/// waterfall loops, if the user has said where break paths stand. Each of those
/// is taken to be one loop, although several branches may lead back to its
/// header.
static void findAmbiguousLoops(const Problem &Input, const Placement &Placed,
                               const Table<CycleIndex, bool> &IsSettled,
                               std::vector<Doubt> &Doubts) {
  Table<LoopIndex, FirstSensitiveBlocks> Firsts(Placed.Loops.size());
  for (Node Block : Input.Graph.nodes())
    Firsts[Placed.LoopOf[Block]].add(
        FirstSensitiveBlocks::of(Block, Input.Blocks[Block].Lanes));
  for (LoopIndex Loop : Firsts.keys().withoutFirst().backwards())
    Firsts[Placed.Nest.parent(Loop)].add(Firsts[Loop]);

  NodeSet IsReported(Input.Graph.size());
  for (LoopIndex Loop : Firsts.keys().withoutFirst()) {
    const IterationAmbiguity &Ambiguity =
        Input.Blocks[Placed.Loops[Loop].Header].Ambiguity;
    if (IsSettled[Placed.Loops[Loop].Natural] && !Ambiguity.IsIrreducible)
      Firsts[Loop].Seeing = Firsts[Loop].Indexing = NoNode;
    if (Node Block = Firsts[Loop].firstAffectedBy(Ambiguity);
        Block != NoNode && !IsReported[Block]) {
      IsReported[Block] = true;
      Doubts.push_back({Ambiguity.IsIrreducible ? Doubt::Cause::IrreducibleCycle
                                                : Doubt::Cause::SharedHeader,
                        Block});
    }
  }
}

std::vector<Doubt> findDoubts(const Problem &Input, const Policy &Rules,
                              const CycleForest &Natural,
                              const Placement &Placed,
                              const UndecidedLoops &Undecided,
                              const Table<Node, CycleIndex> &WidestLoopOf,
                              const Table<Node, LaneGroup> &RequiredGroups) {
  Table<CycleIndex, bool> IsWaterfall(Natural.size());
  for (Node Block : Input.Graph.nodes())
    if (Input.Blocks[Block].EndsWaterfall != Waterfall::No)
      IsWaterfall[Natural.innermost(Block)] = true;

  std::vector<Doubt> Doubts;
  // A block with a workgroup barrier is placed after the loop. That is wrong
  // for an access before the barrier whose index is uniform only in the loop.
  for (Node Block : Input.Graph.nodes())
    if (const LaneFacts &Lanes = Input.Blocks[Block].Lanes;
        Lanes.HasWorkgroupBarrier && Lanes.UniformSince != NoNode &&
        Rules.BreakPathsInside)
      Doubts.push_back({Doubt::Cause::ConflictingNeeds, Block});
  // The user's choice settles all break paths, with one exception: putting them
  // inside does not help if even the loop's end is unknown.
  if (Rules.BreakPathsAreSpecified &&
      (Rules.TrustsOnlyExit || !Rules.BreakPathsInside)) {
    // No reading puts a workgroup barrier on a break path. If one stands there,
    // an index has kept the whole of its loop or selection inside.
    for (Node Block : Input.Graph.nodes())
      if (Input.Blocks[Block].Lanes.HasWorkgroupBarrier &&
          Input.Blocks[Block].Lanes.UniformSince == NoNode &&
          Undecided.enclosingLoop(Placed.LoopOf[Block], Block,
                                  RequiredGroups[Block]) != NoCycle)
        Doubts.push_back({Doubt::Cause::ConflictingNeeds, Block});
    findAmbiguousLoops(Input, Placed, IsWaterfall, Doubts);
    return Doubts;
  }

  // A break path is reported block by block. A waterfall loop or an untrusted
  // exit is reported once for each loop.
  Table<CycleIndex, bool> IsReported(Natural.size());
  for (Node Block : Input.Graph.nodes()) {
    using Cause = Doubt::Cause;
    const LaneFacts &Lanes = Input.Blocks[Block].Lanes;
    auto StandsInLoop = [&](LaneGroup Group) {
      return Undecided.enclosingLoop(Placed.LoopOf[Block], Block, Group) !=
             NoCycle;
    };
    CycleIndex Loop = WidestLoopOf[Block];
    if (!Lanes.SeesOthers || Loop == NoCycle) {
      // A convergent block of this kind belongs after the loop. If it stands
      // inside, an index that is uniform only there has kept it in.
      if (Lanes.isConvergent() && StandsInLoop(RequiredGroups[Block]) &&
          !Rules.BreakPathsAreSpecified)
        Doubts.push_back({Cause::ConflictingNeeds, Block});
    } else if (Rules.TrustsOnlyExit && !IsWaterfall[Loop]) {
      Doubts.push_back({Cause::BreakPath, Block});
    } else if (!IsReported[Loop]) {
      IsReported[Loop] = true;
      Doubts.push_back({!Rules.TrustsOnlyExit ? Cause::UntrustedExit
                        : StandsInLoop(LaneGroup::Subgroup)
                            ? Cause::Waterfall
                            : Cause::AfterWaterfall,
                        Block});
    }
  }
  findAmbiguousLoops(Input, Placed, Table<CycleIndex, bool>(Natural.size()),
                     Doubts);
  return Doubts;
}

} // namespace structurize::engine
