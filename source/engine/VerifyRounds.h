// The part of verifying a plan that ties its graph to the input's.

#ifndef STRUCTURIZE_ENGINE_VERIFYROUNDS_H
#define STRUCTURIZE_ENGINE_VERIFYROUNDS_H

#include "engine/PlanRegions.h"
#include "engine/Problem.h"

namespace structurize::engine {

/// Checks that the plan's graph is exactly what its rounds of multiplexers (see
/// Plan.h) make of the input's graph. The other checks can then compare the
/// blocks with the plan's graph alone.
PlanError verifyRounds(const Plan &Planned, const Problem &Input);

} // namespace structurize::engine

#endif
