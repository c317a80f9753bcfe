// Names for what lifting and the passes added, for debuggers and decompilers.

#ifndef STRUCTURIZE_WRITE_NAMES_H
#define STRUCTURIZE_WRITE_NAMES_H

#include "ir/FlowGraph.h"
#include "write/ModuleWriter.h"

namespace structurize {

/// Names the flags and the added variables of a function that has been written,
/// and the added phis that stand in for a value with a name.
void nameAddedValues(const FlowGraph &Flow, ModuleWriter &Module,
                     function_ref<Id(Value)> IdOf);

} // namespace structurize

#endif
