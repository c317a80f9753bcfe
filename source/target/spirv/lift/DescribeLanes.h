// Tells the engine how the blocks of a region depend on which lanes run them
// together. The ops may be of any dialect.

#ifndef STRUCTURIZE_TARGET_SPIRV_LIFT_DESCRIBELANES_H
#define STRUCTURIZE_TARGET_SPIRV_LIFT_DESCRIBELANES_H

#include "engine/Problem.h"
#include "lift/Apply.h"
#include "target/spirv/ir/Convergence.h"

namespace structurize {

/// Fills in the BlockFacts that concern lanes: Lanes, Branch, EndsWaterfall and
/// IsEmpty, and HasCall for a sensitive call. The nodes of Input must be
/// Blocks, in reverse postorder, and it must have its hints already. If the
/// region has both a cycle and a sensitive op, it must have no VerbatimOp.
void describeLanes(const BlockTable &Blocks, TargetInterface &Target,
                   const CalleeTable &Callees, engine::Problem &Input);

} // namespace structurize

#endif
