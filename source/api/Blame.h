#ifndef STRUCTURIZE_API_BLAME_H
#define STRUCTURIZE_API_BLAME_H

#include "binary/Module.h"

namespace structurize {

/// Validates Output. If that fails, works out whether Input was already invalid
/// for a reason other than its structure, or the fault is ours.
Error validateOutput(const Module &Input, ArrayRef<uint32_t> Output,
                     const spirv_structurize::ValidatorOptions &Options);

} // namespace structurize

#endif
