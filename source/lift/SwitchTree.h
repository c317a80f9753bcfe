// Closes a wide switch as a tree of small ones, for any CFGToSCFInterface.

#ifndef STRUCTURIZE_LIFT_SWITCHTREE_H
#define STRUCTURIZE_LIFT_SWITCHTREE_H

#include "lift/TargetInterface.h"

namespace structurize {

/// Replaces a branch with a selection, and a jump to its merge block.
using CloseBranch = function_ref<LogicalResult(Operation *, Block *Merge)>;

/// Each successor of Switch must be one block without arguments, which ends in
/// a jump to Merge. Leaves a chain of jumps from the block of Switch to Merge.
LogicalResult closeAsSwitchTree(Operation *Switch, Block *Merge,
                                TargetInterface &Target, CloseBranch Close);

} // namespace structurize

#endif
