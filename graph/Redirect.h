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
  /// For an edge of the input, its position among the block's successors. For
  /// one out of a multiplexer, the value of the flag that selects it.
  uint32_t Value = 0;
  /// The flags that the edge sets, one for each multiplexer on the way to its
  /// original target. A forwarder sets the flag of its own multiplexer.
  std::vector<spvs_graph_setting> Settings;
};

struct RedirectedBranch {
  /// For a test of a multiplexer, the flag that it reads.
  uint32_t Flag = SPVS_GRAPH_NONE;
  /// For an input block, one edge for each of its successors, with repeats. For
  /// a test, one for each case and then the default.
  std::vector<RedirectedEdge> Edges;
};

struct RedirectedGraph {
  /// The branch of each node of the plan's graph.
  Table<Node, RedirectedBranch> Branches;
  /// Each multiplexer has a flag, and this gives the round that added it. An
  /// edge enters at most one multiplexer of each round.
  std::vector<uint32_t> RoundOfFlag;
};

/// Planned must be a plan for Input.
RedirectedGraph redirectEdges(const engine::Plan &Planned,
                              const Digraph &Input);

} // namespace structurize::graph

#endif
