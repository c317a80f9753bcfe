// The two drivers. Each takes a flat function and leaves it flat, structured by
// the table that it returns and laid out as a Plan is. Dominance may be broken.

#ifndef STRUCTURIZE_LIFT_FORMS_H
#define STRUCTURIZE_LIFT_FORMS_H

#include "ir/ValuePool.h"
#include "lift/Lift.h"
#include "lift/Normalize.h"

namespace structurize {

Expected<MergeTable> liftEarlyExit(FuncOp Function, MergeTable &Hints,
                                   ValuePool &Pool, const LiftOptions &Options,
                                   std::vector<Remark> &Warnings);

Expected<MergeTable> liftSingleExit(FuncOp Function, MergeTable &Hints,
                                    ValuePool &Pool, const LiftOptions &Options,
                                    std::vector<Remark> &Warnings);

void warnAboutBreakPaths(const NumberedFunction &Numbered,
                         ArrayRef<Node> Ambiguous, bool AreInside,
                         std::vector<Remark> &Warnings);

/// Works around MLIR's serializer, for a closed function in single-exit form.
/// It writes id 0 for a back-edge value that is a construct's result.
void passBackEdgeValuesThroughContinue(FuncOp Function);

} // namespace structurize

#endif
