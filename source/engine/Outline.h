// The outline is the scope tree in preorder, which is the order of the output.
// Each subtree becomes a range of positions, so that the later steps can tell
// whether a jump leaves a construct by comparing two numbers:
//
//      position   0   1   2   3
//      scope      A   B   C   J     B and C are arms of A, and J is its follow.
//                 [-----------)     A's construct ends at 3,
//                 [---------------) and its subtree at 4.

#ifndef STRUCTURIZE_ENGINE_OUTLINE_H
#define STRUCTURIZE_ENGINE_OUTLINE_H

#include "engine/ScopeTree.h"

namespace structurize::engine {

using Position = Index<struct PositionTag>;
constexpr Position NoPosition = Position::none();

/// A scope at its position. All ends are exclusive.
struct OutlineScope : ScopeFacts {
  // These four are the links of Scope, as positions.
  Position Loop = NoPosition;
  Position FallsInto = NoPosition;
  Position NearestEscape = NoPosition;
  std::vector<Position> Successors;
  /// For a loop, the start of its continue construct, or else its latch.
  Position Continue = NoPosition;
  /// The ends of the wrappers that start here, in ascending order. A wrapper is
  /// a loop, unless the scope at its end is WrappedBy a switch.
  std::vector<Position> WrapperEnds;
  /// The end of its children other than follows.
  Position ConstructEnd;
  /// The end of its whole subtree.
  Position End;
  /// The last position that jumps here.
  Position LastPredecessor;
  /// A selection that starts here ends there at the latest. See GuardRows.h.
  Position RowBreak = NoPosition;
};

/// Every jump goes to a later position, and each subtree is a range that is
/// entered at its start only.
using Outline = Table<Position, OutlineScope>;

/// The tree must have been through chooseFreeJumps, which sorts the children
/// and sums up the sizes.
Outline layOut(ScopeTree Nested);

} // namespace structurize::engine

#endif
