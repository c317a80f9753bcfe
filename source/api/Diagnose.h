// Says whose fault a wrong result is.

#ifndef STRUCTURIZE_API_DIAGNOSE_H
#define STRUCTURIZE_API_DIAGNOSE_H

#include "api/Run.h"

namespace structurize {

/// The error for an Output that the validator has refused. It validates Input
/// apart from its structure, to learn whether the fault came with that, and
/// then names the flags that get past it.
Error explainInvalidOutput(const Module &Input, ArrayRef<uint32_t> Output,
                           const Complaint &Said, const Run &Current);

/// A verifier may trip over a fault that came with the input. If the validator
/// finds one there, that takes the place of an internal error.
Error diagnose(Error Outcome, const Module &Input, const Run &Current);

/// Makes a failure about our own output an internal error, unless it only met a
/// limit.
Error asOurBug(Error Outcome, StringRef What);

} // namespace structurize

#endif
