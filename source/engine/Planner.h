// Turns an outline into the blocks and branches of the output.

#ifndef STRUCTURIZE_ENGINE_PLANNER_H
#define STRUCTURIZE_ENGINE_PLANNER_H

#include "engine/Outline.h"
#include "engine/Plan.h"

namespace structurize::engine {

/// Returns the blocks of the output, with nodes in ordered numbers, or nothing
/// if they would nest deeper than Rules allow. HintOf is set to the node that
/// each construct is made for, whether or not that node has a hint.
std::optional<PlannedBlocks> planBlocks(const Problem &Input,
                                        const Policy &Rules, NestingMode Mode,
                                        const Outline &Layout,
                                        ChoicePicker Pick);

} // namespace structurize::engine

#endif
