// LLVM 22 writes a switch on an i1 as an OpSwitch, which SPIR-V allows only on
// integers. SPIRV-Tools cannot even parse it.

#ifndef STRUCTURIZE_MEND_BOOLEANSWITCHES_H
#define STRUCTURIZE_MEND_BOOLEANSWITCHES_H

#include "mend/Flaws.h"

namespace structurize {

/// Makes each such switch a two-way branch, in words that need not parse.
/// Returns false if there is none. One whose cases contradict each other stays.
bool mendBooleanSwitches(Words &Binary, FlawLog &Log);

} // namespace structurize

#endif
