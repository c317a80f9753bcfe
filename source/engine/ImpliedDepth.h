// Bounds the nesting that Mesa makes of a long row of early exits.

#ifndef STRUCTURIZE_ENGINE_IMPLIEDDEPTH_H
#define STRUCTURIZE_ENGINE_IMPLIEDDEPTH_H

#include "engine/Outline.h"
#include "engine/Plan.h"

namespace structurize::engine {

/// A wrapper that many follows break from makes a long row of exits. Without it
/// they set a flag, which takes fewer loops than cutting up that row would. So
/// this removes such wrappers, under the same conditions and with the same
/// result as cutRowsOfExits. Call it first.
bool removeBusyWrappers(Outline &Layout, const PlannedBlocks &Blocks,
                        const Policy &Rules);

/// Blocks must have been planned from Layout. If they nest too deep when each
/// early exit counts as a level, this adds wrappers to Layout so that only a
/// few exits of a row stand in one construct. Returns whether it did so; the
/// blocks then have to be planned again.
bool cutRowsOfExits(Outline &Layout, const PlannedBlocks &Blocks,
                    const Policy &Rules);

} // namespace structurize::engine

#endif
