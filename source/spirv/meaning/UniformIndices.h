// Vulkan requires the index into an array of descriptors, or into push
// constants, to be the same in all lanes that use it together, unless it is
// decorated NonUniform. Restructuring changes which lanes those are, so it has
// to know the accesses that rely on this.

#ifndef STRUCTURIZE_SPIRV_MEANING_UNIFORMINDICES_H
#define STRUCTURIZE_SPIRV_MEANING_UNIFORMINDICES_H

#include "spirv/meaning/Decorations.h"

namespace structurize {

/// Whether that rule applies to an index into an array in this storage class.
/// IsOutermost is true for an array of descriptors, and false for an array
/// inside the memory that one descriptor refers to.
bool needsUniformIndex(spv::StorageClass Storage, bool IsOutermost);

/// The instructions that use a descriptor or a push constant through such an
/// index, except where the index is uniform in the whole workgroup anyway. The
/// module must be well-formed. GetDecorations is called only if it has such an
/// index.
DenseSet<const Instruction *>
findUniformAccesses(const Module &M,
                    function_ref<const Decorations &()> GetDecorations);

} // namespace structurize

#endif
