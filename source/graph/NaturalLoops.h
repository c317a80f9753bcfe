#ifndef STRUCTURIZE_GRAPH_NATURALLOOPS_H
#define STRUCTURIZE_GRAPH_NATURALLOOPS_H

#include "graph/Tree.h"

namespace structurize {

using LoopIndex = uint32_t;
/// The loop that stands for the whole function.
constexpr LoopIndex NoLoop = 0;

/// The loop forest of a reducible graph whose nodes are numbered in reverse
/// postorder. Loops are numbered from 1, in the order of their headers.
class NaturalLoops {
public:
  explicit NaturalLoops(const Digraph &Graph);

  LoopIndex size() const { return Headers.size(); }
  Node header(LoopIndex L) const { return Headers[L]; }
  LoopIndex parent(LoopIndex L) const { return Nest.parent(L); }
  LoopIndex innermost(Node N) const { return Innermost[N]; }
  bool isHeader(Node N) const { return Headers[Innermost[N]] == N; }
  bool contains(LoopIndex L, Node N) const {
    return Nest.encloses(L, Innermost[N]);
  }
  /// The innermost loop that holds N and is not headed by it.
  LoopIndex around(Node N) const {
    return isHeader(N) ? parent(Innermost[N]) : Innermost[N];
  }
  /// The levels of loops that L is and holds.
  unsigned height(LoopIndex L) const { return Heights[L]; }
  const Tree &nest() const { return Nest; }

private:
  std::vector<Node> Headers;
  std::vector<LoopIndex> Innermost;
  std::vector<unsigned> Heights;
  Tree Nest;
};

} // namespace structurize

#endif
