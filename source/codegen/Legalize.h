// Rewrites integer code that LLVM's optimizer makes of ordinary shaders, and
// that the SPIR-V back end of LLVM 22 gets wrong or cannot select.

#ifndef STRUCTURIZE_CODEGEN_LEGALIZE_H
#define STRUCTURIZE_CODEGEN_LEGALIZE_H

#include "codegen/IR.h"

namespace structurize::codegen {

/// Widens integers of odd widths, such as i2 and i33, and expands a shader's
/// unsigned saturating arithmetic. Fails at an operation on an odd width that
/// it cannot widen; F is then only fit to be erased.
Error legalizeIntegers(Function &F);

} // namespace structurize::codegen

#endif
