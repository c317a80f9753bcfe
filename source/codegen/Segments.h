// A function's flow graph, cut into segments so that a loop can end between any
// two operations that depend on which lanes run them. LLVM merges blocks
// without regard to tokens, so one block may hold a loop's last operation and
// the first one after that loop.

#ifndef STRUCTURIZE_CODEGEN_SEGMENTS_H
#define STRUCTURIZE_CODEGEN_SEGMENTS_H

#include "codegen/IR.h"
#include "engine/graph/Digraph.h"

namespace structurize::codegen {

/// Consecutive instructions of one block. It may be empty.
struct Segment {
  /// Its first instruction, or the one after it if it is empty.
  Instruction *First = nullptr;
  /// Set if the segment is one call that makes or uses a token, or that may
  /// need other lanes for another reason.
  const CallBase *Convergent = nullptr;
  bool StartsBlock = false;
  bool EndsBlock = false;
  /// Whether the segment holds an access that findIndexedAccesses reports.
  bool NeedsUniformIndex = false;
};

/// Segments are numbered in reverse postorder, and those of one block have
/// consecutive numbers. The graph has no repeated arcs.
struct SegmentGraph {
  /// F must have no unreachable block. It is not changed.
  explicit SegmentGraph(Function &F);

  Table<Node, Segment> Segments;
  Digraph Graph;
};

/// The token in the call's convergencectrl bundle, or null.
const Value *tokenOf(const CallBase &Call);

} // namespace structurize::codegen

#endif
