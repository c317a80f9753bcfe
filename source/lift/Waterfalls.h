// Finds the branches by which lanes take turns in a loop.

#ifndef STRUCTURIZE_LIFT_WATERFALLS_H
#define STRUCTURIZE_LIFT_WATERFALLS_H

#include "apply/Apply.h"
#include "engine/Problem.h"

namespace structurize {

/// Sets EndsWaterfall in Input, whose nodes are Blocks in reverse postorder.
/// The function must have an op for each instruction, if it has an exchange.
void markWaterfalls(const BlockTable &Blocks, engine::Problem &Input);

} // namespace structurize

#endif
