// Rebuilds SSA form for one value, after its definitions have stopped
// dominating its uses or have become several. It works on any graph and knows
// no IR: it names the definition that reaches a place, and the client makes the
// phis and the undefined values.

#ifndef STRUCTURIZE_SUPPORT_SSAUPDATER_H
#define STRUCTURIZE_SUPPORT_SSAUPDATER_H

#include "engine/graph/Digraph.h"
#include "support/LLVM.h"

namespace structurize {

/// Where the value that reaches some place comes from.
struct ReachingDefinition {
  enum DefinitionKind : uint8_t {
    /// No definition can have run.
    Undefined,
    /// It is the value that the client has at the end of Block.
    Available,
    /// It is a phi at the start of Block.
    Phi,
  };

  DefinitionKind Kind = Undefined;
  Node Block = NoNode;
};

/// The client first asks what reaches each use. Then, as long as a phi is
/// pending, it takes one and asks what reaches the end of each predecessor of
/// its block, which may make further phis pending.
///
/// A query adds at most one phi, and that phi is its answer. So a client can
/// create each phi when it first sees it, and the order of creation depends
/// only on the order of the queries and of the graph's arcs.
class SsaUpdater {
public:
  using BlockTest = function_ref<bool(Node)>;

  /// IsAvailableAtEnd says whether the client has the value at the end of a
  /// block without help. It is asked once by atEnd, and once for each arc that
  /// a search follows.
  ///
  /// IsUndefinedAtStart says that no definition can have run before a block. It
  /// must be true for unreachable blocks, and may be false wherever else the
  /// client does not know. It is asked once for each block that is visited.
  ///
  /// A client that has a budget can charge it in either test. Both tests and
  /// the graph must outlive the updater.
  SsaUpdater(const Digraph &Graph, BlockTest IsAvailableAtEnd,
             BlockTest IsUndefinedAtStart)
      : Graph(Graph), IsAvailableAtEnd(IsAvailableAtEnd),
        IsUndefinedAtStart(IsUndefinedAtStart) {}

  /// Returns what reaches the start of Block. If arcs enter the graph's first
  /// node, the answer may be a phi there, which has no operand for the entry
  /// into the graph. The client has to rule that out or refuse it.
  ReachingDefinition atStart(Node Block);
  /// Returns what reaches the end of Block.
  ReachingDefinition atEnd(Node Block);

  /// Whether a query has answered with a phi that has not been taken yet.
  bool hasPendingPhi() const { return !PendingPhis.empty(); }
  /// Returns the block of the newest such phi.
  Node takePendingPhi() {
    assert(hasPendingPhi() && "no phi is pending");
    return PendingPhis.pop_back_val();
  }

private:
  const Digraph &Graph;
  BlockTest IsAvailableAtEnd;
  BlockTest IsUndefinedAtStart;
  /// What reaches the start of each block that has been visited.
  DenseMap<Node, ReachingDefinition> LiveIn;
  SmallVector<Node> PendingPhis;
};

} // namespace structurize

#endif
