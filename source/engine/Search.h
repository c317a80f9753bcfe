// Looks for a plan with fewer flags than the steps' rules give.

#ifndef STRUCTURIZE_ENGINE_SEARCH_H
#define STRUCTURIZE_ENGINE_SEARCH_H

#include "engine/Choices.h"
#include "engine/Plan.h"
#include "engine/Policy.h"
#include "engine/Problem.h"

namespace structurize::engine {

/// Whether the graph is small enough for any trial to be made.
bool isWorthSearching(const Problem &Input);

/// Best is the plan for Made. Plans without a flag stay as they are.
Plan searchForCheaper(const Problem &Input, const Policy &Rules, Plan Best,
                      Choices Made);

} // namespace structurize::engine

#endif
