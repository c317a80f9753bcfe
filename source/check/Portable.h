// Whether a structured function is fit for --portable as it is.

#ifndef STRUCTURIZE_CHECK_PORTABLE_H
#define STRUCTURIZE_CHECK_PORTABLE_H

#include "engine/Policy.h"
#include "meaning/CallGraph.h"
#include "meaning/Types.h"

namespace structurize {

/// Whether F, which must be structured, has a shape that --portable avoids.
bool hasDislikedShape(const Module &M, const Function &F,
                      const CallGraph &Calls, const TypeClasses &Types,
                      const engine::Policy &Rules);

} // namespace structurize

#endif
