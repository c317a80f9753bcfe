// Mesa turns `if (c) { A; exit } B` into `if (c) { A } else { B }`, so a row of
// returns, breaks or continues nests as deep as it is long. A loop that runs
// once ends that nesting. We put one around each few exits of a row, another
// around each few of those, and so on, which leaves a logarithmic depth.
//
//      if (a) continue;            do { if (a) break; if (b) break; go = true;
//      } if (b) continue;     =>     while (false); if (c) continue; if (!go)
//      continue;
//      ...                         if (c) continue; ...
//
// A row is an item with those of its children that need not nest in it, and
// goes on into the last of them.

#include "engine/ImpliedDepth.h"

#include <algorithm>

namespace structurize::engine {
namespace {

/// With this many in each loop, the longest row stays within SafeDepth.
constexpr size_t ExitsInLoop = 12;

struct Subtree {
  /// The farthest place that it jumps to.
  Position Farthest;
  bool EndsFunction = false;
  unsigned ImpliedDepth = 0;
  /// Whether its row is the rest of its parent's.
  bool ContinuesRow = false;
  /// Whether lanes can have left its parent's row since the child before.
  bool IsAfterExit = false;
};

} // namespace

/// Needs those of its children.
static void measure(const Outline &Items, Position At,
                    Table<Position, Subtree> &Subtrees) {
  const Item &Parent = Items[At];
  Subtree &Sum = Subtrees[At];
  bool IsBlock = Parent.Is == Item::Kind::Block;
  for (Position To : Parent.Successors)
    Sum.Farthest = std::max(Sum.Farthest, To);
  Sum.EndsFunction = IsBlock && Parent.Successors.empty();
  bool Leaves = Sum.Farthest >= Parent.End;
  unsigned Exits = 0;
  for (Position Child = At + 1; Child < Parent.End; Child = Items[Child].End) {
    Subtree &Part = Subtrees[Child];
    bool Follows = Child >= Parent.ConstructEnd;
    Part.ContinuesRow = Items[Child].End == Parent.End &&
                        (Follows || (IsBlock && !Parent.KeepsHint));
    if (Leaves && (Follows || Part.ContinuesRow)) {
      Part.IsAfterExit = std::exchange(Leaves, false);
      ++Exits;
    }
    Leaves |= Part.EndsFunction || Part.Farthest >= Parent.End;
    Sum.Farthest = std::max(Sum.Farthest, Part.Farthest);
    Sum.EndsFunction |= Part.EndsFunction;
    Sum.ImpliedDepth =
        std::max(Sum.ImpliedDepth,
                 Exits + Part.ImpliedDepth + (Part.ContinuesRow ? 0 : 1));
  }
}

static void wrapRow(Outline &Items, const Table<Position, Subtree> &Subtrees,
                    Position First, Allowed Stays) {
  std::vector<Position> Cuts{First};
  for (Position At = First + 1; At < Items[First].End;
       At = Subtrees[At].ContinuesRow ? At + 1 : Items[At].End)
    if (Subtrees[At].IsAfterExit && !allows(Stays, Items[At].IsPinned))
      Cuts.push_back(At);
  for (size_t Stride = ExitsInLoop; Stride < Cuts.size(); Stride *= ExitsInLoop)
    for (size_t From = 0; From + Stride < Cuts.size(); From += Stride) {
      std::vector<Position> &Ends = Items[Cuts[From]].Wrapped;
      Position End = Cuts[From + Stride];
      Ends.insert(std::lower_bound(Ends.begin(), Ends.end(), End), End);
    }
}

void limitImpliedDepth(Outline &Items, const Policy &Rules) {
  unsigned Limit = Rules.maxImpliedDepth();
  if (Limit == 0 || Items.size() <= Limit)
    return;
  Table<Position, Subtree> Subtrees(Items.size());
  for (Position At : Items.keys().backwards())
    measure(Items, At, Subtrees);
  if (Subtrees[Position(0)].ImpliedDepth <= Limit)
    return;
  for (Position At : Items.keys())
    if (!Subtrees[At].ContinuesRow)
      wrapRow(Items, Subtrees, At, Rules.LongRowOfExits);
}

} // namespace structurize::engine
