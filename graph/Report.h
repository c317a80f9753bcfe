// The text that a caller attaches to a bug report.

#ifndef STRUCTURIZE_GRAPH_REPORT_H
#define STRUCTURIZE_GRAPH_REPORT_H

#include "Describe.h"
#include "engine/Plan.h"

#include <string>

namespace structurize::graph {

/// Returns all that is needed to repeat a call, and then its plan if it has
/// one. Input must be the problemOf those blocks.
std::string reportOf(InputBlocks Blocks, const spvs_graph_policy &Requested,
                     const engine::Problem &Input,
                     const std::optional<engine::Plan> &Planned);

} // namespace structurize::graph

#endif
