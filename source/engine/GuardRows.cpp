// Without early exits, each guard of a row such as `if (!a) return; if (!b)
// return; ...` nests all that follows it. We end the nest after every few
// guards, and let a flag open the next one at the level of the first:
//
//      if (a) {                      go = false;
//        if (b) {            =>      if (a) { go = b; }
//          if (c) { X } } }          if (go) { if (c) { X } }
//
// To find the rows, we split the outline into paths that always go on into the
// largest child, as in a heavy-path decomposition. A child on such a path is
// guarded if some lanes skip it. The guards of a row all go on to the same
// place, which tells them from a true nest, where each level has its own code
// after it. Only rows are broken, since a nest would need a flag for each
// level.
//
// This only tells the planner to end some selections early. It then adds the
// flag as it does for any jump past a merge, so the plan stays right.

#include "engine/GuardRows.h"

#include <algorithm>
#include <map>

namespace structurize::engine {
namespace {

/// The largest child of a scope. What stands inside a loop does not count as a
/// child of that loop, since no row goes on there.
struct HeavyChild {
  Position Pos = NoPosition;
  /// Whether some lanes that run the parent skip it.
  bool IsGuarded = false;
};

} // namespace

static Table<Position, HeavyChild> findHeavyChildren(const Outline &Layout) {
  Table<Position, HeavyChild> HeavyChildren(Layout.size());
  // The farthest place that each subtree jumps to.
  Table<Position, Position> Farthest(Layout.size());
  for (Position Pos : Layout.keys().backwards()) {
    const OutlineScope &Parent = Layout[Pos];
    for (Position To : Parent.Successors)
      Farthest[Pos] = std::max(Farthest[Pos], To);
    uint32_t Largest = 0;
    for (Position Child = Pos + 1; Child < Parent.End;
         Child = Layout[Child].End) {
      bool IsFollow = Child >= Parent.ConstructEnd;
      if (uint32_t Size = Layout[Child].End - uint32_t(Child);
          Size >= Largest && (IsFollow || Parent.Kind == ScopeKind::Block)) {
        Largest = Size;
        HeavyChildren[Pos] = {Child, IsFollow ? Farthest[Pos] > Child
                                              : Parent.Successors.size() > 1};
      }
      Farthest[Pos] = std::max(Farthest[Pos], Farthest[Child]);
    }
  }
  return HeavyChildren;
}

/// Breaks the rows on the path from Start. A true nest has one guard for each
/// place that it goes on to, so only the further guards for a place count.
static void breakPath(Outline &Layout,
                      const Table<Position, HeavyChild> &HeavyChildren,
                      Position Start, unsigned MaxNested) {
  std::map<Position, Position> FirstGuardTo;
  unsigned RowLength = 0;
  // Where the selections start that the next break will end.
  Position From = NoPosition;
  for (Position Pos = Start; Pos != NoPosition; Pos = HeavyChildren[Pos].Pos) {
    auto [Next, IsGuarded] = HeavyChildren[Pos];
    if (!IsGuarded)
      continue;
    auto [First, IsNew] =
        FirstGuardTo.try_emplace(Layout[Next].NearestEscape, Pos);
    if (IsNew)
      continue;
    From = std::min(From, First->second);
    if (++RowLength < MaxNested)
      continue;
    for (; From != Next; From = HeavyChildren[From].Pos)
      Layout[From].RowBreak = Next;
    FirstGuardTo.clear();
    RowLength = 0;
  }
}

void breakRowsOfGuards(Outline &Layout, unsigned MaxNested) {
  assert(MaxNested != 0 && "zero stands for no limit");
  Table<Position, HeavyChild> HeavyChildren = findHeavyChildren(Layout);
  Table<Position, bool> IsHeavyChild(Layout.size());
  for (Position Pos : Layout.keys()) {
    if (!IsHeavyChild[Pos])
      breakPath(Layout, HeavyChildren, Pos, MaxNested);
    if (HeavyChildren[Pos].Pos != NoPosition)
      IsHeavyChild[HeavyChildren[Pos].Pos] = true;
  }
}

} // namespace structurize::engine
