// Finds where a value or a variable is live, by walking back from the nodes
// that read it until a node writes it. This is path exploration, as in Brandner
// and others, "Computing Liveness Sets for SSA-Form Programs" (2011).
//
//      A --> B: write --> C --> D: read --> E
//
// The walk from D finds it live into D and C, and live out of C and B.

#ifndef STRUCTURIZE_TARGET_SPIRV_REPAIR_LIVENESS_H
#define STRUCTURIZE_TARGET_SPIRV_REPAIR_LIVENESS_H

#include "engine/Budget.h"
#include "engine/graph/Digraph.h"
#include "support/LLVM.h"

namespace structurize {

/// Returns a budget for Liveness and Colouring to share. They need one because
/// many values that are live nearly everywhere take quadratic time.
///
/// It starts at StepsPerArc * (arcs + 1), so StepsPerArc is about how many
/// values can be followed through the whole graph, and grows by
/// grantStepsForUses. Once it is exceeded, a value counts as live everywhere
/// and shares no variable, which is always correct.
inline Budget makeLivenessBudget(const Digraph &Graph,
                                 size_t StepsPerArc = 64) {
  return Budget(StepsPerArc * (Graph.arcCount() + 1));
}

/// Adds 64 steps for each use to such a budget. Its debt is forgiven first, so
/// that short searches still succeed after a long one has run out.
inline void grantStepsForUses(Budget &Steps, size_t Uses) {
  constexpr size_t StepsPerUse = 64;
  Steps.clearDebt();
  Steps.grant(StepsPerUse * Uses);
}

/// Holds the liveness of one value or variable at a time.
class Liveness {
public:
  Liveness(const Digraph &Graph, Budget &Steps)
      : Graph(Graph), Steps(Steps), Marks(Graph.size()) {}

  /// Finds the live range of a value, and forgets the previous one. Readers are
  /// the nodes that read it before any write of their own, and Writers those
  /// that write it. Both may repeat a node. Returns false if the budget ran
  /// out, and the queries below then mean nothing.
  bool compute(ArrayRef<Node> Readers, ArrayRef<Node> Writers);

  bool isLiveIn(Node N) const { return Marks[N].LiveIn == SearchNumber; }
  /// Calls Visit with the first and the last node of each maximal run of
  /// consecutive nodes at whose ends the value is live.
  void forEachLiveOutRange(function_ref<void(Node, Node)> Visit) const;

private:
  /// Each field holds the number of the latest search in which it was true.
  struct NodeMarks {
    uint32_t LiveIn = 0;
    uint32_t LiveOut = 0;
    uint32_t Writes = 0;
  };

  bool isLiveOut(Node N) const {
    return N < Marks.size() && Marks[N].LiveOut == SearchNumber;
  }

  const Digraph &Graph;
  Budget &Steps;
  Table<Node, NodeMarks> Marks;
  /// The nodes at whose ends the value is live. It is also the search's queue.
  std::vector<Node> LiveOut;
  uint32_t SearchNumber = 0;
};

} // namespace structurize

#endif
