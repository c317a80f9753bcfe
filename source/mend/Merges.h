// What a function's merge instructions say, also where they do not fit its
// graph. Lifting and the lane check both start from this reading.

#ifndef STRUCTURIZE_MEND_MERGES_H
#define STRUCTURIZE_MEND_MERGES_H

#include "engine/graph/Cycles.h"
#include "meaning/LoopControls.h"

namespace structurize {

using MergeIndex = Index<struct MergeIndexTag>;
/// Stands for no merge, and for the function as the loop around all others.
constexpr MergeIndex NoMerge(0);

struct DeclaredMerge {
  enum class Fit : uint8_t {
    Exact,
    /// It breaks a rule, but says where lanes meet.
    Salvaged,
    /// Only its control is of use.
    Lost,
  };

  /// A merge instruction, or an OpLoopControlINTEL.
  const Instruction *Source = nullptr;
  bool IsLoop = false;
  Fit Fits = Fit::Exact;
  /// The block that it belongs in.
  Node Header = NoNode;
  /// These may be unreachable. Merge is NoNode if it lies beyond all that the
  /// header dominates, and Continue if it is gone.
  Node Merge = NoNode;
  Node Continue = NoNode;
  /// The blocks in the loop that branch back to its header.
  SmallVector<Node, 1> Latches;
  /// Whether a cycle around this loop is entered at the same header.
  bool SharesHeader = false;
  /// Whether it was never meant to say more than its controls.
  bool HasOnlyControls = false;
  Control Controls;

  bool isLost() const { return Fits == Fit::Lost; }
};

class MergeReading {
public:
  MergeReading(const Module &M, const Function &F);

  /// Those of the reachable blocks, after an empty one for NoMerge. They go by
  /// their headers in order(), and outermost first where they share one.
  const Table<MergeIndex, DeclaredMerge> &all() const { return Merges; }
  const DeclaredMerge &operator[](MergeIndex At) const { return Merges[At]; }

  /// The reachable blocks in reverse postorder.
  ArrayRef<Node> order() const { return Order; }
  const Tree &dominators() const { return Dominators; }
  const CycleForest &cycles() const { return Cycles; }

  /// The declared loops that repeat, and the innermost one around a block.
  const TreeOf<MergeIndex> &loops() const { return Loops; }
  MergeIndex loopOf(Node Block) const { return LoopOf[Block]; }
  /// The loop that goes round by this edge.
  MergeIndex repeatedBy(Node From, Node To) const;

  /// The outermost construct whose lanes meet at Block, because it is the merge
  /// block or the continue target.
  MergeIndex meetingAt(Node Block) const { return MeetingAt[Block]; }

private:
  bool isLive(Node Block) const {
    return Block != NoNode && Dominators.contains(Block);
  }
  bool dominates(Node Above, Node Below) const {
    return isLive(Below) && Dominators.encloses(Above, Below);
  }
  Node soleSuccessor(Node Block) const;

  std::vector<DeclaredMerge> collect() const;
  void findHeaders(std::vector<DeclaredMerge> &Found) const;
  Node misplacedLoopHeader(const DeclaredMerge &Own) const;
  bool standsForLoopMerge(const DeclaredMerge &Own) const;
  void fitMergeBlocks();
  void nestLoops();
  bool findLatches();
  void findMeetings();

  const Module &M;
  const Function &F;
  std::vector<Node> Order;
  Table<Node, uint32_t> Rank;
  Tree Dominators;
  CycleForest Cycles;
  Table<MergeIndex, DeclaredMerge> Merges;
  TreeOf<MergeIndex> Loops;
  Table<Node, MergeIndex> LoopOf;
  Table<Node, MergeIndex> MeetingAt;
};

/// Whether F has anything for a MergeReading to read.
bool declaresMerges(const Function &F);

bool isFromLlvmBackEnd(const Module &M);

/// Whether I is a merge instruction from LLVM's back end that names its own
/// block. That is how declareLoops passes on the controls of a branch, or of a
/// loop that has no tokens, without saying where lanes meet.
bool namesNoMergeBlock(const Module &M, const Instruction &I);

} // namespace structurize

#endif
