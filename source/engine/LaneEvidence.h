// What the steps that decide on lanes have to go by: how far the branches
// diverge, and which constructs the input declares.

#ifndef STRUCTURIZE_ENGINE_LANEEVIDENCE_H
#define STRUCTURIZE_ENGINE_LANEEVIDENCE_H

#include "engine/Problem.h"
#include "engine/uniformity/ControlDivergence.h"

namespace structurize::engine {

/// Solved, for the divergence that the blocks' facts give their branches.
ControlDivergence solveControl(const Problem &Input);

/// The constructs that the input declares, by their headers. Both tables have
/// NoNode for a block without one.
struct DeclaredNest {
  /// The nodes must be in reverse postorder.
  DeclaredNest(const Problem &Input, const Tree &Dominators);

  /// The outermost construct that names a block as its merge.
  Table<Node, Node> Ends;
  /// The innermost construct around a block. A header is not inside its own.
  Table<Node, Node> Around;
};

} // namespace structurize::engine

#endif
