// What the graph API tells the engine about lanes, and what it makes of the
// engine's doubts. docs/reconvergence.md has the rules.

#ifndef STRUCTURIZE_GRAPH_LANES_H
#define STRUCTURIZE_GRAPH_LANES_H

#include "Describe.h"
#include "engine/Plan.h"

namespace structurize::graph {

/// Adds the facts that depend on the cycles and the dominators. Input must be
/// the problemOf those blocks, and Rules are spvs_graph_rule values. Fails if a
/// uniform_source does not dominate its block.
MaybeFailure describeLanes(InputBlocks Blocks, uint32_t Rules,
                           engine::Problem &Input);

/// Returns the blocks whose lanes the plan guesses.
std::vector<spvs_graph_warning> doubtsOf(const engine::Plan &Planned,
                                         const engine::Problem &Input);

/// Returns the error for a doubt, which names its remedy.
Failure refusalOf(spvs_graph_warning InDoubt);

} // namespace structurize::graph

#endif
