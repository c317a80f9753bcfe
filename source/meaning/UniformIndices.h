// Finds the accesses that are defined only if lanes agree on an index.

#ifndef STRUCTURIZE_MEANING_UNIFORMINDICES_H
#define STRUCTURIZE_MEANING_UNIFORMINDICES_H

#include "meaning/Decorations.h"

namespace structurize {

/// Whether an index into an array, which a pointer of that class leads to, has
/// to be dynamically uniform unless it says NonUniform. IsOutermost is false
/// for an array inside what a variable holds.
bool needsUniformIndex(spv::StorageClass Storage, bool IsOutermost);

/// The instructions that use a descriptor or a push constant by such an index,
/// unless it is known to be uniform. The module must be well-formed. Its
/// decorations are asked for only if it has such an index.
DenseSet<const Instruction *>
findUniformAccesses(const Module &M,
                    function_ref<const Decorations &()> GetDecorations);

} // namespace structurize

#endif
