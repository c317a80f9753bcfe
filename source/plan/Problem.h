// What the planner knows of a function. Nothing in this folder knows a dialect.

#ifndef STRUCTURIZE_PLAN_PROBLEM_H
#define STRUCTURIZE_PLAN_PROBLEM_H

#include "graph/Digraph.h"

namespace structurize {

/// A merge instruction of the input. It is honoured only if it proves valid.
struct MergeHint {
  enum class Kind : uint8_t { None, Selection, Loop };

  Kind Is = Kind::None;
  /// NoNode stands for a block that nothing reaches.
  Node Merge = NoNode;
  Node Continue = NoNode;
};

struct BlockFacts {
  bool IsSwitch = false;
  /// Holds an operation that sees which lanes run it together.
  bool IsConvergent = false;
  bool HasCall = false;
  /// Has a selection control, which needs a selection to stand on.
  bool HasControl = false;
  /// Ends in a two-way branch that selects can stand for.
  bool MaySelect = false;
  uint32_t Size = 0;
  MergeHint Hint;
};

struct Problem {
  /// Reducible, numbered in reverse postorder, without repeated arcs. Nothing
  /// branches to node 0.
  Digraph Graph;
  std::vector<BlockFacts> Blocks;
};

struct Policy {
  bool BreakPathsInside = true;
  /// Avoids shapes that are legal but disliked downstream.
  bool Portable = false;
  unsigned MaxDepth = 0;
  /// Gives up nesting wherever MaxDepth might be passed. The graph's loops must
  /// then nest at most maxLoopDepth() deep.
  bool KeepsFlat = false;

  /// Flat code takes two levels for each loop and two for a guarded branch.
  unsigned maxLoopDepth() const {
    return MaxDepth < 2 ? 0 : (MaxDepth - 2) / 2;
  }
};

} // namespace structurize

#endif
