// Gives back to OpSpecConstantOp the literals that MLIR's serializer drops.

#ifndef STRUCTURIZE_API_SPECCONSTANTLITERALS_H
#define STRUCTURIZE_API_SPECCONSTANTLITERALS_H

#include "spirv/binary/Module.h"
#include "target/spirv/ir/MLIR.h"

namespace structurize {

/// Returns M with the indices of each composite, and the components of each
/// shuffle, that Source computes as a specialization constant. Returns nothing
/// if there are none. M must have been serialized from Source, whose functions
/// must have those ops in their first block.
std::optional<Words> restoreSpecConstantLiterals(const Module &M,
                                                 spirv::ModuleOp Source);

} // namespace structurize

#endif
