// The order of the output: the scope tree in preorder.

#ifndef STRUCTURIZE_ENGINE_OUTLINE_H
#define STRUCTURIZE_ENGINE_OUTLINE_H

#include "engine/ScopeTree.h"

namespace structurize::engine {

using Position = Index<struct PositionTag>;
constexpr Position Nowhere = Position::none();

/// A scope at its place in the output.
struct Item : ScopeFacts {
  /// As in Scope.
  Position Loop = Nowhere;
  Position FallsInto = Nowhere;
  Position NearestEscape = Nowhere;
  std::vector<Position> Successors;
  /// For a loop, its continue construct or else its latch.
  Position Continue = Nowhere;
  /// The ends of the wrappers that start here, in ascending order. Each is a
  /// loop, unless the item there is WrappedBy a switch.
  std::vector<Position> Wrapped;
  /// Where its arms, cases and continue construct end, and where its follows
  /// do.
  Position ConstructEnd;
  Position End;
  Position LastPredecessor;
  /// A selection that starts here ends there at the latest.
  Position RowBreak = Nowhere;
};

/// Every jump goes to a later position, and each subtree is a range that is
/// entered at its start only.
using Outline = Table<Position, Item>;

Outline layOut(ScopeTree Scopes);

} // namespace structurize::engine

#endif
