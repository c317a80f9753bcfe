// Gives an OpName to the values that lifting and the passes added, for the sake
// of debuggers and decompilers.

#ifndef STRUCTURIZE_TARGET_SPIRV_WRITE_DEBUGNAMES_H
#define STRUCTURIZE_TARGET_SPIRV_WRITE_DEBUGNAMES_H

#include "target/spirv/ir/FlowGraph.h"
#include "target/spirv/write/ModuleWriter.h"

namespace structurize {

/// Names the flags and the added variables of a function, and each added phi
/// that carries a value with a name. IdOf gives the id that a value was written
/// with.
void nameAddedValues(const FlowGraph &Flow, ModuleWriter &Module,
                     function_ref<Id(Value)> IdOf);

} // namespace structurize

#endif
