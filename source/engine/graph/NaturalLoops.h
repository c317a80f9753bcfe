// The loop forest of a reducible graph.

#ifndef STRUCTURIZE_ENGINE_GRAPH_NATURALLOOPS_H
#define STRUCTURIZE_ENGINE_GRAPH_NATURALLOOPS_H

#include "engine/graph/Tree.h"

namespace structurize {

using NaturalLoop = Index<struct NaturalLoopTag>;
/// The root of the forest, which stands for the whole function.
constexpr NaturalLoop NoLoop(0);

/// The nodes must be numbered in reverse postorder. Loops are numbered from 1,
/// in the order of their headers.
class NaturalLoops {
public:
  explicit NaturalLoops(const Digraph &Graph);

  /// Counts the root, which loops() leaves out.
  size_t size() const { return Headers.size(); }
  IndexRange<NaturalLoop> loops() const {
    return Headers.keys().withoutFirst();
  }
  Node header(NaturalLoop L) const { return Headers[L]; }
  NaturalLoop parent(NaturalLoop L) const { return Nest.parent(L); }
  NaturalLoop innermost(Node N) const { return Innermost[N]; }
  bool isHeader(Node N) const { return Headers[Innermost[N]] == N; }
  bool contains(NaturalLoop L, Node N) const {
    return Nest.encloses(L, Innermost[N]);
  }
  /// The innermost loop that holds N and is not headed by it.
  NaturalLoop around(Node N) const {
    return isHeader(N) ? parent(Innermost[N]) : Innermost[N];
  }
  /// The levels of loops that L is and holds.
  unsigned height(NaturalLoop L) const { return Heights[L]; }
  const TreeOf<NaturalLoop> &nest() const { return Nest; }

private:
  Table<NaturalLoop, Node> Headers;
  Table<Node, NaturalLoop> Innermost;
  Table<NaturalLoop, unsigned> Heights;
  TreeOf<NaturalLoop> Nest;
};

} // namespace structurize

#endif
