// Leads all ways out of each loop through one merge block.

#ifndef STRUCTURIZE_CODEGEN_ROUTEEXITS_H
#define STRUCTURIZE_CODEGEN_ROUTEEXITS_H

#include "codegen/Variables.h"

namespace structurize::codegen {

/// Returns each loop's merge block. Afterwards Nest lacks the new blocks, and a
/// definition may no longer dominate its uses.
Table<LoopId, BasicBlock *> routeExits(Function &F, const LoopNest &Nest,
                                       Variables &Locals);

} // namespace structurize::codegen

#endif
