// Chooses the number by which the flag names each node.

#ifndef STRUCTURIZE_ENGINE_FLAGNUMBERS_H
#define STRUCTURIZE_ENGINE_FLAGNUMBERS_H

#include "engine/Plan.h"

namespace structurize::engine {

/// Computes Plan::Flags. A number is used again once no lane can be bound for
/// its node, so that a long function needs few constants. Graph and Blocks must
/// number their nodes alike.
Table<Node, uint32_t> numberFlags(const Digraph &Graph,
                                  const PlannedBlocks &Blocks);

} // namespace structurize::engine

#endif
