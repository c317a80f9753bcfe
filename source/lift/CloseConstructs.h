// Turns the constructs of an applied plan into the ops of a CFGToSCFInterface.
// If one of its methods fails, the region is only fit to be erased.

#ifndef STRUCTURIZE_LIFT_CLOSECONSTRUCTS_H
#define STRUCTURIZE_LIFT_CLOSECONSTRUCTS_H

#include "lift/InterfaceTarget.h"
#include "lift/LoopVariables.h"

namespace structurize {

/// Leaves one block in the target's region and in each new one. A value that is
/// used outside its construct becomes a result.
LogicalResult closeConstructs(InterfaceTarget &Target,
                              LoopVariables &Variables);

/// Makes results only of the arguments of merge blocks and loop headers. A
/// block with an argument that MustStay is not merged into the one before it.
/// OnConstruct gets each new op, with its index in Target.constructs().
LogicalResult closeConstructsLeavingValues(
    InterfaceTarget &Target, function_ref<bool(BlockArgument)> MustStay,
    function_ref<void(Operation *, size_t)> OnConstruct);

} // namespace structurize

#endif
