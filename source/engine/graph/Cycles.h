// The cycles of any graph, and how they nest.

#ifndef STRUCTURIZE_ENGINE_GRAPH_CYCLES_H
#define STRUCTURIZE_ENGINE_GRAPH_CYCLES_H

#include "engine/graph/Tree.h"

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

/// Past this, each further level of multiplexers would cost every jump across
/// it a test, and one dispatch loop is cheaper. So nothing deeper is told
/// apart.
constexpr unsigned MaxIrreducibleDepth = 8;

using CycleIndex = Index<struct CycleIndexTag>;
/// The root of the forest, which stands for the whole graph.
constexpr CycleIndex NoCycle(0);

/// Which of those cycles each node is in. Parents come before their children.
class CycleForest {
public:
  /// Where irreducible cycles are involved, leaves out those that have more
  /// than MaxDepth cycles or MaxIrreducibleDepth irreducible ones around them.
  CycleForest(const Digraph &Graph, unsigned MaxDepth);

  /// Counts the root.
  size_t size() const { return Headers.size(); }
  const TreeOf<CycleIndex> &nest() const { return Nest; }
  CycleIndex innermost(Node N) const { return Innermost[N]; }
  bool contains(CycleIndex Own, Node N) const {
    return Nest.encloses(Own, Innermost[N]);
  }
  /// Whether N is an entry of its innermost cycle.
  bool isEntry(Node N) const { return Entries[N]; }
  /// The one entry; NoNode for an irreducible cycle, and for the root.
  Node header(CycleIndex Own) const { return Headers[Own]; }
  /// The innermost cycle that holds N and is not entered there.
  CycleIndex around(Node N) const {
    return isEntry(N) ? Nest.parent(Innermost[N]) : Innermost[N];
  }

private:
  CycleIndex add(Node Header, CycleIndex Parent);

  TreeOf<CycleIndex> Nest;
  Table<CycleIndex, Node> Headers;
  Table<Node, CycleIndex> Innermost;
  NodeSet Entries;
};

} // namespace structurize

#endif
