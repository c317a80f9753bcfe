// Whether a structured function can be copied under --portable, or has to be
// rebuilt because some consumer of SPIR-V mishandles one of its shapes.

#ifndef STRUCTURIZE_SPIRV_CHECK_PORTABLE_H
#define STRUCTURIZE_SPIRV_CHECK_PORTABLE_H

#include "engine/Policy.h"
#include "spirv/meaning/CallGraph.h"
#include "spirv/meaning/Types.h"

namespace structurize {

/// Whether F, which must be structured, has a shape that --portable avoids.
bool hasUnportableShape(const Module &M, const Function &F,
                        const CallGraph &Calls, const TypeClasses &Types,
                        const engine::Policy &Rules);

} // namespace structurize

#endif
