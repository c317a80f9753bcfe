// Without early exits, a loop has a single test, which stands in none of its
// selections. It has to come after the last block that leaves the loop. Lanes
// that leave earlier skip to it with a flag, and the blocks after it need no
// guard:
//
//      .-> H --> X           loop { H; flag = X;
//      |   |     ^                  if (..) { B; flag = .. ? C : X; }
//      |   B ----'      =>          if (flag != C) break;
//      |   |                        C; }
//      '-- C                 X;
//
// Here B is the last block that leaves, and C is the place after the test.

#ifndef STRUCTURIZE_ENGINE_LOOPTEST_H
#define STRUCTURIZE_ENGINE_LOOPTEST_H

#include "engine/Outline.h"

namespace structurize::engine {

/// Returns the last block that leaves the loop at position Loop, or Loop itself
/// if none does.
Position findLastLeaving(const Outline &Layout, Position Loop);

/// Returns the first position after LastLeaving that is in the loop and in no
/// inner one. Returns NoPosition if some lanes that stay in the loop skip it.
Position findAfterTest(const Outline &Layout, Position Loop,
                       Position LastLeaving);

} // namespace structurize::engine

#endif
