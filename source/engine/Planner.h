// Turns an outline into the blocks and branches of the output.

#ifndef STRUCTURIZE_ENGINE_PLANNER_H
#define STRUCTURIZE_ENGINE_PLANNER_H

#include "engine/Outline.h"
#include "engine/Plan.h"

namespace structurize::engine {

/// Nothing if the blocks would nest deeper than Rules allow. HintOf is set to
/// the node that each construct is made for, whether or not it has a hint.
std::optional<PlannedBlocks> planBlocks(const Problem &Input,
                                        const Policy &Rules, Layout Laid,
                                        const Outline &Items, Picker Pick);

} // namespace structurize::engine

#endif
