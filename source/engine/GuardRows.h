// Keeps a row of guards from nesting as deep as it is long.

#ifndef STRUCTURIZE_ENGINE_GUARDROWS_H
#define STRUCTURIZE_ENGINE_GUARDROWS_H

#include "engine/Outline.h"

namespace structurize::engine {

/// Sets OutlineScope::RowBreak, so that at most MaxNested guards of a row nest
/// in its first. MaxNested must not be zero.
void breakRowsOfGuards(Outline &Layout, unsigned MaxNested);

} // namespace structurize::engine

#endif
