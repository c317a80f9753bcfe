// structurize::declareLoops, for a caller that promotes the variables itself.

#ifndef STRUCTURIZE_CODEGEN_DECLARELOOPS_H
#define STRUCTURIZE_CODEGEN_DECLARELOOPS_H

#include "codegen/IR.h"

namespace structurize::codegen {

/// Allocas gets the allocas that this adds.
Error declareLoops(Function &F, SmallVectorImpl<AllocaInst *> &Allocas);

} // namespace structurize::codegen

#endif
