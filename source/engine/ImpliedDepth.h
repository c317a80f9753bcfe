// Bounds the nesting that Mesa makes of a long row of early exits.

#ifndef STRUCTURIZE_ENGINE_IMPLIEDDEPTH_H
#define STRUCTURIZE_ENGINE_IMPLIEDDEPTH_H

#include "engine/Outline.h"

namespace structurize::engine {

/// If the outline would nest too deep with each early exit as a level,
/// adds to Item::Wrapped so that only a few of a row stand in one construct.
void limitImpliedDepth(Outline &Items, const Policy &Rules);

} // namespace structurize::engine

#endif
