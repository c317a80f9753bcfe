// Writes a function from MLIR into a module.

#ifndef STRUCTURIZE_WRITE_WRITEFUNCTION_H
#define STRUCTURIZE_WRITE_WRITEFUNCTION_H

#include "write/ModuleWriter.h"

namespace structurize {

/// Gives the module the body of a structurized function in open form. Returns
/// the labels that its loops' headers got, in the order of the text.
Expected<std::vector<Id>> writeFunction(FuncOp Function, ModuleWriter &Into);

} // namespace structurize

#endif
