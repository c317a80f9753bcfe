// From a spirv.module of upstream MLIR to words.

#ifndef STRUCTURIZE_API_SPIRVMODULE_H
#define STRUCTURIZE_API_SPIRVMODULE_H

#include "binary/Tools.h"
#include "ir/MLIR.h"

namespace structurize {

/// Verifies and serializes the one spirv.module in Root, and uses it up. Its
/// constructs become merge instructions. Complaint is where MLIR's first error
/// is kept.
Expected<Words> serializeSpirvModule(Operation *Root,
                                     const std::string &Complaint);

} // namespace structurize

#endif
