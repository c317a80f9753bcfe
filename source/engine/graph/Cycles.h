// The cycles of any graph, and how they nest.

#ifndef STRUCTURIZE_ENGINE_GRAPH_CYCLES_H
#define STRUCTURIZE_ENGINE_GRAPH_CYCLES_H

#include "engine/graph/Digraph.h"

#include <functional>

namespace structurize {

/// A strongly connected set of nodes.
struct Cycle {
  /// In ascending order, like Entries.
  std::vector<Node> Nodes;
  /// The nodes with a predecessor outside.
  std::vector<Node> Entries;
  /// The number of cycles around this one, and how many of those are
  /// irreducible.
  unsigned Depth = 0;
  unsigned IrreducibleDepth = 0;
  /// Whether a cycle remains when the entries are taken away.
  bool HasInner = false;

  bool isIrreducible() const { return Entries.size() > 1; }
};

/// Visits the cycles that node 0 reaches, outer ones first. Those inside one
/// are skipped if Visit returns false. Each level takes linear time.
void forEachCycle(const Digraph &Graph,
                  const std::function<bool(const Cycle &)> &Visit);

} // namespace structurize

#endif
