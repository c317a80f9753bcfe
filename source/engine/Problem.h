// The engine's input: a function's control-flow graph, and a few facts about
// each block. The engine sees no instructions, so these facts are all that it
// knows of them. Engine.h defines the terms.
//
// The defaults describe a block of ordinary code, whose branch may diverge and
// has to stay a branch. A client sets only the facts that it has.

#ifndef STRUCTURIZE_ENGINE_PROBLEM_H
#define STRUCTURIZE_ENGINE_PROBLEM_H

#include "engine/graph/Digraph.h"
#include "engine/uniformity/Divergence.h"

#include <algorithm>
#include <optional>

namespace structurize::engine {

/// The merge instruction of an input block, if it has one. A hint may be wrong:
/// the engine keeps it only if it fits the graph. A loop merge that some branch
/// bypasses is not kept, but still says which blocks the loop holds.
struct MergeHint {
  enum class Kind : uint8_t { None, Selection, Loop };

  Kind Type = Kind::None;
  /// If false, Merge and Continue are ignored. The engine then chooses the
  /// construct freely, and only reports in PlannedBlock::HintOf which one it
  /// made for this block.
  bool NamesBlocks = true;
  /// Whether it has a selection control such as Flatten. The branch then gets
  /// a selection to carry the control, even where a bare break would do.
  bool HasControl = false;
  /// The blocks that it names. NoNode stands for a block that nothing reaches,
  /// or for a loop's merge block that lies beyond all the header dominates.
  Node Merge = NoNode;
  Node Continue = NoNode;

  /// Returns whether it is a hint of the expected kind that names its blocks.
  bool declares(Kind Expected) const { return Type == Expected && NamesBlocks; }
};

/// In a waterfall loop, a subgroup operation picks some lanes in each
/// iteration, and those do their work and leave. This says whether a branch is
/// such an exit, and where the work seems to be done.
enum class Waterfall : uint8_t {
  No,
  /// The lanes leave the cycle first, and the code after the exit is the work.
  BeforeWork,
  /// The work is in the cycle, and the code after the exit is after the loop.
  AfterWork,
};

/// How the operations of a block depend on which lanes run it together. There
/// are three kinds: one sees the other lanes, one needs the other lanes, and
/// one needs a uniform value. The first two are convergent, and a block with
/// any of the three is sensitive.
struct LaneFacts {
  /// Whether a result tells which lanes of the subgroup ran the block, as that
  /// of a ballot does. Any grouping is defined, so only evidence can say which
  /// one was meant.
  bool SeesOthers = false;
  /// The group whose lanes must all run the block together for it to be
  /// defined, as for a barrier or a derivative.
  LaneGroup NeedsOthers = LaneGroup::None;
  /// Whether the whole workgroup waits at a barrier each time the block runs.
  /// SeesOthers then covers only the operations before that barrier.
  bool HasWorkgroupBarrier = false;
  /// Whether the block is defined only if the lanes that run it together agree
  /// on a value, such as a descriptor index, that is not known to be uniform.
  bool NeedsUniformValue = false;
  /// Whether that value may change from one iteration of a cycle to the next.
  bool ValueVariesByIteration = false;
  /// The header of the first loop in which lanes agree on that value only
  /// iteration by iteration, or NoNode. It dominates the block, which has to
  /// stand inside that loop and the later ones that dominate it.
  Node UniformSince = NoNode;
  /// The same, for a value that is most likely uniform anyway. The block stays
  /// in those loops only if no convergent operation has to stay with it.
  Node PerhapsUniformSince = NoNode;

  bool isConvergent() const {
    return SeesOthers || NeedsOthers != LaneGroup::None;
  }
  /// Returns whether it matters at all which lanes run the block together.
  bool isSensitive() const { return isConvergent() || NeedsUniformValue; }
};

/// Describes a loop whose graph does not say which lanes are in the same
/// iteration, so that it has several readings. Iterations.cpp has examples.
struct IterationAmbiguity {
  /// Which lanes those readings could put into different iterations. None means
  /// that the loop is not ambiguous.
  Divergence Level = Divergence::None;
  /// Whether the cause is a cycle with several entries. Otherwise the loop
  /// could be two loops with one header.
  bool IsIrreducible = false;
  /// Whether the loop, as it is planned, brings together the lanes of every
  /// block in it that needs the others.
  bool NeedsAreMet = false;
};

/// All that the engine knows of one block.
struct BlockFacts {
  /// Whether its terminator is a switch. The engine assumes so for a block with
  /// more than two distinct successors.
  bool IsSwitch = false;
  LaneFacts Lanes;
  /// Which lanes may go different ways at its terminator.
  Divergence Branch = Divergence::BetweenLanes;
  /// The engine sets this on loop headers, in its private copy. A client leaves
  /// it alone.
  IterationAmbiguity Ambiguity;
  /// Whether the block has to come after its predecessor's construct, and never
  /// as an arm of it. Lanes that come to a switch's default with different
  /// selectors need not meet there, though they take one edge; at a merge block
  /// they must.
  bool IsReconvergencePoint = false;
  /// Whether no defined execution gets to its end, as with OpUnreachable. An
  /// edge to it is no evidence of where a loop ends.
  bool IsDeadEnd = false;
  /// Whether it is the function's only exit, which every block reaches. It then
  /// comes after all constructs, whatever their hints say.
  bool IsUnifiedExit = false;
  /// Whether it has no code but its terminator.
  bool IsEmpty = false;
  /// Whether it has a call, which may or may not reach the operations that
  /// Lanes describes.
  bool HasCall = false;
  /// Whether it uses an access chain from another block, or makes one for
  /// another. See Policy::AllowsAccessChainInContinue.
  bool SharesAccessChain = false;
  /// Whether its branch is the exit of a waterfall loop.
  Waterfall EndsWaterfall = Waterfall::No;
  /// Whether a select can choose each value that its phis take.
  bool HasSelectablePhis = true;
  /// Whether its phi operands may be undefined while a lane is bound for
  /// another block. If they may not, even an operand that only one edge passes
  /// would need a select, so no branch to it is folded into a multiplexer.
  bool HasUndefinablePhis = true;
  /// How many instructions it has. The larger way out of a loop is the likelier
  /// to be the code after the loop.
  uint32_t Size = 1;
  /// Whether its branch may be replaced by a jump, with selects that note which
  /// way it would have gone. For a switch that takes a comparison for each
  /// case.
  bool MayFold = false;
  /// Whether selects can also choose between the phi operands of its two edges,
  /// if both are led to one multiplexer.
  bool HasSelectableOperands = true;
  MergeHint Hint;
  /// The branch weights of a two-way branch, or two zeros if it has none.
  std::pair<uint32_t, uint32_t> Weights;
};

/// A function to be structured.
struct Problem {
  /// Control starts at node 0. Any graph with at least one node will do: it may
  /// be irreducible, repeat an arc, have unreachable nodes, or branch to node
  /// 0. A node without successors leaves the function.
  Digraph Graph;
  /// One entry for each node of Graph.
  Table<Node, BlockFacts> Blocks;

  bool hasSensitiveBlock() const {
    return std::any_of(
        Blocks.begin(), Blocks.end(),
        [](const BlockFacts &Facts) { return Facts.Lanes.isSensitive(); });
  }
};

} // namespace structurize::engine

#endif
