// LLVM 22 writes a switch on an i1 as an OpSwitch, which SPIR-V allows only on
// integers. SPIRV-Tools cannot even parse it.

#ifndef STRUCTURIZE_SPIRV_MEND_BOOLEANSWITCHES_H
#define STRUCTURIZE_SPIRV_MEND_BOOLEANSWITCHES_H

#include "spirv/mend/Flaws.h"

namespace structurize {

/// Turns each such switch into a conditional branch, and notes it in Log.
/// Binary need not parse. A switch stays if its cases contradict each other or
/// name no boolean. Returns false, and leaves Binary alone, if none was
/// changed.
bool mendBooleanSwitches(Words &Binary, FlawLog &Log);

} // namespace structurize

#endif
