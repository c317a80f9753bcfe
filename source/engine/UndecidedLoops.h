// Tells whether a placement puts a block into a loop beside that loop's cycle,
// where no merge says so and lanes can tell.

#ifndef STRUCTURIZE_ENGINE_UNDECIDEDLOOPS_H
#define STRUCTURIZE_ENGINE_UNDECIDEDLOOPS_H

#include "engine/LaneEvidence.h"
#include "engine/Placement.h"

#include <array>

namespace structurize::engine {

/// A loop is undecided for a group of lanes if it has no merge, and the group
/// may leave it in different iterations.
class UndecidedLoops {
public:
  /// HeldBy has the blocks that a declared selection holds in a loop.
  UndecidedLoops(const Problem &Input, const NaturalLoops &Natural,
                 const Table<Node, NaturalLoop> &HeldBy)
      : Natural(Natural), HeldBy(HeldBy) {
    ControlDivergence Control = solveControl(Input);
    Departures.add(Divergence::None);
    for (NaturalLoop Loop : Natural.loops())
      Departures.add(Control[Control.departure(Natural.header(Loop))]);
  }

  /// Call this as a placement begins, and then add() with each of its loops.
  void restart() { Around = Table<LoopIndex, PerGroup>(1); }
  void add(const PlacedLoop &Loop, LoopIndex Parent) {
    PerGroup Added;
    for (LaneGroup Group : {LaneGroup::Subgroup, LaneGroup::Workgroup}) {
      Surroundings &Here = Added[slot(Group)];
      Here.BesideCycleOf = holding(Parent, Loop.Header, Group);
      if (!Loop.FollowsHint)
        Here.Innermost = divides(Departures[Loop.Natural], Group)
                             ? Loop.Natural
                             : Around[Parent][slot(Group)].Innermost;
    }
    Around.add(Added);
  }

  /// An undecided loop that holds Block beside its cycle, if Block stands in
  /// Within; or NoLoop.
  NaturalLoop holding(LoopIndex Within, Node Block, LaneGroup Group) const {
    if (Group == LaneGroup::None)
      return NoLoop;
    const Surroundings &Here = Around[Within][slot(Group)];
    bool IsBeside = !Natural.contains(Here.Innermost, Block) &&
                    !Natural.nest().encloses(Here.Innermost, HeldBy[Block]);
    return IsBeside ? Here.Innermost : Here.BesideCycleOf;
  }

private:
  struct Surroundings {
    /// The nearest undecided loop from this one outwards, with no declared one
    /// between.
    NaturalLoop Innermost = NoLoop;
    /// An undecided loop that holds this whole loop beside its cycle.
    NaturalLoop BesideCycleOf = NoLoop;
  };
  using PerGroup = std::array<Surroundings, 2>;

  static size_t slot(LaneGroup Group) {
    return Group == LaneGroup::Workgroup ? 1 : 0;
  }

  const NaturalLoops &Natural;
  const Table<Node, NaturalLoop> &HeldBy;
  Table<NaturalLoop, Divergence> Departures;
  Table<LoopIndex, PerGroup> Around;
};

} // namespace structurize::engine

#endif
