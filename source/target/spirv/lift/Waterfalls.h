// Recognizes waterfall loops. In each iteration of such a loop, a subgroup
// operation picks some of the lanes, and those do their work and leave.

#ifndef STRUCTURIZE_TARGET_SPIRV_LIFT_WATERFALLS_H
#define STRUCTURIZE_TARGET_SPIRV_LIFT_WATERFALLS_H

#include "engine/Problem.h"
#include "lift/Apply.h"
#include "target/spirv/ir/Convergence.h"
#include "target/spirv/lift/RegionUniformity.h"

namespace structurize {

/// Sets BlockFacts::EndsWaterfall for the exits of such loops. The nodes of
/// Input must be Blocks, in reverse postorder, with their Lanes filled in. The
/// region must have no VerbatimOp.
void markWaterfalls(const BlockTable &Blocks, TargetInterface &Target,
                    const CalleeTable &Callees,
                    const RegionUniformity &Analysis, engine::Problem &Input);

} // namespace structurize

#endif
