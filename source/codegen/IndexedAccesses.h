// Finds the accesses that Vulkan defines only if all lanes that run them
// together agree on an index.

#ifndef STRUCTURIZE_CODEGEN_INDEXEDACCESSES_H
#define STRUCTURIZE_CODEGEN_INDEXEDACCESSES_H

#include "codegen/IR.h"

namespace structurize::codegen {

/// Returns the instructions that use an element of an array of descriptors, or
/// of push constants, whose index is neither marked non-uniform nor plainly the
/// same in all lanes. It matters which lanes run these together, but LLVM gives
/// them no convergence token.
DenseSet<const Instruction *> findIndexedAccesses(Function &F);

} // namespace structurize::codegen

#endif
