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
  };

  explicit BlockLayout(const FlowGraph &Flow);

  ArrayRef<OutputBlock> blocks() const { return Blocks; }
  /// The block that a jump to N arrives in.
  OutputIndex arrival(Node N) const {
    return BlockOf[Bypassed[N] ? Flow.graph().successors(N)[0] : N];
  }
  /// The block that a jump from N leaves.
  OutputIndex departure(Node N) const {
    return BlockOf[Bypassed[N] ? Flow.incoming(N)[0].From : N];
  }

private:
  bool canBypass(Node N) const;

  const FlowGraph &Flow;
  std::vector<OutputBlock> Blocks;
  Table<Node, OutputIndex> BlockOf;
  /// Blocks that only hold the early exit of a conditional branch.
  BitVector Bypassed;
};

} // namespace structurize

#endif
