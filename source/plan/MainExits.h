#ifndef STRUCTURIZE_PLAN_MAINEXITS_H
#define STRUCTURIZE_PLAN_MAINEXITS_H

#include "graph/NaturalLoops.h"
#include "plan/Problem.h"

namespace structurize {

/// For each natural loop, the block from which code is after the loop: the
/// first block where its ways out meet or, if they never do, where its header's
/// or latch's test leads. NoNode if that is not a block that the header
/// dominates, so that all it dominates may stand inside.
std::vector<Node> findMainExits(const Problem &Input, const NaturalLoops &Loops,
                                const Tree &Dominators);

} // namespace structurize

#endif
