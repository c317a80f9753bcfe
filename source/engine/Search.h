// Looks for a plan with fewer tests of flags than the steps' heuristics give.

#ifndef STRUCTURIZE_ENGINE_SEARCH_H
#define STRUCTURIZE_ENGINE_SEARCH_H

#include "engine/Plan.h"
#include "engine/Policy.h"
#include "engine/Problem.h"

namespace structurize::engine {

/// Heuristic must be what planNested gives for Input without any choices.
/// Returns a plan that is estimated to be cheaper and keeps at least as many of
/// the input's merges, or else Heuristic itself, as always if that has no flag.
Plan searchForCheaper(const Problem &Input, const Policy &Rules,
                      Plan Heuristic);

} // namespace structurize::engine

#endif
