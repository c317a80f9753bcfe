// A tree that grows by leaves and answers questions about ancestors in
// logarithmic time. Beside its parent, each node keeps one jump pointer to an
// ancestor, after Myers, "An applicative random-access stack" (1983).
//
// If the jump of a new node's parent and the jump after that span the same
// number of levels, the new node jumps over its parent and both of them.
// Otherwise it jumps to its parent. So every jump spans 2^k - 1 levels, and a
// search that takes a jump unless it overshoots needs logarithmically many
// steps. On a path, the jumps go:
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

/// A tree over indices of the type Key. It need not contain all of them.
template <typename Key> class TreeOf {
public:
  TreeOf() = default;
  /// An empty tree that may be asked about the first Size indices. Adding a
  /// larger index extends that range.
  explicit TreeOf(size_t Size) : Links(Size) {}

  void addRoot(Key N) { link(N) = {Key::none(), N, 0}; }

  /// Adds N as a leaf below Parent.
  void add(Key N, Key Parent) {
    assert(contains(Parent) && "parents come before their children");
    Key Far = Links[Parent].Jump;
    Key Farther = Links[Far].Jump;
    bool EqualSpans = depth(Parent) - depth(Far) == depth(Far) - depth(Farther);
    Link Leaf{Parent, EqualSpans ? Farther : Parent, depth(Parent) + 1};
    link(N) = Leaf;
  }

  bool contains(Key N) const { return !Links[N].Jump.isNone(); }
  /// Returns Key::none() for the root, and for an index that is not contained.
  Key parent(Key N) const { return Links[N].Parent; }
  /// The target of N's jump pointer: its parent, or the ancestor that is two
  /// jumps above its parent.
  Key jump(Key N) const { return Links[N].Jump; }
  unsigned depth(Key N) const { return Links[N].Depth; }

  /// The highest ancestor of N, or N itself, for which Holds is true. Holds
  /// must be true for N and, going up, stay false once it is false.
  template <typename Predicate> Key topmost(Key N, Predicate Holds) const {
    while (!parent(N).isNone() && Holds(parent(N)))
      N = Holds(Links[N].Jump) ? Links[N].Jump : parent(N);
    return N;
  }

  /// The ancestor of N at Depth, or N if it is not that deep.
  Key ancestorAt(Key N, unsigned Depth) const {
    return topmost(N, [&](Key Ancestor) { return depth(Ancestor) >= Depth; });
  }

  /// Whether Above is Below or one of its ancestors.
  bool encloses(Key Above, Key Below) const {
    return ancestorAt(Below, depth(Above)) == Above;
  }

  /// The deepest node that encloses both A and B. If A is none, that is B, so
  /// that a loop can fold a list of nodes into a variable that starts as none.
  Key commonAncestor(Key A, Key B) const {
    if (A.isNone())
      return B;
    A = ancestorAt(A, depth(B));
    B = ancestorAt(B, depth(A));
    // The length of a jump depends only on the depth, so A and B stay level.
    while (A != B) {
      bool JumpsDiffer = Links[A].Jump != Links[B].Jump;
      A = JumpsDiffer ? Links[A].Jump : parent(A);
      B = JumpsDiffer ? Links[B].Jump : parent(B);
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
