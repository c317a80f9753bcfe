// The steps that clean up after lifting. Applying a plan adds arguments, flags
// and blocks wherever they might be needed, and these steps remove those that
// were not. The input's instructions stay. Lift.cpp has the order of the steps.

#ifndef STRUCTURIZE_TARGET_SPIRV_LIFT_TIDY_H
#define STRUCTURIZE_TARGET_SPIRV_LIFT_TIDY_H

#include "target/spirv/ir/Jumps.h"
#include "target/spirv/ir/Regions.h"
#include "target/spirv/lift/SpirvGlue.h"

namespace structurize {

/// Erases the added arguments that are never read, or that have one value.
/// Takes a flat or an open function.
void simplifyArguments(FlowGraph &Flow);
void simplifyArguments(FuncOp Function);

/// Erases each phi whose only operand is an added argument with no other use.
/// That argument takes over the phi's id, and so its name and decorations.
void transferPhiIds(FlowGraph &Flow);

/// Where a branch compares a flag that a select has just chosen from two
/// constants, makes it branch on the select's condition instead.
void testConditionsDirectly(const FlowGraph &Flow, SpirvGlue &Glue);

/// What removeEmptyArms has done.
struct ArmChanges {
  /// Whether an edge has changed, so that the FlowGraph is out of date.
  bool HasChangedJumps = false;
  /// Whether a selection became selects. simplifyArguments may then find more
  /// to do.
  bool HasFoldedSelections = false;
};

/// Bypasses the arms that only jump on, and turns a selection with nothing but
/// such arms into selects. Takes a flat function, and updates its Merges.
ArmChanges removeEmptyArms(FuncOp Function, MergeTable &Merges,
                           SpirvGlue &Glue);

/// Replaces with zero each undefined value that was added or that enters a phi,
/// for the compilers that reject those.
void zeroUnusedValues(FuncOp Function);

/// Replaces with zero only the added undefined values with which a loop's phis
/// start, since FXC rejects those. The blocks must be laid out as in a plan.
void zeroFirstValuesOfLoops(const FlowGraph &Flow, ValuePool &Pool);

/// Erases the added ops that have no effect and no use.
void eraseUnusedOps(FuncOp Function);

} // namespace structurize

#endif
