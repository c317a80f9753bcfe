// Finds the branches by which lanes take turns in a loop.

#ifndef STRUCTURIZE_LIFT_WATERFALLS_H
#define STRUCTURIZE_LIFT_WATERFALLS_H

#include "apply/Apply.h"
#include "engine/Problem.h"
#include "ir/Convergence.h"
#include "lift/RegionUniformity.h"

namespace structurize {

/// Sets EndsWaterfall in Input, whose nodes are Blocks in reverse postorder,
/// and whose blocks have their Lanes. The region must have an op for each
/// instruction.
void markWaterfalls(const BlockTable &Blocks, TargetInterface &Target,
                    const CalleeTable &Callees, const RegionUniformity &Memory,
                    engine::Problem &Input);

} // namespace structurize

#endif
