// The two drivers. Each takes a normalized function and leaves it flat, laid
// out as a plan is, with its constructs in Target.Merges. Dominance may be
// broken.

#ifndef STRUCTURIZE_LIFT_FORMS_H
#define STRUCTURIZE_LIFT_FORMS_H

#include "lift/Lifting.h"

namespace structurize {

Error liftEarlyExit(Lifting &Own);
Error liftSingleExit(Lifting &Own);

/// Works around MLIR's serializer, for a closed function in single-exit form.
/// It writes id 0 for a back-edge value that is a construct's result.
void passBackEdgeValuesThroughContinue(FuncOp Function);

} // namespace structurize

#endif
