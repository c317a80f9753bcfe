// Moves a claim up the dominator tree, past all anchors where neither of its
// sides can change. Splitting it at each of them instead would cost as much as
// the value's live range is long, and quadratic time in all.
//
//      A --> B --> C --> D --> E      If B defines x and C defines y, a claim
//                                     that x = y moves from the start of E to
//                                     the start of D.
//
// Take the graph whose nodes are the anchors and whose arcs are the routes. The
// reach of a block is the greatest depth, in that graph's dominator tree, at
// which a route through the block ends. Let D dominate E. From the last time
// that an execution starts D until it starts E, it takes only routes that end
// deeper than D. So it runs no block whose reach is at most the depth of D, and
// a value that such a block defines is the same at both points.

#ifndef STRUCTURIZE_SPIRV_PROVE_CLAIMHOISTER_H
#define STRUCTURIZE_SPIRV_PROVE_CLAIMHOISTER_H

#include "engine/graph/Tree.h"
#include "spirv/prove/Routes.h"

namespace structurize {

class ClaimHoister {
public:
  /// Fails only with an internal error, if the dominator tree is wrong.
  static Expected<ClaimHoister> create(const Pairing &Pair,
                                       const std::deque<Route> &Routes,
                                       const GuardRowIndex &Guards);

  /// Returns a dominator of Anchor, possibly Anchor itself, at whose start the
  /// claim is equivalent to the claim at the start of Anchor.
  Node earliest(const Claim &C, Node Anchor) const;

private:
  ClaimHoister(const Pairing &Pair, Tree Dominators);

  void addRoute(const Route &R);
  void addLeaps(const GuardRowIndex &Guards);

  const Pairing &Pair;
  /// The dominator tree of the anchors, under a root for the function's start.
  Tree Dominators;
  /// The reach of each block of the two functions.
  std::vector<unsigned> OldReach;
  std::vector<unsigned> NewReach;
  /// For each cell, the greatest reach of a block that stores to it.
  DenseMap<Id, unsigned> CellReach;
};

} // namespace structurize

#endif
