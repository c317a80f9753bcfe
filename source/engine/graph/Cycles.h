// The cycles of any graph, and how they nest.
//
// An outermost cycle is a strongly connected component that has an arc. Its
// entries are the nodes at which control can come in from outside, and the
// cycles inside it are those that remain when the entries are removed. A cycle
// with one entry is a natural loop, and that entry is its header. A cycle with
// several entries is irreducible.

#ifndef STRUCTURIZE_ENGINE_GRAPH_CYCLES_H
#define STRUCTURIZE_ENGINE_GRAPH_CYCLES_H

#include "engine/graph/Tree.h"

#include <functional>

namespace structurize {

/// A strongly connected set of nodes.
struct Cycle {
  /// The nodes in ascending order, with those of the inner cycles.
  std::vector<Node> Nodes;
  /// The nodes that have a reachable predecessor outside the cycle, and node 0
  /// if the cycle has it. They are in ascending order.
  std::vector<Node> Entries;
  /// The number of cycles around this one, and how many of those are
  /// irreducible.
  unsigned Depth = 0;
  unsigned IrreducibleDepth = 0;
  /// Whether a cycle remains when the entries are taken away.
  bool HasInner = false;

  bool isIrreducible() const { return Entries.size() > 1; }
};

/// Visits the cycles that node 0 reaches, each before those inside it. If Visit
/// returns false, the inner ones are skipped. Each level of nesting takes
/// linear time, so a caller that may meet deep nests has to stop somewhere.
void forEachCycle(const Digraph &Graph,
                  const std::function<bool(const Cycle &)> &Visit);

/// How many irreducible cycles may stand around a cycle that is still analyzed
/// by itself. The engine gives each level a multiplexer, which costs every jump
/// across it a test. Past this depth, one dispatch loop for all the remaining
/// levels is cheaper, so nothing needs to know how they nest.
constexpr unsigned MaxIrreducibleDepth = 8;

using CycleIndex = Index<struct CycleIndexTag>;
/// The root of the forest, which stands for the whole graph.
constexpr CycleIndex NoCycle(0);

/// The tree of a graph's cycles, and the innermost cycle of each node. A cycle
/// has a higher index than the one around it.
class CycleForest {
public:
  /// Takes any graph. Nodes that node 0 does not reach are in no cycle.
  ///
  /// A cycle that is irreducible, or holds one that is, is not searched for
  /// inner cycles if MaxDepth cycles, or MaxIrreducibleDepth irreducible ones,
  /// stand around it. That bounds the time. Natural loops that hold only
  /// natural loops are followed to any depth.
  CycleForest(const Digraph &Graph, unsigned MaxDepth);

  /// Takes a reducible graph whose nodes are all reachable and numbered in
  /// reverse postorder, and is faster. All cycles are then natural loops, and
  /// they are numbered in the order of their headers.
  explicit CycleForest(const Digraph &Reducible);

  /// The number of cycles, plus one for the root.
  size_t size() const { return Headers.size(); }
  /// All indices but the root's, outer cycles before inner ones.
  IndexRange<CycleIndex> cycles() const {
    return Headers.keys().withoutFirst();
  }
  const TreeOf<CycleIndex> &nest() const { return Nest; }
  CycleIndex parent(CycleIndex C) const { return Nest.parent(C); }
  /// The number of levels in the nest that starts at C. It is 1 for a cycle
  /// with no other inside.
  unsigned height(CycleIndex C) const { return Heights[C]; }
  /// The only entry of C. It is NoNode for an irreducible cycle and the root.
  Node header(CycleIndex C) const { return Headers[C]; }
  /// Whether N is in C, or in a cycle inside C.
  bool contains(CycleIndex C, Node N) const {
    return Nest.encloses(C, Innermost[N]);
  }

  /// Returns NoCycle for a node that is in no cycle.
  CycleIndex innermost(Node N) const { return Innermost[N]; }
  /// Whether N is an entry of its innermost cycle.
  bool isEntry(Node N) const { return Entries[N]; }
  /// Whether N is the only entry of its innermost cycle.
  bool isHeader(Node N) const { return Headers[Innermost[N]] == N; }
  /// The innermost cycle that holds N and is not entered at N.
  CycleIndex around(Node N) const {
    return isEntry(N) ? parent(Innermost[N]) : Innermost[N];
  }

private:
  CycleIndex add(Node Header, CycleIndex Parent);
  void computeHeights();

  TreeOf<CycleIndex> Nest;
  Table<CycleIndex, Node> Headers;
  Table<CycleIndex, unsigned> Heights;
  Table<Node, CycleIndex> Innermost;
  NodeSet Entries;
};

} // namespace structurize

#endif
