// The graph that uniformity is solved on. Each node diverges as far as any node
// that it depends on, so solving is a search, and takes linear time.

#ifndef STRUCTURIZE_ENGINE_UNIFORMITY_DEPENDENCES_H
#define STRUCTURIZE_ENGINE_UNIFORMITY_DEPENDENCES_H

#include "engine/graph/Tree.h"
#include "engine/uniformity/Divergence.h"

#include <algorithm>

namespace structurize {

/// Anything that lanes may disagree on: a value, a branch, or the iteration in
/// which they leave a loop.
using Quantity = Index<struct QuantityTag>;

class Dependences {
public:
  Quantity add(Divergence Least = Divergence::None) {
    return Levels.add(Least);
  }
  void raise(Quantity Raised, Divergence Least) {
    Levels[Raised] = std::max(Levels[Raised], Least);
  }
  void depend(Quantity User, Quantity On) {
    Arcs.push_back({Node(uint32_t(On)), Node(uint32_t(User))});
  }

  void solve();
  /// Final after solve().
  Divergence operator[](Quantity Solved) const { return Levels[Solved]; }

private:
  Table<Quantity, Divergence> Levels;
  std::vector<Arc> Arcs;
};

/// A tree with a quantity on the step from each node to its parent. A path up
/// the tree is covered by logarithmically many quantities, because each of the
/// tree's jump pointers has one for all the steps that it spans.
template <typename Key> class PathDependences {
public:
  explicit PathDependences(size_t Size = 0)
      : Shape(Size), Steps(Size), Jumps(Size) {
    if (Size != 0)
      Shape.addRoot(Key(0));
  }

  void add(Key Child, Key Parent, Quantity Step, Dependences &Into) {
    Shape.add(Child, Parent);
    Steps[Child] = Jumps[Child] = Step;
    if (Shape.jump(Child) == Parent)
      return;
    Jumps[Child] = Into.add();
    for (Quantity Part : {Step, Jumps[Parent], Jumps[Shape.jump(Parent)]})
      Into.depend(Jumps[Child], Part);
  }

  /// Covers the steps from Below up to its common ancestor with Other.
  template <typename Visitor>
  void forEachPart(Key Below, Key Other, Visitor Visit) const {
    unsigned Top = Shape.depth(Shape.commonAncestor(Below, Other));
    while (Shape.depth(Below) > Top) {
      bool Leaps = Shape.depth(Shape.jump(Below)) >= Top;
      Visit(Leaps ? Jumps[Below] : Steps[Below]);
      Below = Leaps ? Shape.jump(Below) : Shape.parent(Below);
    }
  }

  const TreeOf<Key> &shape() const { return Shape; }

private:
  TreeOf<Key> Shape;
  Table<Key, Quantity> Steps;
  Table<Key, Quantity> Jumps;
};

} // namespace structurize

#endif
