// A tree that grows by leaves and answers questions about ancestors in
// logarithmic time. Each node keeps one skew-binary jump pointer, after Myers,
// "An applicative random-access stack" (1983). On a path, the jumps go:
//
//      .--------------.
//      v              |
//      0 <- 1 <- 2 <- 3 <- 4 <- 5 <- 6      3 jumps to 0, and 6 to 3.
//                     ^              |      The others jump to their parents.
//                     '--------------'

#ifndef STRUCTURIZE_ENGINE_GRAPH_TREE_H
#define STRUCTURIZE_ENGINE_GRAPH_TREE_H

#include "engine/graph/Digraph.h"

namespace structurize {

template <typename Key> class TreeOf {
public:
  TreeOf() = default;
  explicit TreeOf(size_t Size) : Links(Size) {}

  void addRoot(Key N) { link(N) = {Key::none(), N, 0}; }

  void add(Key N, Key Parent) {
    assert(contains(Parent) && "parents come before their children");
    Key Far = Links[Parent].Jump;
    Key Farther = Links[Far].Jump;
    bool EqualSpans = depth(Parent) - depth(Far) == depth(Far) - depth(Farther);
    Link Added{Parent, EqualSpans ? Farther : Parent, depth(Parent) + 1};
    link(N) = Added;
  }

  bool contains(Key N) const { return !Links[N].Jump.isNone(); }
  Key parent(Key N) const { return Links[N].Parent; }
  /// The parent, or the ancestor that is two of the parent's jumps away.
  Key jump(Key N) const { return Links[N].Jump; }
  unsigned depth(Key N) const { return Links[N].Depth; }

  /// The highest ancestor of N, or N, for which Holds is true. It must be true
  /// for N and, going up, stay false once it is false.
  template <typename Predicate> Key topmost(Key N, Predicate Holds) const {
    while (!parent(N).isNone() && Holds(parent(N)))
      N = Holds(Links[N].Jump) ? Links[N].Jump : parent(N);
    return N;
  }

  /// The ancestor of N at Depth, or N if it is not that deep.
  Key ancestorAt(Key N, unsigned Depth) const {
    return topmost(N, [&](Key Up) { return depth(Up) >= Depth; });
  }

  /// Whether Above is Below or one of its ancestors.
  bool encloses(Key Above, Key Below) const {
    return ancestorAt(Below, depth(Above)) == Above;
  }

  /// Takes none for A, so that it can fold a list.
  Key commonAncestor(Key A, Key B) const {
    if (A.isNone())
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
    Key Parent = Key::none();
    Key Jump = Key::none();
    unsigned Depth = 0;
  };

  Link &link(Key N) {
    if (N >= Links.size())
      Links.resize(N + 1);
    return Links[N];
  }

  Table<Key, Link> Links;
};

using Tree = TreeOf<Node>;

} // namespace structurize

#endif
