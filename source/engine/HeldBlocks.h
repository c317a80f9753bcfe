// What a selection's merge says about a loop around it that has none.

#ifndef STRUCTURIZE_ENGINE_HELDBLOCKS_H
#define STRUCTURIZE_ENGINE_HELDBLOCKS_H

#include "engine/MainExits.h"

namespace structurize::engine {

/// A selection ends in the loop that it starts in. Gives, for each block that
/// this holds in a loop though it is outside the cycle, that loop; and moves
/// main exits past such blocks.
Table<Node, NaturalLoop> keepSelectionsInside(const Problem &Input,
                                              const NaturalLoops &Loops,
                                              const Tree &Dominators,
                                              MainExits &Exits);

} // namespace structurize::engine

#endif
