// The ranges of blocks that the constructs of a finished plan cover. They are
// worked out from the plan alone, so that the verifier does not rely on the
// planner's own bookkeeping. This plan has the regions on the right:
//
//      0: e; branch 1 (h)
//      1: h; loop to 3, continue 2; ...     LoopBody, up to block 2
//        2: b; branch 1 (h)                 Continue, up to block 3
//      3: x; end

#ifndef STRUCTURIZE_ENGINE_PLANREGIONS_H
#define STRUCTURIZE_ENGINE_PLANREGIONS_H

#include "engine/Plan.h"

#include <optional>
#include <string>

namespace structurize::engine {

/// A message that says what is wrong with a plan, or nothing if a check passes.
using PlanError = std::optional<std::string>;

inline PlanError errorAt(BlockIndex Block, const char *Message) {
  return "block " + std::to_string(Block) + ": " + Message;
}

using RegionIndex = Index<struct RegionIndexTag>;
constexpr RegionIndex NoRegion = RegionIndex::none();

enum class RegionKind : uint8_t {
  Function,
  Selection,
  Switch,
  Case,
  LoopBody,
  Continue
};

/// A construct, or a part of one that has an entry of its own: a case, a loop's
/// body or its continue construct. A case is a child of its switch, while the
/// two parts of a loop are siblings.
struct PlanRegion {
  RegionKind Kind = RegionKind::Function;
  /// The block that declares the construct.
  BlockIndex Header;
  /// The first block after the region.
  BlockIndex End;
  RegionIndex Parent = NoRegion;
  /// The innermost loop body or continue construct, and the innermost switch
  /// inside that. Either may be this region, or NoRegion.
  RegionIndex Loop = NoRegion;
  RegionIndex Switch = NoRegion;
  /// How many constructs the region's blocks are in. A case adds no level.
  unsigned Depth = 0;
  /// Like Depth, but without the constructs that the input declared.
  unsigned NewDepth = 0;
  /// Whether this is a continue construct, or lies in one at any depth.
  bool InContinue = false;
};

struct PlanRegions {
  /// Fills in the tables. All edges must lead to blocks of the plan. Fails
  /// unless the constructs are ranges that nest, and the tables are then
  /// incomplete.
  PlanError find(const PlannedBlocks &Blocks);

  /// The regions, parents before their children. The first is the function.
  Table<RegionIndex, PlanRegion> All;
  /// The innermost region around each block, not counting one that it heads.
  Table<BlockIndex, RegionIndex> Around;
  /// The region that each block heads, or else the one around it. This is the
  /// region that the block's edges start from.
  Table<BlockIndex, RegionIndex> Within;

private:
  RegionIndex open(RegionKind Kind, BlockIndex Header, BlockIndex End,
                   RegionIndex Parent, const PlannedBlocks &Blocks);
};

} // namespace structurize::engine

#endif
