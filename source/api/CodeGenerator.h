// Has another program compile LLVM IR.

#ifndef STRUCTURIZE_API_CODEGENERATOR_H
#define STRUCTURIZE_API_CODEGENERATOR_H

#include "api/Run.h"

namespace structurize {

/// Starts the program that the options name, and waits for it. The result has
/// the loops that the IR's tokens ask for, and no other structure.
Expected<Words> generateCode(StringRef Ir, Run &Current);

/// Makes a fault in that result LLVM's, and not the user's. Other failures stay
/// as they are.
Error blameCodeGenerator(Error Outcome);

} // namespace structurize

#endif
