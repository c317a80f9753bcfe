// Moves a claim past the anchors where neither of its sides changes. Without
// this, each value would cost as much as its live range is long.

#ifndef STRUCTURIZE_PROVE_SHORTCUTS_H
#define STRUCTURIZE_PROVE_SHORTCUTS_H

#include "engine/graph/Tree.h"
#include "prove/Routes.h"

namespace structurize {

class Shortcuts {
public:
  static Expected<Shortcuts> find(const Pairing &Both,
                                  const std::deque<Route> &Routes,
                                  const GuardRows &Guards);

  /// A dominator of Anchor, or Anchor, such that the claim holds at the start
  /// of the one if and only if it holds at the start of the other.
  Node earliest(const Claim &C, Node Anchor) const;

private:
  Shortcuts(const Pairing &Both, Tree Dominators);

  void note(const Route &R);
  void noteLeaps(const GuardRows &Guards);

  const Pairing &Both;
  /// Of the graph whose nodes are the anchors, and whose arcs are the routes.
  Tree Dominators;
  /// By block, the greatest depth at which a route through it ends.
  std::vector<unsigned> OldReach;
  std::vector<unsigned> NewReach;
  /// By cell, the greatest reach of a block that stores to it.
  DenseMap<Id, unsigned> CellReach;
};

} // namespace structurize

#endif
