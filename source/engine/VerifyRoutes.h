// The half of verifying a plan that follows the lanes.

#ifndef STRUCTURIZE_ENGINE_VERIFYROUTES_H
#define STRUCTURIZE_ENGINE_VERIFYROUTES_H

#include "engine/PlanRegions.h"

#include <functional>

namespace structurize::engine {

/// Where the lanes on an edge are bound.
struct Route {
  BlockIndex From;
  BlockIndex To;
  /// The block of the nearest node that a lane is bound for. For the next
  /// iteration of a loop, that is the block with the back edge.
  BlockIndex Nearest;
  bool IsSingle = false;
};

/// Checks that each node stands in one block, and that each lane gets to the
/// node that its last branch chose, past no other. Check judges each forward
/// edge that a lane can take. All edges must be in range.
Flaw verifyRoutes(const Plan &Planned,
                  const std::function<Flaw(const Route &)> &Check);

} // namespace structurize::engine

#endif
