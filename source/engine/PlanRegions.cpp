// Finds a plan's regions in one pass over its blocks.

#include "engine/PlanRegions.h"

#include <algorithm>

namespace structurize::engine {

RegionIndex PlanRegions::open(RegionKind Kind, BlockIndex Header,
                              BlockIndex End, RegionIndex Parent,
                              const PlannedBlocks &Blocks) {
  PlanRegion Inner = All[Parent];
  Inner.Kind = Kind;
  Inner.Header = Header;
  Inner.End = End;
  Inner.Parent = Parent;
  Inner.InContinue |= Kind == RegionKind::Continue;
  if (Kind != RegionKind::Case) {
    ++Inner.Depth;
    Inner.NewDepth += Blocks[Header].IsKept ? 0 : 1;
  }
  if (Kind == RegionKind::Switch)
    Inner.Switch = All.nextKey();
  if (Kind == RegionKind::LoopBody || Kind == RegionKind::Continue) {
    Inner.Loop = All.nextKey();
    Inner.Switch = NoRegion;
  }
  return All.add(Inner);
}

/// Records, at the first block of each case of the switch, where that case
/// ends.
static void findCaseEnds(const PlannedBlock &Switch,
                         Table<BlockIndex, BlockIndex> &CaseEnd) {
  std::vector<BlockIndex> Starts{Switch.Merge};
  for (const Edge &Out : Switch.Edges)
    if (Out.To < Switch.Merge)
      Starts.push_back(Out.To);
  std::sort(Starts.begin(), Starts.end());
  for (size_t Case = 1; Case < Starts.size(); ++Case)
    CaseEnd[Starts[Case - 1]] = Starts[Case];
}

PlanError PlanRegions::find(const PlannedBlocks &Blocks) {
  Table<BlockIndex, BlockIndex> CaseEnd(Blocks.size(), BlockIndex::none());
  RegionIndex Current = All.add();
  All[Current].End = Blocks.nextKey();
  for (BlockIndex BlockId : Blocks.keys()) {
    // Close the regions that end here. A loop's body is followed by its
    // continue construct.
    while (All[Current].End == BlockId) {
      PlanRegion Ended = All[Current];
      const PlannedBlock &Header = Blocks[Ended.Header];
      Current = Ended.Kind == RegionKind::LoopBody
                    ? open(RegionKind::Continue, Ended.Header, Header.Merge,
                           Ended.Parent, Blocks)
                    : Ended.Parent;
    }
    if (All[Current].Kind == RegionKind::Switch) {
      if (CaseEnd[BlockId] > All[Current].End)
        return errorAt(BlockId, "it stands in a switch, but in no case");
      Current = open(RegionKind::Case, All[Current].Header, CaseEnd[BlockId],
                     Current, Blocks);
    }
    Around.add(Current);

    const PlannedBlock &Block = Blocks[BlockId];
    if (Block.Heads != Construct::None) {
      bool IsLoop = Block.Heads == Construct::Loop;
      if (Block.Merge <= BlockId || Block.Merge >= All[Current].End ||
          (IsLoop &&
           (Block.Continue <= BlockId || Block.Continue >= Block.Merge)))
        return errorAt(BlockId,
                       "its construct is no range within the one around it");
      if (Block.Heads == Construct::Switch)
        findCaseEnds(Block, CaseEnd);
      Current =
          open(IsLoop                             ? RegionKind::LoopBody
               : Block.Heads == Construct::Switch ? RegionKind::Switch
                                                  : RegionKind::Selection,
               BlockId, IsLoop ? Block.Continue : Block.Merge, Current, Blocks);
    }
    Within.add(Current);
  }
  return std::nullopt;
}

} // namespace structurize::engine
