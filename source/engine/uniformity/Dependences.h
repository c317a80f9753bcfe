// The graph on which uniformity is solved. A node is at least as divergent as
// each node that it depends on, and there is no other rule. So solving is a
// graph search, and takes linear time.

#ifndef STRUCTURIZE_ENGINE_UNIFORMITY_DEPENDENCES_H
#define STRUCTURIZE_ENGINE_UNIFORMITY_DEPENDENCES_H

#include "engine/graph/Tree.h"
#include "engine/uniformity/Divergence.h"

#include <algorithm>

namespace structurize {

/// Anything that lanes may disagree on: a value, a branch, or the iteration in
/// which they leave a loop.
using Quantity = Index<struct QuantityTag>;

/// A set of quantities, and of the dependences between them.
class Dependences {
public:
  /// Adds a quantity that is at least as divergent as Minimum.
  Quantity add(Divergence Minimum = Divergence::None) {
    return Levels.add(Minimum);
  }
  void raise(Quantity Q, Divergence Minimum) {
    Levels[Q] = std::max(Levels[Q], Minimum);
  }
  /// Makes User at least as divergent as Source, once solve() has run.
  void depend(Quantity User, Quantity Source) {
    Arcs.push_back({Node(uint32_t(Source)), Node(uint32_t(User))});
  }

  /// Gives each quantity the lowest level that satisfies all dependences.
  void solve();
  /// Before solve(), this is only the minimum that Q was given.
  Divergence operator[](Quantity Q) const { return Levels[Q]; }

private:
  Table<Quantity, Divergence> Levels;
  std::vector<Arc> Arcs;
};

/// A tree with a quantity on each step, that is, on the edge from a node to its
/// parent. It lets a user depend on all steps of a path with logarithmically
/// many dependences: each jump pointer of the tree (see Tree.h) gets a quantity
/// that depends on all the steps that it spans. On a path down from node 0 to
/// node 4, the four steps are covered by the step of 4 and the jump of 3.
template <typename Key> class PathDependences {
public:
  /// The keys are those below Size, and the root is key 0.
  explicit PathDependences(size_t Size = 0)
      : Shape(Size), Steps(Size), Jumps(Size) {
    if (Size != 0)
      Shape.addRoot(Key(0));
  }

  /// Adds a leaf. The quantity for its jump, if it needs one, goes into Solver.
  void add(Key Child, Key Parent, Quantity Step, Dependences &Solver) {
    Shape.add(Child, Parent);
    Steps[Child] = Jumps[Child] = Step;
    if (Shape.jump(Child) == Parent)
      return;
    Jumps[Child] = Solver.add();
    for (Quantity Part : {Step, Jumps[Parent], Jumps[Shape.jump(Parent)]})
      Solver.depend(Jumps[Child], Part);
  }

  /// Visits quantities that together cover exactly the steps from Below up to
  /// its common ancestor with Other.
  template <typename Visitor>
  void forEachPart(Key Below, Key Other, Visitor Visit) const {
    unsigned TopDepth = Shape.depth(Shape.commonAncestor(Below, Other));
    while (Shape.depth(Below) > TopDepth) {
      bool TakesJump = Shape.depth(Shape.jump(Below)) >= TopDepth;
      Visit(TakesJump ? Jumps[Below] : Steps[Below]);
      Below = TakesJump ? Shape.jump(Below) : Shape.parent(Below);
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
