// Applies a plan of the engine to a region of any dialect. engine/Plan.h
// describes plans.

#ifndef STRUCTURIZE_LIFT_APPLY_H
#define STRUCTURIZE_LIFT_APPLY_H

#include "lift/RegionGraph.h"
#include "lift/TargetInterface.h"

namespace structurize {

/// Gives a region the blocks and branches of a plan, and declares its
/// constructs to Target. The region stays flat. Each block still gets the
/// operands that its incoming edges passed, but any other value may no longer
/// dominate its uses.
///
/// Blocks must hold all of the region's blocks, numbered as in the problem that
/// was planned. All must be reachable, and edges between the same two blocks
/// must pass the same operands. This fails only if Target.restoreDominance
/// does, and the region is then only fit to be erased.
Error applyPlan(const engine::Plan &Planned, BlockTable Blocks,
                TargetInterface &Target);

} // namespace structurize

#endif
