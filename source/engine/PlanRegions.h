// The ranges of blocks that a finished plan's constructs cover. They are read
// from the plan alone, so that verifying it takes nothing from the planner.

#ifndef STRUCTURIZE_ENGINE_PLANREGIONS_H
#define STRUCTURIZE_ENGINE_PLANREGIONS_H

#include "engine/Plan.h"

#include <optional>
#include <string>

namespace structurize::engine {

/// What is wrong with a plan, if anything.
using Flaw = std::optional<std::string>;

inline Flaw flawAt(BlockIndex At, const char *What) {
  return "block " + std::to_string(At) + ": " + What;
}

using RegionIndex = Index<struct RegionIndexTag>;
constexpr RegionIndex NoRegion = RegionIndex::none();

/// A construct, or a part of one that has a way in of its own.
struct PlanRegion {
  enum class Kind : uint8_t {
    Function,
    Selection,
    Switch,
    Case,
    LoopBody,
    Continue
  };

  Kind Is = Kind::Function;
  /// The block that declares the construct.
  BlockIndex Header;
  BlockIndex End;
  RegionIndex Parent = NoRegion;
  /// The innermost loop body or continue construct, and the innermost switch
  /// within that, counting this one.
  RegionIndex Loop = NoRegion;
  RegionIndex Switch = NoRegion;
  unsigned Depth = 0;
  /// Not counting the constructs that the input declared.
  unsigned NewDepth = 0;
  bool InContinue = false;
};

struct PlanRegions {
  /// Fails unless the constructs are ranges that nest. Edges must be in range.
  Flaw find(const PlannedBlocks &Blocks);

  /// Parents come before their children.
  Table<RegionIndex, PlanRegion> All;
  /// The innermost region of a block, without and with the one that it heads.
  Table<BlockIndex, RegionIndex> Around;
  Table<BlockIndex, RegionIndex> Within;

private:
  RegionIndex open(PlanRegion::Kind Is, BlockIndex Header, BlockIndex End,
                   RegionIndex Parent, bool IsKept);
};

} // namespace structurize::engine

#endif
