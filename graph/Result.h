// A result of the graph API, and the steps that fill it in, in their order.

#ifndef STRUCTURIZE_GRAPH_RESULT_H
#define STRUCTURIZE_GRAPH_RESULT_H

#include "engine/Plan.h"
#include "engine/Policy.h"
#include "engine/Problem.h"
#include "spirv-structurize/graph.h"

namespace structurize::graph {

/// A result, with the arrays that it points to. Callers see only the base.
struct ResultStorage : spvs_graph_result {
  std::vector<spvs_graph_warning> Warnings;
  std::vector<spvs_graph_block> Blocks;
  std::vector<spvs_graph_edge> Edges;
  std::vector<spvs_graph_setting> Settings;
  std::vector<spvs_graph_setting> Assignments;
  std::vector<spvs_graph_edge> SortedEdges;
  std::vector<spvs_graph_statement> Statements;
  std::vector<spvs_graph_case> Cases;
  std::vector<uint32_t> CaseValues;
};

inline Span<spvs_graph_edge> edgesOf(const spvs_graph_block &Block) {
  return {Block.edges, Block.edges + Block.edge_count};
}
inline Span<spvs_graph_setting> settingsOf(const spvs_graph_edge &Out) {
  return {Out.settings, Out.settings + Out.setting_count};
}

/// Until placeAssignments has run, each multiplexer has a flag of its own. This
/// gives each such flag a class. No two of a class are live together on an
/// edge, so they can share a variable.
using FlagClasses = std::vector<uint32_t>;

/// Writes the blocks, their edges and the edges' settings. Planned must be a
/// plan for Input under Rules, which must not allow selects.
FlagClasses writeBlocks(const engine::Plan &Planned,
                        const engine::Problem &Input,
                        const engine::Policy &Rules, ResultStorage &Result);

/// Gives the flags their final numbers, and the blocks their assignments.
void placeAssignments(ResultStorage &Result, const FlagClasses &Classes);

/// Gives each switch its cases.
void listCases(ResultStorage &Result);

/// Builds the tree. The plan must obey the policy for SPVS_GRAPH_BUILD_TREE.
void buildStatements(ResultStorage &Result);

} // namespace structurize::graph

#endif
