// Where a value or a variable is live, found by walking back from the nodes
// that read it until a node writes it. This is path exploration, as in
// Brandner and others, "Computing Liveness Sets for SSA-Form Programs" (2011).

#ifndef STRUCTURIZE_REPAIR_LIVENESS_H
#define STRUCTURIZE_REPAIR_LIVENESS_H

#include "engine/graph/Digraph.h"
#include "support/LLVM.h"

namespace structurize {

/// Many values that are live nearly everywhere take quadratic time to follow
/// and to colour. So both share a number of steps that is linear in the
/// function, and past it they assume the worst.
class StepCap {
public:
  /// PerArc is about how many values can be followed all through the graph,
  /// besides those that have many uses.
  explicit StepCap(const Digraph &Graph, int64_t PerArc = 64)
      : Left(PerArc * static_cast<int64_t>(Graph.arcCount() + 1)) {}

  /// Called for each use, so that short searches go on after long ones have
  /// spent the rest.
  void earn(size_t Uses) {
    Left = std::max<int64_t>(Left, 0) + PerUse * static_cast<int64_t>(Uses);
  }
  /// False once the steps have run out.
  bool spend(size_t Steps) {
    return (Left -= static_cast<int64_t>(Steps)) >= 0;
  }

private:
  static constexpr int64_t PerUse = 64;

  int64_t Left;
};

/// Follows one value or variable at a time.
class Liveness {
public:
  Liveness(const Digraph &Graph, StepCap &Cap)
      : Graph(Graph), Cap(Cap), Marks(Graph.size()) {}

  /// Readers read it before they write it, if they do. Both lists may repeat a
  /// node. False if the cap was reached, and then nothing may be asked.
  bool follow(ArrayRef<Node> Readers, ArrayRef<Node> Writers);

  bool isLiveIn(Node N) const { return Marks[N].LiveIn == Search; }
  /// Visits each longest row of nodes at whose ends it is live, by its first
  /// and its last node.
  void forEachLiveOutRange(function_ref<void(Node, Node)> Visit) const;

private:
  /// The latest search that found each of these.
  struct Mark {
    uint32_t LiveIn = 0;
    uint32_t LiveOut = 0;
    uint32_t Writes = 0;
  };

  bool isLiveOut(Node N) const {
    return N < Marks.size() && Marks[N].LiveOut == Search;
  }

  const Digraph &Graph;
  StepCap &Cap;
  Table<Node, Mark> Marks;
  std::vector<Node> LiveOut;
  uint32_t Search = 0;
};

} // namespace structurize

#endif
