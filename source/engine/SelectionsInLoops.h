// What a declared selection says about a loop around it that has no hint.

#ifndef STRUCTURIZE_ENGINE_SELECTIONSINLOOPS_H
#define STRUCTURIZE_ENGINE_SELECTIONSINLOOPS_H

#include "engine/MainExits.h"

namespace structurize::engine {

/// A selection has to end in the loop that it starts in, even if some of its
/// blocks are outside that loop's cycle. Returns that loop for each such block,
/// and NoCycle for the others. Also moves each of Exits past those blocks.
Table<Node, CycleIndex> keepSelectionsInside(const Problem &Input,
                                             const CycleForest &Loops,
                                             const Tree &Dominators,
                                             MainExits &Exits);

} // namespace structurize::engine

#endif
