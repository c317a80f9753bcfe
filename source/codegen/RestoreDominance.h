// Carries values to the uses that their definitions no longer dominate.

#ifndef STRUCTURIZE_CODEGEN_RESTOREDOMINANCE_H
#define STRUCTURIZE_CODEGEN_RESTOREDOMINANCE_H

#include "codegen/Variables.h"

namespace structurize::codegen {

/// Each lane that gets to a use must still have run its definition.
void restoreDominance(Function &F, Variables &Locals);

} // namespace structurize::codegen

#endif
