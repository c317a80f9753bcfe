// Brings the branches of a flat function into the form that lifting relies on.

#ifndef STRUCTURIZE_LIFT_NORMALIZE_H
#define STRUCTURIZE_LIFT_NORMALIZE_H

#include "apply/Apply.h"
#include "ir/Regions.h"

namespace structurize {

/// Erases unreachable blocks, and leaves each branch with two or more distinct
/// targets, each switch within the limit of cases, and all edges between two
/// blocks with the same arguments. A switch with a hint may keep one target,
/// unless the result IsPortable; then a case with several labels also becomes a
/// join, if it leads to a convergent operation. Returns the blocks in reverse
/// postorder.
BlockTable normalizeBranches(FuncOp Function, MergeTable &Hints,
                             bool IsPortable);

} // namespace structurize

#endif
