// Keeps a row of guards from nesting as deep as it is long.

#ifndef STRUCTURIZE_ENGINE_ROWS_H
#define STRUCTURIZE_ENGINE_ROWS_H

#include "engine/Outline.h"

namespace structurize::engine {

/// Sets Item::RowBreak, so that at most Longest guards of a row nest.
void breakRowsOfGuards(Outline &Items, unsigned Longest);

} // namespace structurize::engine

#endif
