// Mesa turns `if (c) { A; exit } B` into `if (c) { A } else { B }`, so a row of
// returns, breaks or continues nests as deep as it is long. We call that its
// implied depth. A loop that runs once ends such nesting. So we put one around
// each few exits of a row, another around each few of those loops, and so on,
// which leaves a logarithmic depth:
//
//      if (a) continue;        go = false;
//      if (b) continue;   =>   do { if (a) break; if (b) break;
//      if (c) continue;             go = true; } while (false);
//                              if (!go) continue;
//                              if (c) continue;
//
// In the outline, a row is a scope with those of its children that need not
// nest in it, and it goes on into the last of them. Short rows add up where
// they nest in each other, so the exits before a deep part get a loop too.
//
// The loops are ordinary wrappers. The planner turns the exits that they
// capture into breaks with a flag, so the plan stays right.

#include "engine/ImpliedDepth.h"

#include <algorithm>

namespace structurize::engine {
namespace {

/// With this many exits in each loop, the longest row stays within SafeDepth.
constexpr size_t ExitsInLoop = 12;
/// A part of a row is deep if it implies more levels than this.
constexpr unsigned MaxShallowDepth = 2 * ExitsInLoop;
/// What follows a loop comes after a test of the flag, so fewer exits than this
/// are not worth one.
constexpr size_t MinExitsInLoop = 3;

/// Sums up a scope and its subtree.
struct RowPart {
  /// The farthest position that it jumps to.
  Position Farthest;
  bool EndsFunction = false;
  unsigned ImpliedDepth = 0;
  /// Whether its row is the rest of its parent's.
  bool ContinuesRow = false;
  /// Whether lanes can leave its parent's row between the previous such child
  /// and this one.
  bool IsAfterExit = false;
};
using RowParts = Table<Position, RowPart>;

} // namespace

/// Sets each scope's Farthest to where its lanes are bound for. That is what
/// counts inside a new loop, where each such jump becomes a break.
static RowParts targetsOfJumps(const Outline &Layout) {
  RowParts Parts(Layout.size());
  for (Position Pos : Layout.keys())
    for (Position To : Layout[Pos].Successors)
      Parts[Pos].Farthest = std::max(Parts[Pos].Farthest, To);
  return Parts;
}

/// Sets each scope's Farthest to where its edges go in the plan, which for most
/// far jumps is only the next merge block. A test of the flag counts for the
/// scope before it, and the break of a switch goes no farther than the end of
/// its case.
static RowParts targetsOfEdges(const Outline &Layout,
                               const PlannedBlocks &Blocks) {
  Table<Node, Position> PositionOf(Layout.size());
  for (Position Pos : Layout.keys())
    if (Layout[Pos].Kind == ScopeKind::Block)
      PositionOf[Layout[Pos].Block] = Pos;
  Table<BlockIndex, BlockIndex> MergeOfCase(Blocks.size(), BlockIndex::none());
  for (const PlannedBlock &Header : Blocks)
    if (Header.Heads == Construct::Switch)
      for (const Edge &Out : Header.Edges)
        MergeOfCase[Out.To] = Header.Merge;
  RowParts Parts(Layout.size());
  Table<BlockIndex, Position> NextScope(Blocks.size());
  Position Next = Layout.nextKey();
  Position Farthest;
  for (BlockIndex Block : Blocks.keys().backwards()) {
    for (const Edge &Out : Blocks[Block].Edges)
      Farthest = std::max(Farthest, NextScope[Out.To]);
    if (Blocks[Block].BranchOf != NoNode) {
      Next = PositionOf[Blocks[Block].BranchOf];
      Parts[Next].Farthest = std::exchange(Farthest, Position());
    }
    NextScope[Block] = Next;
    if (MergeOfCase[Block] != BlockIndex::none())
      NextScope[MergeOfCase[Block]] = Next;
  }
  return Parts;
}

/// Returns whether Child is a follow of Parent that skips further follows by
/// the break of a wrapper. That is an exit, though it stays in the subtree.
static bool breaksWrapper(const Outline &Layout, Position Parent,
                          Position Child, const RowPart &Part) {
  const std::vector<Position> &Ends = Layout[Parent].WrapperEnds;
  auto Wrapper = std::upper_bound(Ends.begin(), Ends.end(), Layout[Child].End);
  return Child >= Layout[Parent].ConstructEnd && Wrapper != Ends.end() &&
         Part.Farthest >= *Wrapper;
}

/// Takes parts that have only the Farthest of each scope by itself, and sums
/// them up over the subtrees.
static RowParts measure(const Outline &Layout, RowParts Parts) {
  for (Position Pos : Layout.keys().backwards()) {
    const OutlineScope &Parent = Layout[Pos];
    RowPart &Sum = Parts[Pos];
    bool IsBlock = Parent.Kind == ScopeKind::Block;
    Sum.EndsFunction = IsBlock && Parent.Successors.empty();
    bool Leaves = Sum.Farthest >= Parent.End;
    unsigned Exits = 0;
    for (Position Child = Pos + 1; Child < Parent.End;
         Child = Layout[Child].End) {
      RowPart &Part = Parts[Child];
      bool IsFollow = Child >= Parent.ConstructEnd;
      Part.ContinuesRow = Layout[Child].End == Parent.End &&
                          (IsFollow || (IsBlock && !Parent.KeepsHint));
      if (Leaves && (IsFollow || Part.ContinuesRow)) {
        Part.IsAfterExit = std::exchange(Leaves, false);
        ++Exits;
      }
      Leaves |= Part.EndsFunction || Part.Farthest >= Parent.End ||
                breaksWrapper(Layout, Pos, Child, Part);
      Sum.Farthest = std::max(Sum.Farthest, Part.Farthest);
      Sum.EndsFunction |= Part.EndsFunction;
      Sum.ImpliedDepth =
          std::max(Sum.ImpliedDepth,
                   Exits + Part.ImpliedDepth + (Part.ContinuesRow ? 0 : 1));
    }
  }
  return Parts;
}

/// Returns the start of the row at First, and the positions after its exits,
/// where a loop may end. They come in runs. Each run but the last ends before a
/// deep part, and the next one starts there.
static std::vector<std::vector<Position>> findCuts(const Outline &Layout,
                                                   const RowParts &Parts,
                                                   Position First,
                                                   const Policy &Rules) {
  std::vector<std::vector<Position>> Runs{{First}};
  for (Position Pos = First + 1; Pos < Layout[First].End;
       Pos = Parts[Pos].ContinuesRow ? Pos + 1 : Layout[Pos].End) {
    if (Parts[Pos].IsAfterExit &&
        !allows(Rules.LongRowOfExits, Layout[Pos].IsPinned))
      Runs.back().push_back(Pos);
    if (!Parts[Pos].ContinuesRow && Parts[Pos].ImpliedDepth > MaxShallowDepth &&
        Runs.back().size() > MinExitsInLoop)
      Runs.push_back({Runs.back().back()});
  }
  return Runs;
}

static void addWrapper(Outline &Layout, Position From, Position End) {
  std::vector<Position> &Ends = Layout[From].WrapperEnds;
  Ends.insert(std::lower_bound(Ends.begin(), Ends.end(), End), End);
}

/// Wraps each ExitsInLoop exits of a run, each ExitsInLoop of those wrappers,
/// and so on. WrapsAll asks for one around the whole run too.
static void addWrappers(Outline &Layout, const std::vector<Position> &Cuts,
                        bool WrapsAll) {
  size_t Exits = Cuts.size() - 1;
  for (size_t Stride = ExitsInLoop; Stride <= Exits; Stride *= ExitsInLoop) {
    for (size_t From = 0; From + Stride <= Exits; From += Stride)
      addWrapper(Layout, Cuts[From], Cuts[From + Stride]);
    WrapsAll &= Stride != Exits;
  }
  if (WrapsAll)
    addWrapper(Layout, Cuts.front(), Cuts.back());
}

/// Measures the plan, if there is one and its implied depth is too great.
static std::optional<RowParts>
measureIfTooDeep(const Outline &Layout,
                 const std::optional<PlannedBlocks> &Blocks,
                 const Policy &Rules) {
  unsigned Limit = Rules.maxImpliedDepth();
  if (!Blocks || Limit == 0 || Layout.size() <= Limit)
    return std::nullopt;
  RowParts Planned = measure(Layout, targetsOfEdges(Layout, *Blocks));
  if (Planned[Position(0)].ImpliedDepth <= Limit)
    return std::nullopt;
  return Planned;
}

/// A wrapper that many follows break from makes a long row of exits. Without it
/// they set a flag, which takes fewer loops than cutting up that row would.
/// Returns whether any wrapper was removed.
static bool removeBusyWrappers(Outline &Layout, const RowParts &Planned) {
  bool IsChanged = false;
  for (Position Pos : Layout.keys()) {
    size_t Breaks = 0;
    for (Position Child = Layout[Pos].ConstructEnd; Child < Layout[Pos].End;
         Child = Layout[Child].End)
      Breaks += breaksWrapper(Layout, Pos, Child, Planned[Child]) ? 1 : 0;
    if (Breaks > ExitsInLoop) {
      Layout[Pos].WrapperEnds.clear();
      IsChanged = true;
    }
  }
  return IsChanged;
}

/// Adds wrappers so that only a few exits of a row stand in one construct.
/// Returns whether any row was cut.
static bool cutRowsOfExits(Outline &Layout, const RowParts &Planned,
                           const Policy &Rules) {
  RowParts InLoops = measure(Layout, targetsOfJumps(Layout));
  // A row is cut if it is too long in the plan, or lies inside one that is. End
  // is where the latest such row ends.
  Position End;
  for (Position Pos : Layout.keys()) {
    if (Planned[Pos].ContinuesRow)
      continue;
    if (Pos >= End) {
      auto Runs = findCuts(Layout, Planned, Pos, Rules);
      if (Runs.size() == 1 && Runs[0].size() <= ExitsInLoop)
        continue;
      End = Layout[Pos].End;
    }
    auto Runs = findCuts(Layout, InLoops, Pos, Rules);
    for (const std::vector<Position> &Cuts : Runs)
      addWrappers(Layout, Cuts, &Cuts != &Runs.back());
  }
  return End != Position();
}

std::optional<PlannedBlocks> planWithShortRows(
    Outline &Layout, const Policy &Rules,
    const std::function<std::optional<PlannedBlocks>()> &PlanBlocks) {
  std::optional<PlannedBlocks> Blocks = PlanBlocks();
  std::optional<RowParts> TooDeep = measureIfTooDeep(Layout, Blocks, Rules);
  if (TooDeep && removeBusyWrappers(Layout, *TooDeep)) {
    Blocks = PlanBlocks();
    TooDeep = measureIfTooDeep(Layout, Blocks, Rules);
  }
  if (TooDeep && cutRowsOfExits(Layout, *TooDeep, Rules))
    Blocks = PlanBlocks();
  return Blocks;
}

} // namespace structurize::engine
