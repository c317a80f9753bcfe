// Tells whether a placement puts a block into a loop although it is outside
// that loop's cycle, where no hint says so and lanes could tell.

#ifndef STRUCTURIZE_ENGINE_UNDECIDEDLOOPS_H
#define STRUCTURIZE_ENGINE_UNDECIDEDLOOPS_H

#include "engine/LaneEvidence.h"
#include "engine/Placement.h"

#include <array>

namespace structurize::engine {

/// A loop is undecided for a group of lanes if it has no hint to follow, and
/// the group may leave it in different iterations. This class follows a
/// placement as that is built, and answers each question in logarithmic time.
class UndecidedLoops {
public:
  /// SelectionLoopOf is the result of keepSelectionsInside. The blocks that it
  /// puts into a loop count as decided.
  UndecidedLoops(const Problem &Input, const CycleForest &Natural,
                 const Table<Node, CycleIndex> &SelectionLoopOf)
      : Natural(Natural), SelectionLoopOf(SelectionLoopOf) {
    ControlDivergence Control = solveControl(Input);
    Departures.add(Divergence::None);
    for (CycleIndex Loop : Natural.cycles())
      Departures.add(Control[Control.departure(Natural.header(Loop))]);
  }

  /// Call this as a placement begins, and then add() with each of its loops.
  void restart() { Contexts = Table<LoopIndex, PerGroup>(1); }
  void add(const PlacedLoop &Loop, LoopIndex Parent) {
    PerGroup Added;
    for (LaneGroup Group : {LaneGroup::Subgroup, LaneGroup::Workgroup}) {
      LoopContext &Context = Added[indexOf(Group)];
      Context.OutsideCycleOf = enclosingLoop(Parent, Loop.Header, Group);
      if (!Loop.FollowsHint)
        Context.Innermost = divides(Departures[Loop.Natural], Group)
                                ? Loop.Natural
                                : Contexts[Parent][indexOf(Group)].Innermost;
    }
    Contexts.add(Added);
  }

  /// Supposes that Block stands in the loop Within. Returns a loop that is
  /// undecided for Group and would then hold Block outside its cycle, or NoCycle
  /// if there is none.
  CycleIndex enclosingLoop(LoopIndex Within, Node Block,
                           LaneGroup Group) const {
    if (Group == LaneGroup::None)
      return NoCycle;
    const LoopContext &Context = Contexts[Within][indexOf(Group)];
    bool IsOutsideCycle =
        !Natural.contains(Context.Innermost, Block) &&
        !Natural.nest().encloses(Context.Innermost, SelectionLoopOf[Block]);
    return IsOutsideCycle ? Context.Innermost : Context.OutsideCycleOf;
  }

private:
  struct LoopContext {
    /// The nearest undecided loop from this one outwards, with no declared one
    /// in between.
    CycleIndex Innermost = NoCycle;
    /// An undecided loop that holds all of this one outside its cycle.
    CycleIndex OutsideCycleOf = NoCycle;
  };
  using PerGroup = std::array<LoopContext, 2>;

  static size_t indexOf(LaneGroup Group) {
    return Group == LaneGroup::Workgroup ? 1 : 0;
  }

  const CycleForest &Natural;
  const Table<Node, CycleIndex> &SelectionLoopOf;
  /// For each loop, which lanes may leave it in different iterations.
  Table<CycleIndex, Divergence> Departures;
  Table<LoopIndex, PerGroup> Contexts;
};

} // namespace structurize::engine

#endif
