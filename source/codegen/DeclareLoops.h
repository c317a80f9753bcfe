// structurize::declareLoops, for a caller that promotes the variables itself.

#ifndef STRUCTURIZE_CODEGEN_DECLARELOOPS_H
#define STRUCTURIZE_CODEGEN_DECLARELOOPS_H

#include "codegen/IR.h"

namespace structurize::codegen {

/// Variables gets the allocas that this adds.
Error declareLoops(Function &F, SmallVectorImpl<AllocaInst *> &Variables);

} // namespace structurize::codegen

#endif
