// Tells the engine what it has to know of a function.

#ifndef STRUCTURIZE_LIFT_DESCRIBE_H
#define STRUCTURIZE_LIFT_DESCRIBE_H

#include "apply/Apply.h"
#include "engine/Problem.h"
#include "ir/Convergence.h"
#include "lift/SpirvTarget.h"

namespace structurize {

/// Blocks must hold all that they branch to, and all that their hints name.
/// The result refers to the first two arguments.
engine::Problem describeBlocks(const BlockTable &Blocks, SpirvTarget &Target,
                               const CalleeTable &Callees);

} // namespace structurize

#endif
