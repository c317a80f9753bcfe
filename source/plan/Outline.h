#ifndef STRUCTURIZE_PLAN_OUTLINE_H
#define STRUCTURIZE_PLAN_OUTLINE_H

#include "plan/ScopeTree.h"

namespace structurize {

/// An index into an outline.
using Position = Node;

/// A scope at its place in the output. Its links to other scopes are positions.
struct Item : Scope {
  /// Where its arms, cases and continue construct end, and where its follows
  /// do.
  Position ConstructEnd = 0;
  Position End = 0;
  Position LastPredecessor = 0;
};

/// The scope tree in preorder. Every jump goes to a later position, and each
/// subtree is a range that is entered at its start only.
std::vector<Item> layOut(ScopeTree Scopes);

} // namespace structurize

#endif
