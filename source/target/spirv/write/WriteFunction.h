// Writes a function from MLIR back into SPIR-V words.

#ifndef STRUCTURIZE_TARGET_SPIRV_WRITE_WRITEFUNCTION_H
#define STRUCTURIZE_TARGET_SPIRV_WRITE_WRITEFUNCTION_H

#include "target/spirv/write/ModuleWriter.h"

namespace structurize {

/// Gives Into the new body of a structured function, which must be in the open
/// form; see target/spirv/ir/Regions.h. Returns the labels of its loop headers,
/// in the order of the text. Fails with Fault::Unsupported if an op or a type
/// has no SPIR-V form, or if the body exceeds a limit of SPIR-V. Into then has
/// no new body, but may have gained declarations.
Expected<std::vector<Id>> writeFunction(FuncOp Function, ModuleWriter &Into);

} // namespace structurize

#endif
