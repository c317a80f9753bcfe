// Looks for a plan with fewer flags than the steps' rules give.

#ifndef STRUCTURIZE_ENGINE_SEARCH_H
#define STRUCTURIZE_ENGINE_SEARCH_H

#include "engine/Plan.h"
#include "engine/Policy.h"
#include "engine/Problem.h"

namespace structurize::engine {

/// ByRules is the plan that takes no other option. If it has no flag, it stays
/// as it is.
Plan searchForCheaper(const Problem &Input, const Policy &Rules, Plan ByRules);

} // namespace structurize::engine

#endif
