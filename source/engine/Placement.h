// Decides which loop each block stands in, and what the continue constructs
// hold.

#ifndef STRUCTURIZE_ENGINE_PLACEMENT_H
#define STRUCTURIZE_ENGINE_PLACEMENT_H

#include "engine/Choices.h"
#include "engine/Plan.h"
#include "engine/Policy.h"
#include "engine/Problem.h"
#include "engine/graph/Cycles.h"

namespace structurize::engine {

/// How a plan keeps to Policy::MaxDepth.
enum class NestingMode : uint8_t {
  /// It nests as the graph suggests, and is refused if that is too deep.
  Nested,
  /// It gives up nesting wherever the limit might be passed. The graph's loops
  /// must nest at most Policy::maxFlatLoopDepth() deep.
  Flat,
};

using LoopIndex = Index<struct LoopIndexTag>;
/// Stands for the whole function.
constexpr LoopIndex RootLoop(0);

/// A loop construct: a natural loop with the break paths that stand inside it,
/// or a loop that the input declared and that never repeats.
struct PlacedLoop {
  Node Header = NoNode;
  /// The block where the code after the loop starts, or NoNode. See
  /// MainExits.h.
  Node MainExit = NoNode;
  /// The block that starts the continue construct, or NoNode if that is empty.
  Node Continue = NoNode;
  /// Its cycle, or NoCycle if it never repeats.
  CycleIndex Natural = NoCycle;
  /// Whether its hint decides which blocks it holds.
  bool FollowsHint = false;
  /// Whether that hint is valid too, so that the loop keeps its merge block.
  bool KeepsHint = false;
};

/// Which loop construct each block stands in. Each loop is entered at its
/// header only, and holds its whole natural loop.
struct Placement {
  /// Parents come before their children.
  Table<LoopIndex, PlacedLoop> Loops;
  TreeOf<LoopIndex> Nest;
  /// The innermost loop that each block stands in. A header stands in its own.
  Table<Node, LoopIndex> LoopOf;
  /// The blocks that stand in a continue construct.
  NodeSet InContinue;
  /// The blocks whose place is a guess that lanes could notice.
  std::vector<Doubt> Doubts;

  bool isHeader(Node Block) const {
    return Loops[LoopOf[Block]].Header == Block;
  }
};

/// Input must be reducible and numbered as by WorkingGraph::ordered(). The
/// loops whose headers are in ShortContinues get at most one block as their
/// continue construct.
Placement placeBlocks(const Problem &Input, const Policy &Rules,
                      NestingMode Mode, const NodeSet &ShortContinues,
                      ChoicePicker Pick);

} // namespace structurize::engine

#endif
