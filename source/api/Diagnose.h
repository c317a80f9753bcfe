// Says whose fault a wrong result is: the input's, or this library's.
//
// The validator cannot simply be asked about the input. It stops at its first
// error, and that is usually about the structure which the input is expected to
// lack. So it is given a stand-in (spirv/validate/StandIn.h), which has the
// instructions of the input without their control flow. Structurizing cannot
// remove an error that is found there, so such an error is the input's fault.
// If there is none, the fault is ours.
//
// For example, take an input with an irreducible loop and a buffer whose layout
// needs --scalar-block-layout. The output fails to validate. So does the
// stand-in, and the user is told of the buffer and of that flag.

#ifndef STRUCTURIZE_API_DIAGNOSE_H
#define STRUCTURIZE_API_DIAGNOSE_H

#include "api/ApiRequest.h"

namespace structurize {

/// The failure for an Output that the validator has refused with Rejection. If
/// Input has a fault, the failure names it and the flags that get past it.
/// Input is the module as mending left it.
Error explainInvalidOutput(const Module &Input, ArrayRef<uint32_t> Output,
                           const ValidatorDiagnostic &Rejection,
                           const ApiRequest &Request);

/// One of our own verifiers may trip over a fault that came with the input. So
/// if E is an internal error and the validator finds a fault in Input, this
/// returns that fault instead. Any other E is returned as it is.
Error blameInvalidInput(Error E, const Module &Input,
                        const ApiRequest &Request);

/// Turns a failure to process our own output into an internal error, whose text
/// starts with Context. Fault::Unsupported stays, since it only means that a
/// limit was reached.
Error asInternalError(Error E, StringRef Context);

} // namespace structurize

#endif
