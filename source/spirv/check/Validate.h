// Validation in near-linear time. SPIRV-Tools' validator can take cubic time on
// the control flow of a large function. So for such a module, this folder
// checks the control flow, and the validator checks the instructions in a
// stand-in; see StandIn.h.

#ifndef STRUCTURIZE_SPIRV_CHECK_VALIDATE_H
#define STRUCTURIZE_SPIRV_CHECK_VALIDATE_H

#include "spirv/binary/Tools.h"

namespace structurize {

/// Whether the validator might take more than limits::WholeValidationSteps.
bool isCostlyToValidate(ArrayRef<uint32_t> Binary);

/// Accepts the same modules as validate(), but may report a different one of an
/// invalid module's errors. The checks in this folder never refuse a module
/// here: the validator is given whatever they do not accept, unchanged.
std::optional<ValidatorDiagnostic>
validateInParts(ArrayRef<uint32_t> Binary,
                const spirv_structurize::ValidatorOptions &Options);

/// Validates in parts if validating the whole module would be costly.
inline std::optional<ValidatorDiagnostic>
validateQuickly(ArrayRef<uint32_t> Binary,
                const spirv_structurize::ValidatorOptions &Options) {
  return isCostlyToValidate(Binary) ? validateInParts(Binary, Options)
                                    : validate(Binary, Options);
}

} // namespace structurize

#endif
