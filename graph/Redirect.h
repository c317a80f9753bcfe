// Where the edges of each node lead once a plan's multiplexers (see
// engine/Plan.h) are in place, and which flags they set on the way.

#ifndef STRUCTURIZE_GRAPH_REDIRECT_H
#define STRUCTURIZE_GRAPH_REDIRECT_H

#include "engine/Plan.h"
#include "spirv-structurize/graph.h"

namespace structurize::graph {

/// An edge of the input, or of an added node.
struct RedirectedEdge {
  Node To;
  /// For an edge out of a multiplexer, the value of the flag that selects it.
  uint32_t Value = 0;
  /// The flags that the edge sets, one for each multiplexer on the way to its
  /// original target.
  std::vector<spvs_graph_setting> Settings;
};

struct RedirectedBranch {
  /// For a test of a multiplexer, the flag that it reads. An edge enters at
  /// most one multiplexer of each round, so those of the nth round share flag
  /// n.
  uint32_t Flag = SPVS_GRAPH_NONE;
  /// For an input block, one edge for each of its successors, with repeats. For
  /// a test, one for each case and then the default.
  std::vector<RedirectedEdge> Edges;
};

/// Returns the branch of each node of the plan's graph. Planned must be a plan
/// for Input.
Table<Node, RedirectedBranch> redirectEdges(const engine::Plan &Planned,
                                            const Digraph &Input);

} // namespace structurize::graph

#endif
