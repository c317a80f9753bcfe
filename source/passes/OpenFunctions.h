// Finds and opens the functions of MLIR that we did not make ourselves.

#ifndef STRUCTURIZE_PASSES_OPENFUNCTIONS_H
#define STRUCTURIZE_PASSES_OPENFUNCTIONS_H

#include "binary/Module.h"
#include "ir/MLIR.h"

namespace structurize {

/// On the module that --emit=mlir writes: all but the bodies of its functions.
constexpr llvm::StringLiteral WordsAttribute = "structurize.words";

bool hasModuleWords(Operation *Holder);
/// Holder must have them.
Expected<Module> parseModuleWords(Operation *Holder, uint32_t MaxBound);

/// The functions with a body that are Root or are nested in it.
SmallVector<FuncOp> functionsIn(Operation *Root);

/// Opens a function that may come from anywhere, if we know all its control
/// flow and can see all its uses.
Error openForeignFunction(FuncOp Function);

/// Whether an open function has no backward edges but those of its loops.
bool flowsForward(FuncOp Function);

} // namespace structurize

#endif
