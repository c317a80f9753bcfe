// Rewrites of what clang emits for ordinary shaders, but the SPIR-V back end of
// LLVM 22 miscompiles or cannot select.

#ifndef STRUCTURIZE_CODEGEN_LEGALIZE_H
#define STRUCTURIZE_CODEGEN_LEGALIZE_H

#include "codegen/IR.h"

namespace structurize::codegen {

/// Whether V is an integer, or a vector of them, with an "odd" width: one under
/// 64 bits that SPIR-V has no type for, such as 2 or 24.
bool hasOddWidth(const Value *V);

/// Replaces saturating addition and subtraction by plain arithmetic: all of
/// them in a shader, and those of an odd width in a kernel. This has to run
/// before widenIntegers, which cannot widen them.
void expandSaturation(Function &F);

/// Makes F compute with 32 or 64 bits in place of odd widths, and removes its
/// unreachable blocks. Fails at an operation that it cannot widen. F is then
/// half rewritten, and only fit to be erased.
Error widenIntegers(Function &F);

/// Gives the barriers of a shader memory semantics that Vulkan allows. Binary
/// must be a whole module as the back end wrote it, in the host's byte order.
void correctBarriers(std::vector<uint32_t> &Binary);

} // namespace structurize::codegen

#endif
