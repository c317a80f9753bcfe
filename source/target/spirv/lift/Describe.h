// Describes a spirv.func to the engine.

#ifndef STRUCTURIZE_TARGET_SPIRV_LIFT_DESCRIBE_H
#define STRUCTURIZE_TARGET_SPIRV_LIFT_DESCRIBE_H

#include "engine/Problem.h"
#include "lift/Apply.h"
#include "target/spirv/ir/Convergence.h"
#include "target/spirv/lift/SpirvTarget.h"

namespace structurize {

/// Returns the problem whose nodes are Blocks, with Target.Hints as its hints.
/// Blocks must be in reverse postorder, and hold every block that one of them
/// branches to or that a hint names.
engine::Problem describeBlocks(const BlockTable &Blocks, SpirvTarget &Target,
                               const CalleeTable &Callees);

} // namespace structurize

#endif
