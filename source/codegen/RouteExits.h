// Leads all ways out of each loop through one merge block.

#ifndef STRUCTURIZE_CODEGEN_ROUTEEXITS_H
#define STRUCTURIZE_CODEGEN_ROUTEEXITS_H

#include "codegen/Variables.h"

namespace structurize::codegen {

/// Returns each loop's merge block. The new blocks are not entered into Nest.
/// Definitions may no longer dominate their uses, so restoreDominance has to
/// follow.
Table<LoopId, BasicBlock *> routeExits(Function &F, const LoopNest &Nest,
                                       Variables &Locals);

} // namespace structurize::codegen

#endif
