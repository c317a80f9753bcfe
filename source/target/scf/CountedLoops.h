// Makes an scf.for of an scf.while that compares a counter with an invariant
// bound, and adds a constant to it in each iteration. MLIR's own
// upliftWhileToForLoop will not do: it asks neither whether the counter can
// wrap, nor whether the step is positive, and takes no loop that is rotated.

#ifndef STRUCTURIZE_TARGET_SCF_COUNTEDLOOPS_H
#define STRUCTURIZE_TARGET_SCF_COUNTEDLOOPS_H

#include "target/scf/GlueOps.h"
#include "target/scf/IntegerOps.h"

namespace structurize {

/// These replace Loop with an scf.for if that is sure to run as often, and
/// return whether they did. The first is for a loop with its body in the second
/// region, and the other for one with its body in the first. Either may hoist
/// invariant ops out of a loop that stays.
bool raiseTopTestedLoop(scf::WhileOp Loop, GlueOps &Glue);
bool raiseRotatedLoop(scf::WhileOp Loop, GlueOps &Glue);

/// Returns whether the op may be moved and repeated, as far as effects and
/// other lanes are concerned.
bool isLaneLocal(Operation &Inst);

/// If V is an argument of the loop's second region, returns the value that the
/// first region passes for it. Otherwise returns V.
Value sourceOf(Value V, scf::WhileOp Loop);

/// Returns what each iteration adds to an argument of the first region, if that
/// is a constant.
std::optional<ConstantOffset> stepOf(BlockArgument Counter, scf::WhileOp Loop);

/// Returns whether a value that moves by Step towards Test.Right, and is no
/// further than Test allows, could not wrap by one more step.
bool leavesRoomForStep(const IntegerComparison &Test, const APInt &Step);

/// Returns whether MLIR 22 is sure to count the iterations between these bounds
/// right.
bool hasSafeSpan(Value Lower, Value Upper);

/// Moves the attributes and the code of Loop to For, and erases Loop. Its
/// results and the arguments of its first region must have no uses.
void moveLoopBody(scf::WhileOp Loop, scf::ForOp For, GlueOps &Glue);

} // namespace structurize

#endif
