// Groups the code of an open function into SPIR-V blocks.
//
// MLIR's regions need more blocks than SPIR-V does. Writing them all would add
// empty blocks to the output, so two kinds are dropped:
//
// - A node that only continues the previous one is joined to its block. Such
//   are the first node inside a selection, and the node after a construct.
// - A block that holds nothing but a break or a continue for one edge of a
//   conditional branch is bypassed, and the branch names the target itself:
//
//        spirv.BranchConditional %c, ^exit, ^next
//      ^exit:                               =>   OpBranchConditional %c
//        structurize.break                           %loop_merge %next
//
// A block that a merge instruction names is never dropped.

#ifndef STRUCTURIZE_TARGET_SPIRV_WRITE_BLOCKLAYOUT_H
#define STRUCTURIZE_TARGET_SPIRV_WRITE_BLOCKLAYOUT_H

#include "target/spirv/ir/FlowGraph.h"

namespace structurize {

using OutputIndex = Index<struct OutputIndexTag>;

/// The SPIR-V blocks of a function, in the order in which they are written.
class BlockLayout {
public:
  struct OutputBlock {
    /// The first and the last of the consecutive nodes whose code it holds.
    Node First;
    Node Last;
    /// The label of the input block whose code starts here, or NoId.
    Id Label;
    /// The construct that this block is the header of, or null.
    Operation *Construct = nullptr;
    /// Whether this is an empty block that only jumps on from the one before
    /// it. It works around SPIRV-Cross, which makes a `for` of a loop whose
    /// header only jumps to a test. Before March 2024, it then lost what that
    /// test passed to a phi of the merge block. A spacer after such a header
    /// keeps it from making the `for`.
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
  /// The nodes that hold only an early exit, and get no block.
  BitVector Bypassed;
};

} // namespace structurize

#endif
