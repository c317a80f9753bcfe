// Mesa turns `if (c) { A; exit } B` into `if (c) { A } else { B }`, so a row of
// returns, breaks or continues nests as deep as it is long. A loop that runs
// once ends that nesting. We put one around each few exits of a row, another
// around each few of those, and so on, which leaves a logarithmic depth.
//
//      if (a) continue;        do { if (a) break; if (b) break;
//      if (b) continue;   =>        go = true; } while (false);
//      if (c) continue;        if (!go) continue;
//                              if (c) continue;
//
// A row is an item with those of its children that need not nest in it, and
// goes on into the last of them. Short rows add up where they nest, so the
// exits before a deep part get a loop too.

#include "engine/ImpliedDepth.h"

#include <algorithm>

namespace structurize::engine {
namespace {

/// With this many in each loop, the longest row stays within SafeDepth.
constexpr size_t ExitsInLoop = 12;
/// A part of a row is deep if it implies more levels than this.
constexpr unsigned DeepPart = 2 * ExitsInLoop;
/// What follows a loop comes after a test of the flag, so fewer exits than this
/// are not worth one.
constexpr size_t FewestExitsInLoop = 3;

/// Of an item and all that it holds.
struct RowPart {
  /// The farthest place that it goes to.
  Position Farthest;
  bool EndsFunction = false;
  unsigned ImpliedDepth = 0;
  /// Whether its row is the rest of its parent's.
  bool ContinuesRow = false;
  /// Whether lanes can have left its parent's row since the child before.
  bool IsAfterExit = false;
};
using RowParts = Table<Position, RowPart>;

} // namespace

/// Where each item's lanes are bound for. In a new loop they get there by a
/// break.
static RowParts targetsOfJumps(const Outline &Items) {
  RowParts Found(Items.size());
  for (Position At : Items.keys())
    for (Position To : Items[At].Successors)
      Found[At].Farthest = std::max(Found[At].Farthest, To);
  return Found;
}

/// Where they go in the plan, which for most far jumps is only the next merge
/// block. A test of the flag counts for the item before it, and the break of a
/// switch goes no further than the end of its case.
static RowParts targetsOfEdges(const Outline &Items,
                               const PlannedBlocks &Blocks) {
  Table<Node, Position> Places(Items.size());
  for (Position At : Items.keys())
    if (Items[At].Is == Item::Kind::Block)
      Places[Items[At].Block] = At;
  Table<BlockIndex, BlockIndex> MergeOfCase(Blocks.size(), BlockIndex::none());
  for (const PlannedBlock &Header : Blocks)
    if (Header.Heads == Construct::Switch)
      for (const Edge &Out : Header.Edges)
        MergeOfCase[Out.To] = Header.Merge;
  RowParts Found(Items.size());
  Table<BlockIndex, Position> NextItem(Blocks.size());
  Position Next = Items.nextKey();
  Position Farthest;
  for (BlockIndex At : Blocks.keys().backwards()) {
    for (const Edge &Out : Blocks[At].Edges)
      Farthest = std::max(Farthest, NextItem[Out.To]);
    if (Blocks[At].BranchOf != NoNode) {
      Next = Places[Blocks[At].BranchOf];
      Found[Next].Farthest = std::exchange(Farthest, Position());
    }
    NextItem[At] = Next;
    if (MergeOfCase[At] != BlockIndex::none())
      NextItem[MergeOfCase[At]] = Next;
  }
  return Found;
}

/// Takes the Farthest of each item alone, and fills in the rest.
static RowParts measure(const Outline &Items, RowParts All) {
  for (Position At : Items.keys().backwards()) {
    const Item &Parent = Items[At];
    RowPart &Sum = All[At];
    bool IsBlock = Parent.Is == Item::Kind::Block;
    Sum.EndsFunction = IsBlock && Parent.Successors.empty();
    bool Leaves = Sum.Farthest >= Parent.End;
    unsigned Exits = 0;
    for (Position Child = At + 1; Child < Parent.End;
         Child = Items[Child].End) {
      RowPart &Part = All[Child];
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
  return All;
}

/// The start of a row, and the places after its exits where a loop may end.
/// They come in runs. Each but the last ends before a deep part, where the next
/// one starts.
static std::vector<std::vector<Position>> findCuts(const Outline &Items,
                                                   const RowParts &All,
                                                   Position First,
                                                   const Policy &Rules) {
  std::vector<std::vector<Position>> Runs{{First}};
  for (Position At = First + 1; At < Items[First].End;
       At = All[At].ContinuesRow ? At + 1 : Items[At].End) {
    if (All[At].IsAfterExit &&
        !allows(Rules.LongRowOfExits, Items[At].IsPinned))
      Runs.back().push_back(At);
    if (!All[At].ContinuesRow && All[At].ImpliedDepth > DeepPart &&
        Runs.back().size() > FewestExitsInLoop)
      Runs.push_back({Runs.back().back()});
  }
  return Runs;
}

static void addWrapper(Outline &Items, Position From, Position End) {
  std::vector<Position> &Ends = Items[From].Wrapped;
  Ends.insert(std::lower_bound(Ends.begin(), Ends.end(), End), End);
}

static void addWrappers(Outline &Items, const std::vector<Position> &Cuts,
                        bool WrapsAll) {
  size_t Exits = Cuts.size() - 1;
  for (size_t Stride = ExitsInLoop; Stride <= Exits; Stride *= ExitsInLoop) {
    for (size_t From = 0; From + Stride <= Exits; From += Stride)
      addWrapper(Items, Cuts[From], Cuts[From + Stride]);
    WrapsAll &= Stride != Exits;
  }
  if (WrapsAll)
    addWrapper(Items, Cuts.front(), Cuts.back());
}

bool cutRowsOfExits(Outline &Items, const PlannedBlocks &Blocks,
                    const Policy &Rules) {
  unsigned Limit = Rules.maxImpliedDepth();
  if (Limit == 0 || Items.size() <= Limit)
    return false;
  RowParts Planned = measure(Items, targetsOfEdges(Items, Blocks));
  if (Planned[Position(0)].ImpliedDepth <= Limit)
    return false;
  RowParts InLoops = measure(Items, targetsOfJumps(Items));
  // The end of the rows that are too long so far.
  Position End;
  for (Position At : Items.keys()) {
    if (Planned[At].ContinuesRow)
      continue;
    if (At >= End) {
      auto Runs = findCuts(Items, Planned, At, Rules);
      if (Runs.size() == 1 && Runs[0].size() <= ExitsInLoop)
        continue;
      End = Items[At].End;
    }
    auto Runs = findCuts(Items, InLoops, At, Rules);
    for (const std::vector<Position> &Cuts : Runs)
      addWrappers(Items, Cuts, &Cuts != &Runs.back());
  }
  return End != Position();
}

} // namespace structurize::engine
