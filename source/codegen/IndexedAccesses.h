// The accesses that are defined only if their lanes agree on an index.

#ifndef STRUCTURIZE_CODEGEN_INDEXEDACCESSES_H
#define STRUCTURIZE_CODEGEN_INDEXEDACCESSES_H

#include "codegen/IR.h"

namespace structurize::codegen {

/// The instructions that use an element of an array of descriptors, or of push
/// constants, whose index is neither marked non-uniform nor plainly the same in
/// all lanes. LLVM gives these no token.
DenseSet<const Instruction *> findIndexedAccesses(Function &F);

} // namespace structurize::codegen

#endif
