#ifndef STRUCTURIZE_GRAPH_TREE_H
#define STRUCTURIZE_GRAPH_TREE_H

#include "graph/Digraph.h"

namespace structurize {

/// A tree that grows by leaves and answers questions about ancestors in
/// logarithmic time. Each node keeps one skew-binary jump pointer, after Myers,
/// "An applicative random-access stack" (1983).
class Tree {
public:
  Tree() = default;
  explicit Tree(size_t Size) : Links(Size) {}

  void addRoot(Node N) { link(N) = {NoNode, N, 0}; }

  void add(Node N, Node Parent) {
    Node Far = Links[Parent].Jump;
    Node Farther = Links[Far].Jump;
    bool EqualSpans = depth(Parent) - depth(Far) == depth(Far) - depth(Farther);
    Link Added{Parent, EqualSpans ? Farther : Parent, depth(Parent) + 1};
    link(N) = Added;
  }

  bool contains(Node N) const { return Links[N].Jump != NoNode; }
  Node parent(Node N) const { return Links[N].Parent; }
  unsigned depth(Node N) const { return Links[N].Depth; }

  /// The highest ancestor of N, or N, for which Holds is true. It must be true
  /// for N and, going up, stay false once it is false.
  template <typename Predicate> Node topmost(Node N, Predicate Holds) const {
    while (parent(N) != NoNode && Holds(parent(N)))
      N = Holds(Links[N].Jump) ? Links[N].Jump : parent(N);
    return N;
  }

  /// The ancestor of N at Depth, or N if it is not that deep.
  Node ancestorAt(Node N, unsigned Depth) const {
    return topmost(N, [&](Node Up) { return depth(Up) >= Depth; });
  }

  /// Whether Above is Below or one of its ancestors.
  bool encloses(Node Above, Node Below) const {
    return ancestorAt(Below, depth(Above)) == Above;
  }

  /// Takes NoNode for A, so that it can fold a list.
  Node commonAncestor(Node A, Node B) const {
    if (A == NoNode)
      return B;
    A = ancestorAt(A, depth(B));
    B = ancestorAt(B, depth(A));
    while (A != B) {
      bool Apart = Links[A].Jump != Links[B].Jump;
      A = Apart ? Links[A].Jump : parent(A);
      B = Apart ? Links[B].Jump : parent(B);
    }
    return A;
  }

private:
  struct Link {
    Node Parent = NoNode;
    Node Jump = NoNode;
    unsigned Depth = 0;
  };

  Link &link(Node N) {
    if (N >= Links.size())
      Links.resize(N + 1);
    return Links[N];
  }

  std::vector<Link> Links;
};

} // namespace structurize

#endif
