// A plan in the terms of the graph API.

#ifndef STRUCTURIZE_GRAPH_RESULT_H
#define STRUCTURIZE_GRAPH_RESULT_H

#include "engine/Plan.h"
#include "engine/Problem.h"
#include "spirv-structurize/graph.h"

#include <memory>

namespace structurize::graph {

/// Owns what its base points to.
struct Result : spvs_graph_result {
  std::vector<spvs_graph_block> Blocks;
  std::vector<spvs_graph_edge> Edges;
  std::vector<spvs_graph_setting> Settings;
  std::vector<spvs_graph_warning> Warnings;
};

/// The plan must have no selects.
std::unique_ptr<Result> resultOf(const engine::Plan &Planned,
                                 const engine::Problem &Input);

} // namespace structurize::graph

#endif
