// Finds a plan's regions in one pass over its blocks.

#include "engine/PlanRegions.h"

#include <algorithm>

namespace structurize::engine {

using Kind = PlanRegion::Kind;

RegionIndex PlanRegions::open(Kind Is, BlockIndex Header, BlockIndex End,
                              RegionIndex Parent, bool IsKept) {
  PlanRegion Inner = All[Parent];
  Inner.Is = Is;
  Inner.Header = Header;
  Inner.End = End;
  Inner.Parent = Parent;
  Inner.InContinue |= Is == Kind::Continue;
  if (Is != Kind::Case) {
    ++Inner.Depth;
    Inner.NewDepth += IsKept ? 0 : 1;
  }
  if (Is == Kind::Switch)
    Inner.Switch = All.nextKey();
  if (Is == Kind::LoopBody || Is == Kind::Continue) {
    Inner.Loop = All.nextKey();
    Inner.Switch = NoRegion;
  }
  return All.add(Inner);
}

/// Notes where each case of the switch ends.
static void findCaseEnds(const PlannedBlock &Switch,
                         Table<BlockIndex, BlockIndex> &CaseEnd) {
  std::vector<BlockIndex> Starts{Switch.Merge};
  for (const Edge &Out : Switch.Edges)
    if (Out.To < Switch.Merge)
      Starts.push_back(Out.To);
  std::sort(Starts.begin(), Starts.end());
  for (size_t At = 1; At < Starts.size(); ++At)
    CaseEnd[Starts[At - 1]] = Starts[At];
}

Flaw PlanRegions::find(const PlannedBlocks &Blocks) {
  Table<BlockIndex, BlockIndex> CaseEnd(Blocks.size(), BlockIndex::none());
  RegionIndex Current = All.add();
  All[Current].End = Blocks.nextKey();
  for (BlockIndex At : Blocks.keys()) {
    while (All[Current].End == At) {
      PlanRegion Ended = All[Current];
      const PlannedBlock &Header = Blocks[Ended.Header];
      Current = Ended.Is == Kind::LoopBody
                    ? open(Kind::Continue, Ended.Header, Header.Merge,
                           Ended.Parent, Header.IsKept)
                    : Ended.Parent;
    }
    if (All[Current].Is == Kind::Switch) {
      if (CaseEnd[At] > All[Current].End)
        return flawAt(At, "it stands in a switch, but in no case");
      Current =
          open(Kind::Case, All[Current].Header, CaseEnd[At], Current, false);
    }
    Around.add(Current);

    const PlannedBlock &Own = Blocks[At];
    if (Own.Heads != Construct::None) {
      bool IsLoop = Own.Heads == Construct::Loop;
      if (Own.Merge <= At || Own.Merge >= All[Current].End ||
          (IsLoop && (Own.Continue <= At || Own.Continue >= Own.Merge)))
        return flawAt(At, "its construct is no range within the one around it");
      if (Own.Heads == Construct::Switch)
        findCaseEnds(Own, CaseEnd);
      Current =
          open(IsLoop                           ? Kind::LoopBody
               : Own.Heads == Construct::Switch ? Kind::Switch
                                                : Kind::Selection,
               At, IsLoop ? Own.Continue : Own.Merge, Current, Own.IsKept);
    }
    Within.add(Current);
  }
  return std::nullopt;
}

} // namespace structurize::engine
