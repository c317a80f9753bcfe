// Puts selections into the middle of a function's blocks.

#ifndef STRUCTURIZE_MEND_SPLITTER_H
#define STRUCTURIZE_MEND_SPLITTER_H

#include "mend/Patch.h"

namespace structurize {

/// A structured function stays so, with the same constructs around its code.
class BlockSplitter {
public:
  BlockSplitter(const Module &M, const Function &F, Patch &Edits)
      : M(M), F(F), Edits(Edits), Ranks(rankBlocks(F)) {}

  /// Each place has to be announced, those of a block in their order, before
  /// anything else is asked.
  void willSplitAt(const Instruction &I);
  /// The label of the part of Block that has its terminator.
  Id lastLabel(Node Block) const;

  /// Writes a selection before I, whose merge block goes on with I's
  /// replacement. The nth case is taken where Selector is the nth of Numbers.
  /// WriteCase appends its code, and WriteJoin the phis of the merge block.
  void select(const Instruction &I, Id Selector, ArrayRef<uint32_t> Numbers,
              function_ref<void(size_t Case, Id Label, Words &)> WriteCase,
              function_ref<void(Words &)> WriteJoin);

  /// Mends the phis and merge instructions. No edit may follow.
  void finish();

private:
  struct Split {
    const Instruction *Last = nullptr;
    Id LastLabel;
    /// How far the block has been scanned for markers, and the latest of each
    /// kind: line, debug scope and debug line.
    const Instruction *Scanned = nullptr;
    std::array<const Instruction *, 3> Markers{};
  };

  void repeatMarkers(const Instruction &UpTo, Words &Into);
  void placeMerges(Node Block);

  const Module &M;
  const Function &F;
  Patch &Edits;
  Table<Node, Node> Ranks;
  DenseMap<Node, Split> Splits;
};

} // namespace structurize

#endif
