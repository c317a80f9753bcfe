#ifndef STRUCTURIZE_PLAN_PLACEMENT_H
#define STRUCTURIZE_PLAN_PLACEMENT_H

#include "graph/NaturalLoops.h"
#include "plan/Problem.h"

namespace structurize {

/// A loop construct: a natural loop with the break paths that stand inside it,
/// or a loop of the input that never repeats.
struct PlacedLoop {
  Node Header = NoNode;
  Node MainExit = NoNode;
  /// The block that starts the continue construct; NoNode for an empty one.
  Node Continue = NoNode;
  /// NoLoop for a loop that never repeats.
  LoopIndex Natural = NoLoop;
  bool KeepsHint = false;
};

/// Which loop construct each block stands in. Each loop is entered at its
/// header only, and holds its whole natural loop.
struct Placement {
  /// Loop 0 is the function. Parents come before their children.
  std::vector<PlacedLoop> Loops;
  Tree Nest;
  std::vector<LoopIndex> LoopOf;
  BitVector InContinue;
  /// Convergent blocks that could be read as before a break or after the loop.
  std::vector<Node> Ambiguous;

  bool isHeader(Node Block) const {
    return Loops[LoopOf[Block]].Header == Block;
  }
};

/// The loops whose headers are in KeptShort get at most one block as their
/// continue construct.
Placement placeBlocks(const Problem &Input, const Policy &Rules,
                      const DenseSet<Node> &KeptShort = {});

} // namespace structurize

#endif
