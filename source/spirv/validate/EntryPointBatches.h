// For each entry point, the validator looks through all the others, and through
// the global instructions. So a module with many is validated in pieces:
//
// - The whole module, with only a few of its entry points. This covers the
//   rules about single instructions and about the module as a whole.
// - For each batch of entry points, a module with only what those use. This
//   covers the rules about an entry point and the functions that it reaches.

#ifndef STRUCTURIZE_SPIRV_VALIDATE_ENTRYPOINTBATCHES_H
#define STRUCTURIZE_SPIRV_VALIDATE_ENTRYPOINTBATCHES_H

#include "spirv/binary/Tools.h"

namespace structurize {

constexpr size_t EntryPointsPerBatch = 64;

/// Whether the validator accepts all the pieces. If so, the module is valid.
bool acceptsInBatches(ArrayRef<uint32_t> Binary,
                      const spirv_structurize::ValidatorOptions &Options,
                      unsigned Threads, size_t BatchSize = EntryPointsPerBatch);

/// Gives the same result as validate(). Binary must be a well-formed module.
std::optional<ValidatorDiagnostic>
validateInBatches(ArrayRef<uint32_t> Binary,
                  const spirv_structurize::ValidatorOptions &Options,
                  unsigned Threads);

} // namespace structurize

#endif
