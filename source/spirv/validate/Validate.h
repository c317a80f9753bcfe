// Validation in near-linear time. SPIRV-Tools' validator can take cubic time on
// the control flow of a large function, and quadratic time on many calls, entry
// points or names. So for a large module, spirv/check checks the control flow,
// and the validator checks the instructions in a stand-in; see StandIn.h.

#ifndef STRUCTURIZE_SPIRV_VALIDATE_VALIDATE_H
#define STRUCTURIZE_SPIRV_VALIDATE_VALIDATE_H

#include "spirv/binary/Module.h"

namespace structurize {

/// Whether the validator might take more than limits::WholeValidationSteps.
bool isCostlyToValidate(ArrayRef<uint32_t> Binary);

/// Accepts the same modules as validate(), but may report a different one of an
/// invalid module's errors. Our own checks never refuse a module here: the
/// validator is given whatever they do not accept, unchanged. The result does
/// not depend on Threads, which counts the caller's thread too.
std::optional<ValidatorDiagnostic>
validateInParts(ArrayRef<uint32_t> Binary,
                const spirv_structurize::ValidatorOptions &Options,
                unsigned Threads = 1);
/// The same for a module that has been parsed already.
std::optional<ValidatorDiagnostic>
validateInParts(const Module &M,
                const spirv_structurize::ValidatorOptions &Options,
                unsigned Threads = 1);

/// Validates in parts if validating the whole module would be costly.
inline std::optional<ValidatorDiagnostic>
validateQuickly(ArrayRef<uint32_t> Binary,
                const spirv_structurize::ValidatorOptions &Options,
                unsigned Threads = 1) {
  return isCostlyToValidate(Binary) ? validateInParts(Binary, Options, Threads)
                                    : validate(Binary, Options);
}

} // namespace structurize

#endif
