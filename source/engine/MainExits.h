// Decides where the code after each loop starts.

#ifndef STRUCTURIZE_ENGINE_MAINEXITS_H
#define STRUCTURIZE_ENGINE_MAINEXITS_H

#include "engine/Choices.h"
#include "engine/Policy.h"
#include "engine/Problem.h"
#include "engine/graph/NaturalLoops.h"

namespace structurize::engine {

/// For each loop, the block from which code is after it: the first where its
/// ways out meet or, if they never do, where its header's or latch's test
/// leads. NoNode if that is not a block that the header dominates, so that all
/// it dominates may stand inside. For a waterfall loop, a guess at where its
/// work ends.
using MainExits = Table<NaturalLoop, Node>;

MainExits findMainExits(const Problem &Input, const NaturalLoops &Loops,
                        const Tree &Dominators, const Policy &Rules,
                        Picker Pick);

} // namespace structurize::engine

#endif
