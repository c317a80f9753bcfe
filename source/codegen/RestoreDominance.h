// Carries values to the uses that their definitions no longer dominate.

#ifndef STRUCTURIZE_CODEGEN_RESTOREDOMINANCE_H
#define STRUCTURIZE_CODEGEN_RESTOREDOMINANCE_H

#include "codegen/IR.h"

namespace structurize::codegen {

/// Each lane that gets to a use must still have run its definition. Variables
/// gets the allocas that this adds.
void restoreDominance(Function &F, SmallVectorImpl<AllocaInst *> &Variables);

} // namespace structurize::codegen

#endif
