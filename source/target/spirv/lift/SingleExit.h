// The single-exit form, in which each construct is left only at its merge
// block. It needs no op but those of the spirv dialect.

#ifndef STRUCTURIZE_TARGET_SPIRV_LIFT_SINGLEEXIT_H
#define STRUCTURIZE_TARGET_SPIRV_LIFT_SINGLEEXIT_H

#include "target/spirv/lift/LiftState.h"

namespace structurize {

/// Takes a normalized function and leaves it as applyPlan would: flat, with its
/// constructs in Target.Merges, and with dominance still to be repaired.
Error liftSingleExit(LiftState &State);

/// Works around MLIR's serializer, which writes id 0 for a back edge's operand
/// if that is the result of a construct. Each such operand is passed through an
/// argument of the continue block. Takes a closed function in single-exit form.
void passBackEdgeValuesThroughContinue(FuncOp Function);

} // namespace structurize

#endif
