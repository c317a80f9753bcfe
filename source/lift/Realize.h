#ifndef STRUCTURIZE_LIFT_REALIZE_H
#define STRUCTURIZE_LIFT_REALIZE_H

#include "ir/ValuePool.h"
#include "lift/Normalize.h"
#include "plan/Plan.h"

namespace structurize {

/// Gives a flat function the blocks and branches of a plan, and carries flags
/// and the arguments of each edge along. Other values may lose their dominance.
MergeTable realizePlan(FuncOp Function, const NumberedFunction &Numbered,
                       const Plan &Planned, const MergeTable &Hints,
                       ValuePool &Pool);

} // namespace structurize

#endif
