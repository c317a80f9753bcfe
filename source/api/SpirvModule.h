// Serializes a spirv.module of upstream MLIR.

#ifndef STRUCTURIZE_API_SPIRVMODULE_H
#define STRUCTURIZE_API_SPIRVMODULE_H

#include "api/MlirState.h"

namespace structurize {

/// Verifies and serializes the spirv.module under the root of Ir, and fails
/// unless there is exactly one. Its constructs become merge instructions. The
/// IR is only fit to be erased afterwards.
Expected<Words> serializeSpirvModule(const MlirState &Ir);

} // namespace structurize

#endif
