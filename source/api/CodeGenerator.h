// Compiles LLVM IR to SPIR-V by running the code generator, a program of its
// own (tools/codegen). So a crash in LLVM's back end cannot take the caller
// with it, and the library need not link that back end.

#ifndef STRUCTURIZE_API_CODEGENERATOR_H
#define STRUCTURIZE_API_CODEGENERATOR_H

#include "api/ApiRequest.h"

namespace structurize {

/// Starts the program that the options name, and waits for it. The result has
/// the loops that the IR's convergence tokens ask for, and no other structure.
Expected<Words> generateCode(StringRef Ir, ApiRequest &Request);

/// If E says that the words from generateCode are invalid input, rewords it to
/// blame LLVM rather than the user. Any other E is returned as it is.
Error blameCodeGenerator(Error E);

} // namespace structurize

#endif
