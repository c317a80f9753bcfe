// A plan in the terms of the graph API.

#ifndef STRUCTURIZE_GRAPH_RESULT_H
#define STRUCTURIZE_GRAPH_RESULT_H

#include "engine/Plan.h"
#include "engine/Problem.h"
#include "spirv-structurize/graph.h"

#include <memory>

namespace structurize::graph {

/// A result, with the arrays that it points to. Callers see only the base.
struct ResultStorage : spvs_graph_result {
  std::vector<spvs_graph_block> Blocks;
  std::vector<spvs_graph_edge> Edges;
  std::vector<spvs_graph_setting> Settings;
  std::vector<spvs_graph_warning> Warnings;
};

/// Planned must be a plan for Input, made without Policy::AllowsSelect.
std::unique_ptr<ResultStorage> resultOf(const engine::Plan &Planned,
                                        const engine::Problem &Input);

} // namespace structurize::graph

#endif
