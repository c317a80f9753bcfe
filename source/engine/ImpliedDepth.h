// Bounds the nesting that Mesa makes of a long row of early exits.

#ifndef STRUCTURIZE_ENGINE_IMPLIEDDEPTH_H
#define STRUCTURIZE_ENGINE_IMPLIEDDEPTH_H

#include "engine/Outline.h"
#include "engine/Plan.h"

namespace structurize::engine {

/// If the blocks that were planned for Items nest too deep with each early exit
/// as a level, adds to Item::Wrapped so that only a few of a row stand in one
/// construct. Returns whether it did, and they have to be planned again.
bool cutRowsOfExits(Outline &Items, const PlannedBlocks &Blocks,
                    const Policy &Rules);

} // namespace structurize::engine

#endif
