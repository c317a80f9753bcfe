// Tells the engine what the blocks of a region have to do with other lanes. The
// ops may be of any dialect.

#ifndef STRUCTURIZE_LIFT_DESCRIBELANES_H
#define STRUCTURIZE_LIFT_DESCRIBELANES_H

#include "apply/Apply.h"
#include "engine/Problem.h"
#include "ir/Convergence.h"

namespace structurize {

/// Fills in Lanes, Branch and EndsWaterfall. Input's nodes are Blocks, in
/// reverse postorder, and it has its hints already. If the region has a cycle
/// and a sensitive op, it must have an op for each instruction.
void describeLanes(const BlockTable &Blocks, TargetInterface &Target,
                   const CalleeTable &Callees, engine::Problem &Input);

} // namespace structurize

#endif
