// Where the edges of each node lead once a plan's multiplexers are in place.

#ifndef STRUCTURIZE_GRAPH_ROUTES_H
#define STRUCTURIZE_GRAPH_ROUTES_H

#include "engine/Plan.h"
#include "spirv-structurize/graph.h"

namespace structurize::graph {

/// An edge of the input, or of an added node.
struct Route {
  Node To;
  /// Out of a multiplexer, the value of its flag.
  uint32_t Value = 0;
  /// For the multiplexers on the way.
  std::vector<spvs_graph_setting> Settings;
};

struct NodeRoutes {
  /// What a multiplexer tests. A lane is bound for one of them in each round,
  /// so the nth round has the nth flag.
  uint32_t Flag = SPVS_GRAPH_NONE;
  /// A multiplexer's default comes last.
  std::vector<Route> Out;
};

Table<Node, NodeRoutes> findRoutes(const engine::Plan &Planned,
                                   const Digraph &Input);

} // namespace structurize::graph

#endif
