// Decides which loop each block stands in, and what the continue constructs
// hold.

#ifndef STRUCTURIZE_ENGINE_PLACEMENT_H
#define STRUCTURIZE_ENGINE_PLACEMENT_H

#include "engine/Choices.h"
#include "engine/Plan.h"
#include "engine/Policy.h"
#include "engine/Problem.h"
#include "engine/graph/NaturalLoops.h"

namespace structurize::engine {

enum class Layout : uint8_t {
  Nested,
  /// Gives up nesting wherever Policy::MaxDepth might be passed. The graph's
  /// loops must nest at most Policy::maxFlatLoopDepth() deep.
  Flat,
};

using LoopIndex = Index<struct LoopIndexTag>;
/// Stands for the whole function.
constexpr LoopIndex RootLoop(0);

/// A loop construct: a natural loop with the break paths that stand inside it,
/// or a loop of the input that never repeats.
struct PlacedLoop {
  Node Header = NoNode;
  Node MainExit = NoNode;
  /// The block that starts the continue construct; NoNode for an empty one.
  Node Continue = NoNode;
  /// NoLoop for a loop that never repeats.
  NaturalLoop Natural = NoLoop;
  /// Whether its hint says what it holds, and whether that hint is valid too.
  bool FollowsHint = false;
  bool KeepsHint = false;
};

/// Which loop construct each block stands in. Each loop is entered at its
/// header only, and holds its whole natural loop.
struct Placement {
  /// Parents come before their children.
  Table<LoopIndex, PlacedLoop> Loops;
  TreeOf<LoopIndex> Nest;
  Table<Node, LoopIndex> LoopOf;
  NodeSet InContinue;
  std::vector<Warning> Warnings;

  bool isHeader(Node Block) const {
    return Loops[LoopOf[Block]].Header == Block;
  }
};

/// The loops whose headers are in KeptShort get at most one block as their
/// continue construct.
Placement placeBlocks(const Problem &Input, const Policy &Rules, Layout Laid,
                      const NodeSet &KeptShort, Picker Pick);

} // namespace structurize::engine

#endif
