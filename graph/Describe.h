// The caller's blocks, as a problem for the engine.

#ifndef STRUCTURIZE_GRAPH_DESCRIBE_H
#define STRUCTURIZE_GRAPH_DESCRIBE_H

#include "Failure.h"
#include "engine/Policy.h"
#include "engine/Problem.h"

namespace structurize::graph {

using InputBlocks = Span<spvs_graph_input_block>;

/// Checks each block by itself, and the size of the graph.
MaybeFailure checkBlocks(const spvs_graph_input_block *Blocks, size_t Count);

/// The blocks must have passed checkBlocks. Rules are spvs_graph_rule values.
/// The facts that depend on the graph's cycles are left to describeLanes.
engine::Problem problemOf(InputBlocks Blocks, uint32_t Rules);

/// Mesa nests each case that returns in the one before, and lavapipe computes
/// wrong values at that depth. So if a switch could have many such, this moves
/// its cases behind it. They then form a row of exits, which the engine cuts
/// up.
void emptyWideSwitches(engine::Problem &Input, const engine::Policy &Rules);

} // namespace structurize::graph

#endif
