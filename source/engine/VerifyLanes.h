// The part of verifying a plan that follows the lanes through its blocks. A
// lane is "bound for" the node that its last branch chose, which is its target,
// until it gets to that node's code.

#ifndef STRUCTURIZE_ENGINE_VERIFYLANES_H
#define STRUCTURIZE_ENGINE_VERIFYLANES_H

#include "engine/PlanRegions.h"

#include <functional>

namespace structurize::engine {

/// A forward edge of the plan, and what is known of the lanes that take it.
struct ForwardJump {
  BlockIndex From;
  BlockIndex To;
  /// The block of the nearest node that a lane is bound for. For the next
  /// iteration of a loop, that is the block with the back edge.
  BlockIndex Nearest;
  /// Whether all lanes on the edge are bound for the same node.
  bool HasOneTarget = false;
};

/// Checks that each node stands in exactly one block, and that each lane gets
/// to its target without running the code of any other node. CheckJump is
/// called for each forward edge, and its first error ends the check. All edges
/// must lead to blocks of the plan, and each block must have as many as its
/// terminator needs.
PlanError
verifyLanes(const Plan &Planned,
            const std::function<PlanError(const ForwardJump &)> &CheckJump);

} // namespace structurize::engine

#endif
