// Finds the memory space that bufferization will give a tensor.

#ifndef STRUCTURIZE_TARGET_SCF_MEMORYSPACES_H
#define STRUCTURIZE_TARGET_SCF_MEMORYSPACES_H

#include "target/scf/ScfTarget.h"

namespace structurize {

/// Has an entry for each tensor that the flat region uses, and that is made
/// from one in a space other than the default.
DenseMap<Value, mlir::Attribute> findMemorySpaces(ScfTarget &Target);

} // namespace structurize

#endif
