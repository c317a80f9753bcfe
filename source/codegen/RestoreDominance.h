// Carries values to the uses that their definitions no longer dominate.

#ifndef STRUCTURIZE_CODEGEN_RESTOREDOMINANCE_H
#define STRUCTURIZE_CODEGEN_RESTOREDOMINANCE_H

#include "codegen/Variables.h"

namespace structurize::codegen {

/// Rewrites each use in F that its definition does not dominate. Every lane
/// that gets to such a use must still have run the definition, as it has after
/// routeExits.
void restoreDominance(Function &F, Variables &Locals);

} // namespace structurize::codegen

#endif
