// The SPIR-V blocks of an open function.

#ifndef STRUCTURIZE_WRITE_BLOCKLAYOUT_H
#define STRUCTURIZE_WRITE_BLOCKLAYOUT_H

#include "ir/FlowGraph.h"

namespace structurize {

using OutputIndex = Index<struct OutputIndexTag>;

/// Groups the nodes of an open function into SPIR-V blocks. Regions need blocks
/// that SPIR-V does not: these are joined with their neighbours or passed by.
class BlockLayout {
public:
  struct OutputBlock {
    Node First;
    Node Last;
    /// The input's label, if its code starts here.
    Id Label;
    /// The construct whose merge instruction stands here.
    Operation *Heads = nullptr;
    /// It has no node, and only jumps from the block before it to the next.
    /// SPIRV-Cross makes a `for` of a loop whose header only jumps to a test,
    /// and before March 2024 it then lost what that test passed to a phi of the
    /// merge block. A spacer after such a header keeps it from doing so.
    bool IsSpacer = false;
  };

  explicit BlockLayout(const FlowGraph &Flow);

  ArrayRef<OutputBlock> blocks() const { return Blocks; }
  /// The block that a jump to N arrives in.
  OutputIndex arrival(Node N) const {
    return BlockOf[Bypassed[N] ? Flow.graph().successors(N)[0] : N];
  }
  /// The block that a jump from N leaves.
  OutputIndex departure(Node N) const {
    OutputIndex From = BlockOf[Bypassed[N] ? Flow.incoming(N)[0].From : N];
    bool HasSpacer = From + 1 < Blocks.size() && Blocks[From + 1].IsSpacer;
    return HasSpacer ? From + 1 : From;
  }

private:
  bool canBypass(Node N) const;
  bool needsSpacer(const OutputBlock &Header) const;
  void addSpacers();

  const FlowGraph &Flow;
  std::vector<OutputBlock> Blocks;
  Table<Node, OutputIndex> BlockOf;
  /// Blocks that only hold the early exit of a conditional branch.
  BitVector Bypassed;
};

} // namespace structurize

#endif
