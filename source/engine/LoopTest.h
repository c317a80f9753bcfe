// Where the test stands in a loop that may have only one. All of these take the
// position of the loop.

#ifndef STRUCTURIZE_ENGINE_LOOPTEST_H
#define STRUCTURIZE_ENGINE_LOOPTEST_H

#include "engine/Outline.h"

namespace structurize::engine {

/// The last block that leaves the loop, or else the loop itself.
Position findLastLeaving(const Outline &Items, Position Loop);

/// The first place in the loop's own body after LastLeaving. Nowhere if some
/// lanes that stay in the loop skip it.
Position findAfterTest(const Outline &Items, Position Loop,
                       Position LastLeaving);

} // namespace structurize::engine

#endif
