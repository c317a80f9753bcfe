// The evidence that the steps which decide on lanes go by: how far the branches
// diverge, and which constructs the input declares.

#ifndef STRUCTURIZE_ENGINE_LANEEVIDENCE_H
#define STRUCTURIZE_ENGINE_LANEEVIDENCE_H

#include "engine/Problem.h"
#include "engine/uniformity/ControlDivergence.h"

namespace structurize::engine {

/// Returns where lanes can part in the graph, given BlockFacts::Branch of each
/// block. The result is solved, and ready to be asked.
ControlDivergence solveControl(const Problem &Input);

/// How the constructs that the input declares nest. A construct is named by its
/// header, and both tables have NoNode where there is none.
struct DeclaredNest {
  /// The nodes must be numbered in reverse postorder.
  DeclaredNest(const Problem &Input, const Tree &Dominators);

  /// For each block, the outermost construct that names it as its merge block.
  Table<Node, Node> HeaderOfMerge;
  /// For each block, the innermost construct around it. A header does not count
  /// as inside the construct that it heads.
  Table<Node, Node> EnclosingHeader;
};

} // namespace structurize::engine

#endif
