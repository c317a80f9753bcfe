#ifndef STRUCTURIZE_GRAPH_CYCLES_H
#define STRUCTURIZE_GRAPH_CYCLES_H

#include "graph/Digraph.h"

namespace structurize {

/// A strongly connected set of nodes.
struct Cycle {
  /// In ascending order, like Entries.
  std::vector<Node> Nodes;
  /// The nodes with a predecessor outside. More than one: irreducible.
  std::vector<Node> Entries;
  /// The number of cycles around this one, and how many of those are
  /// irreducible.
  unsigned Depth = 0;
  unsigned IrreducibleDepth = 0;
  /// Whether a cycle remains when the entries are taken away.
  bool HasInner = false;
};

/// Visits the cycles that node 0 reaches, outer ones first. The cycles inside
/// one are those that remain without its entries (Steensgaard's loop forest);
/// they are skipped if Visit returns false. Each level takes linear time.
void forEachCycle(const Digraph &Graph,
                  function_ref<bool(const Cycle &)> Visit);

} // namespace structurize

#endif
