#ifndef STRUCTURIZE_WRITE_WRITEFUNCTION_H
#define STRUCTURIZE_WRITE_WRITEFUNCTION_H

#include "write/ModuleWriter.h"

namespace structurize {

/// Gives the module the body of a structurized function in open form.
Error writeFunction(FuncOp Function, ModuleWriter &Into);

} // namespace structurize

#endif
