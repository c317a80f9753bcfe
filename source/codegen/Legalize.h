// Rewrites the integer code that LLVM's optimizer makes and its SPIR-V back end
// gets wrong.

#ifndef STRUCTURIZE_CODEGEN_LEGALIZE_H
#define STRUCTURIZE_CODEGEN_LEGALIZE_H

#include "codegen/IR.h"

namespace structurize::codegen {

Error legalizeIntegers(Function &F);

} // namespace structurize::codegen

#endif
