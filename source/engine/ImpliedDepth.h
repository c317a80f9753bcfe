// Bounds the nesting that Mesa makes of a long row of early exits.

#ifndef STRUCTURIZE_ENGINE_IMPLIEDDEPTH_H
#define STRUCTURIZE_ENGINE_IMPLIEDDEPTH_H

#include "engine/Outline.h"
#include "engine/Plan.h"

#include <functional>
#include <optional>

namespace structurize::engine {

/// Returns the result of PlanBlocks, which has to plan Layout as it then is. If
/// those blocks nest too deep when each early exit counts as a level, this
/// changes the wrappers of Layout and plans again.
std::optional<PlannedBlocks> planWithShortRows(
    Outline &Layout, const Policy &Rules,
    const std::function<std::optional<PlannedBlocks>()> &PlanBlocks);

} // namespace structurize::engine

#endif
