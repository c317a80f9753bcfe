// What the engine is told of a function: its graph, and a few facts about each
// block.

#ifndef STRUCTURIZE_ENGINE_PROBLEM_H
#define STRUCTURIZE_ENGINE_PROBLEM_H

#include "engine/graph/Digraph.h"
#include "engine/uniformity/Divergence.h"

#include <algorithm>
#include <functional>
#include <optional>

namespace structurize::engine {

/// A merge instruction of the input. It is kept only if it proves valid. If
/// branches leave a loop past its merge block, that still says what it holds.
struct MergeHint {
  enum class Kind : uint8_t { None, Selection, Loop };

  Kind Is = Kind::None;
  /// False if it says nothing of where lanes meet. Its construct is then chosen
  /// freely, and still stands for it.
  bool NamesBlocks = true;
  /// Says how to compile a selection, so the branch needs one of its own.
  bool HasControl = false;
  /// NoNode stands for a block that nothing reaches, or for a loop's merge
  /// block beyond all that the header dominates.
  Node Merge = NoNode;
  Node Continue = NoNode;

  /// Whether it names the blocks of this kind of construct.
  bool declares(Kind Wanted) const { return Is == Wanted && NamesBlocks; }
};

/// Whether a branch leaves its loop for the lanes whose turn a subgroup
/// operation says it is, and where those lanes seem to do their work.
enum class Waterfall : uint8_t { No, BeforeWork, AfterWork };

/// What the operations of a block have to do with other lanes.
struct LaneFacts {
  /// Its results tell which lanes of the subgroup run it, as a ballot's do.
  bool SeesOthers = false;
  /// It is defined only if this group runs it together, as a barrier is.
  LaneGroup NeedsOthers = LaneGroup::None;
  /// That is so each time the block runs, for the whole workgroup. SeesOthers
  /// is then about the operations before the barrier.
  bool GathersAll = false;
  /// It is defined only if the lanes that run it together agree on a value, as
  /// for a descriptor index, and that value is not known to be uniform.
  bool NeedsUniformValue = false;
  /// That value may change from one iteration of a cycle to the next.
  bool ValueIterates = false;
  /// It is uniform only while the block stands inside the loops from this
  /// dominator on.
  Node UniformSince = NoNode;
  /// The same, where that is so unlikely that any convergent operation counts
  /// for more.
  Node PerhapsUniformSince = NoNode;

  bool isConvergent() const {
    return SeesOthers || NeedsOthers != LaneGroup::None;
  }
  /// Whether it matters at all which lanes run the block together.
  bool isSensitive() const { return isConvergent() || NeedsUniformValue; }
};

/// Of a loop whose graph does not say which lanes are in one iteration. The
/// engine notes this at the header.
struct OpenIterations {
  /// Which lanes the readings could put into different iterations.
  Divergence Among = Divergence::None;
  /// Otherwise it could be two loops with one header.
  bool IsIrreducible = false;
  /// Whether it was cut so that the blocks which need the others get them.
  bool ServesNeeds = false;
};

struct BlockFacts {
  /// Taken for granted of a block with more than two successors.
  bool IsSwitch = false;
  LaneFacts Lanes;
  /// Of the way that its terminator goes.
  Divergence Branch = Divergence::BetweenLanes;
  OpenIterations Iterations;
  /// It follows its predecessor's construct and is never an arm of it, because
  /// lanes may stay apart on the one edge that leads here.
  bool IsMeeting = false;
  /// Nothing that is defined gets to its end.
  bool IsDeadEnd = false;
  /// It has no code but its terminator.
  bool IsEmpty = false;
  bool HasCall = false;
  /// It uses an access chain from another block, or makes one for another.
  bool SharesAccessChain = false;
  Waterfall EndsWaterfall = Waterfall::No;
  /// Whether a select can choose each value that its phis take.
  bool HasSelectablePhis = true;
  /// Whether its phis may be undefined while a lane is bound for another block.
  /// Where they may not, even the operand of one edge alone needs a select.
  bool HasUndefinablePhis = true;
  /// How many instructions it has. The larger way out of a loop is the likelier
  /// to be the code after it.
  uint32_t Size = 1;
  /// Its branch may become a jump, with selects on the way that it would go.
  /// For a switch that takes a comparison for each case.
  bool MayFold = false;
  /// How many instructions it takes to choose between those operands of its two
  /// edges that share a phi. Nothing if no select can.
  std::optional<uint32_t> SelectSize = 0;
  MergeHint Hint;
  /// The odds of a two-way branch's edges. Both zero if they are not known.
  std::pair<uint32_t, uint32_t> Weights;
};

using Dominates = std::function<bool(Node Above, Node Below)>;

/// Any graph with a node will do: it may be irreducible, repeat an arc, have
/// unreachable nodes, and branch to node 0, where control starts.
struct Problem {
  Digraph Graph;
  Table<Node, BlockFacts> Blocks;
  /// Optional, and asked only for a dispatch loop: how much each block would
  /// grow by the loads and stores that carry values, if dominance were as
  /// given.
  std::function<Table<Node, uint32_t>(const Dominates &)> GrowthUnder;

  bool hasSensitiveBlock() const {
    return std::any_of(
        Blocks.begin(), Blocks.end(),
        [](const BlockFacts &Facts) { return Facts.Lanes.isSensitive(); });
  }
};

} // namespace structurize::engine

#endif
