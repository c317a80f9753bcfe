// structurize::declareLoops, for a caller that promotes the variables itself.

#ifndef STRUCTURIZE_CODEGEN_DECLARELOOPS_H
#define STRUCTURIZE_CODEGEN_DECLARELOOPS_H

#include "codegen/IR.h"

namespace structurize::codegen {

/// Does what the function of the same name in CodeGen.h does, and appends the
/// allocas that it adds to Allocas.
Error declareLoops(Function &F, SmallVectorImpl<AllocaInst *> &Allocas);

} // namespace structurize::codegen

#endif
