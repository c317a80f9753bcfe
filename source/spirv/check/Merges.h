// What a function's merge instructions say about where lanes reconverge, even
// if they break SPIR-V's rules. Lifting follows this analysis, and the lane
// check in spirv/prove holds the result to it, so the two agree on what the
// input means. docs/reconvergence.md lists the errors that are tolerated.

#ifndef STRUCTURIZE_SPIRV_CHECK_MERGES_H
#define STRUCTURIZE_SPIRV_CHECK_MERGES_H

#include "engine/graph/Cycles.h"
#include "spirv/meaning/LoopControls.h"

namespace structurize {

using MergeIndex = Index<struct MergeIndexTag>;
/// Stands for no merge. In the tree of loops it is the root: the whole
/// function.
constexpr MergeIndex NoMerge(0);

/// One merge instruction, as we interpret it.
struct DeclaredMerge {
  /// How well it fits the graph, from best to worst.
  enum class Fit : uint8_t {
    /// It is taken as it is written.
    Exact,
    /// It breaks a rule, but still says where lanes reconverge.
    Salvaged,
    /// It does not say where lanes reconverge. Only its controls are of use.
    Lost,
  };

  /// A merge instruction, or an OpLoopControlINTEL.
  const Instruction *Source = nullptr;
  bool IsLoop = false;
  Fit Fits = Fit::Exact;
  /// The block that it belongs in, which need not be the one that it stands in.
  Node Header = NoNode;
  /// The merge block and the continue target, which may be unreachable. Either
  /// is NoNode if the instruction names no block of this function. Merge is
  /// also NoNode if the header does not dominate that block.
  Node Merge = NoNode;
  Node Continue = NoNode;
  /// The blocks in the loop that branch back to its header.
  SmallVector<Node, 1> Latches;
  /// Whether a cycle around this loop is entered at the same header.
  bool SharesHeader = false;
  /// Whether it was written only to pass on its controls, so that it is no loss
  /// that it names no merge block.
  bool HasOnlyControls = false;
  ControlOperands Controls;

  bool isLost() const { return Fits == Fit::Lost; }
};

/// F must be well-formed and have a body. The analysis never fails: a merge
/// that makes no sense is marked as Lost.
class MergeAnalysis {
public:
  MergeAnalysis(const Module &M, const Function &F);

  /// The merges of the reachable blocks, after an empty entry for NoMerge. They
  /// are sorted as their headers are in order(), and outermost first where they
  /// share a header.
  const Table<MergeIndex, DeclaredMerge> &all() const { return Merges; }
  const DeclaredMerge &operator[](MergeIndex I) const { return Merges[I]; }

  /// The reachable blocks in reverse postorder.
  ArrayRef<Node> order() const { return Order; }
  const Tree &dominators() const { return Dominators; }
  const CycleForest &cycles() const { return Cycles; }

  /// The tree of the declared loops that have a reachable back edge, and the
  /// innermost of them that holds a block.
  const TreeOf<MergeIndex> &loops() const { return Loops; }
  MergeIndex loopOf(Node Block) const { return LoopOf[Block]; }
  /// The declared loop of which this is a back edge, or NoMerge.
  MergeIndex loopOfBackEdge(Node From, Node To) const;

  /// The outermost construct whose lanes reconverge at Block, because that is
  /// its merge block or its continue target. NoMerge if there is none.
  MergeIndex reconvergingAt(Node Block) const { return ReconvergingAt[Block]; }

private:
  bool isReachable(Node Block) const {
    return Block != NoNode && Dominators.contains(Block);
  }
  bool dominates(Node Dominator, Node Block) const {
    return isReachable(Block) && Dominators.encloses(Dominator, Block);
  }
  Node soleSuccessor(Node Block) const;

  std::vector<DeclaredMerge> collect() const;
  void findHeaders(std::vector<DeclaredMerge> &Declarations) const;
  Node misplacedLoopHeader(const DeclaredMerge &Declared) const;
  bool standsForLoopMerge(const DeclaredMerge &Declared) const;
  void fitMergeBlocks();
  void nestLoops();
  bool findLatches();
  void findReconvergencePoints();

  const Module &M;
  const Function &F;
  std::vector<Node> Order;
  /// Each block's position in Order, and ~0U for an unreachable one.
  Table<Node, uint32_t> Rank;
  Tree Dominators;
  CycleForest Cycles;
  Table<MergeIndex, DeclaredMerge> Merges;
  TreeOf<MergeIndex> Loops;
  Table<Node, MergeIndex> LoopOf;
  Table<Node, MergeIndex> ReconvergingAt;
};

/// Whether F has any merge instruction or OpLoopControlINTEL.
bool declaresMerges(const Function &F);

/// Whether the module's header names LLVM's SPIR-V back end as its generator.
bool isFromLlvmBackEnd(const Module &M);

/// Whether I is a merge instruction from LLVM's back end that names its own
/// block. That is how source/codegen passes on the controls of a branch, or of
/// a loop without convergence tokens, without saying where lanes reconverge.
bool namesNoMergeBlock(const Module &M, const Instruction &I);

} // namespace structurize

#endif
