// Validation in near-linear time.

#ifndef STRUCTURIZE_CHECK_VALIDATE_H
#define STRUCTURIZE_CHECK_VALIDATE_H

#include "binary/Tools.h"

namespace structurize {

/// Whether the validator might take long over the flow of the module.
bool isCostlyToValidate(ArrayRef<uint32_t> Binary);

/// Gives the verdict of validate(), though perhaps for another of the module's
/// faults. The validator judges the instructions, and check/ the flow. What
/// check/ cannot vouch for, the validator sees as it is.
std::optional<Complaint>
validateInParts(ArrayRef<uint32_t> Binary,
                const spirv_structurize::ValidatorOptions &Options);

/// The one or the other, by the cost.
inline std::optional<Complaint>
validateQuickly(ArrayRef<uint32_t> Binary,
                const spirv_structurize::ValidatorOptions &Options) {
  return isCostlyToValidate(Binary) ? validateInParts(Binary, Options)
                                    : validate(Binary, Options);
}

} // namespace structurize

#endif
