// Bounds the nesting that Mesa makes of a long row of early exits.

#ifndef STRUCTURIZE_ENGINE_IMPLIEDDEPTH_H
#define STRUCTURIZE_ENGINE_IMPLIEDDEPTH_H

#include "engine/Outline.h"

namespace structurize::engine {

/// If the outline would nest deeper than Limit with each early exit as a level,
/// adds to Item::Wrapped so that only a few of a row stand in one construct.
void limitImpliedDepth(Outline &Items, unsigned Limit);

} // namespace structurize::engine

#endif
