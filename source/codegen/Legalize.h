// Rewrites what clang makes of ordinary shaders, and the SPIR-V back end of
// LLVM 22 gets wrong or cannot select.

#ifndef STRUCTURIZE_CODEGEN_LEGALIZE_H
#define STRUCTURIZE_CODEGEN_LEGALIZE_H

#include "codegen/IR.h"

namespace structurize::codegen {

/// Whether V is an integer, or a vector of them, of a width under 64 bits that
/// SPIR-V lacks.
bool hasOddWidth(const Value *V);

/// Replaces the saturating arithmetic that the back end lacks.
void expandSaturation(Function &F);

/// Computes with 32 or 64 bits in place of odd widths. Fails at an operation
/// that it cannot widen; F is then only fit to be erased.
Error widenIntegers(Function &F);

/// Takes a shader as the back end wrote it, in the host's byte order.
void correctBarriers(std::vector<uint32_t> &Binary);

} // namespace structurize::codegen

#endif
