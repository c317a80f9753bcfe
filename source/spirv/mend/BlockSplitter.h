// Inserts selections into the middle of a function's blocks.

#ifndef STRUCTURIZE_SPIRV_MEND_BLOCKSPLITTER_H
#define STRUCTURIZE_SPIRV_MEND_BLOCKSPLITTER_H

#include "spirv/edit/Patch.h"

namespace structurize {

/// Call willSplitAt for every place, then insertSelection for each, and then
/// finish. A structured function stays structured, and its code stays in the
/// same constructs.
class BlockSplitter {
public:
  BlockSplitter(const Module &M, const Function &F, Patch &Edits)
      : M(M), F(F), Edits(Edits), Ranks(rankBlocks(F)) {}

  /// Announces a selection before I. The places in one block must be announced
  /// in their order.
  void willSplitAt(const Instruction &I);
  /// Returns the label of the part of Block that has its terminator, which is
  /// the label that the phis of its successors have to name.
  Id lastLabel(Node Block) const;

  /// Writes a selection before I, so that I comes to stand in its merge block.
  /// The nth case is taken where Selector equals the nth of CaseValues, and the
  /// last case is the default. WriteCase appends the code of a case, and
  /// WriteJoin the phis of the merge block.
  void
  insertSelection(const Instruction &I, Id Selector,
                  ArrayRef<uint32_t> CaseValues,
                  function_ref<void(size_t Case, Id Label, Words &)> WriteCase,
                  function_ref<void(Words &)> WriteJoin);

  /// Updates the function's phis and merge instructions. No edit may follow.
  void finish();

private:
  struct SplitBlock {
    /// The last instruction that was announced in the block.
    const Instruction *LastPoint = nullptr;
    Id LastLabel;
    /// Where the search for debug markers goes on.
    const Instruction *NextToScan = nullptr;
    /// The markers in force at that point, or null.
    const Instruction *Line = nullptr;
    const Instruction *DebugScope = nullptr;
    const Instruction *DebugLine = nullptr;
  };

  void repeatMarkers(const Instruction &UpTo, Words &Into);
  void placeMerges(Node Block);

  const Module &M;
  const Function &F;
  Patch &Edits;
  Table<Node, Node> Ranks;
  DenseMap<Node, SplitBlock> Splits;
};

} // namespace structurize

#endif
