// The analysis behind --thread-jumps. An edge is *threadable* if the lanes on
// it are known to take a later branch one way, and nothing but the computation
// of that branch's condition lies between. Such an edge can skip the test, and
// go straight to where the lanes would end up.

#ifndef STRUCTURIZE_PASSES_ANALYSIS_THREADABLEEDGES_H
#define STRUCTURIZE_PASSES_ANALYSIS_THREADABLEEDGES_H

#include "target/spirv/ir/FlowGraph.h"

namespace structurize {

/// A value as an edge can supply it. If neither member is set, it cannot.
struct EdgeValue {
  std::optional<APInt> Constant;
  /// An equal value that is available where the edge starts.
  Value Available;
};

/// Where the lanes on an edge end up after the tests that the edge decides. A
/// path is either *straight*, with one target, or is *split* by a selector into
/// a path for each of the selector's values.
struct ThreadedPath {
  /// Visits the straight paths in this one. Splits nest a few levels at most.
  void
  forEachStraightPath(function_ref<void(const ThreadedPath &)> Visit) const {
    if (!Selector)
      Visit(*this);
    for (const ThreadedPath &Arm : Arms)
      Arm.forEachStraightPath(Visit);
  }

  /// If this is set, the path is split, and follows Arms[i] where the selector
  /// equals Cases[i]. The cases cover all values that it can have.
  Value Selector;
  SmallVector<APInt, 2> Cases;
  std::vector<ThreadedPath> Arms;

  /// The node at which a straight path ends, and what its phis get.
  Node Target;
  SmallVector<EdgeValue> TargetOperands;
  SmallVector<Node> SkippedNodes;
  /// The values of the skipped nodes that are used elsewhere, each with what it
  /// would have been on this path.
  SmallVector<std::pair<Value, EdgeValue>> SkippedValues;

  /// How many tests the path saves, summed over its arms.
  size_t SavedTests = 0;
};

struct ThreadingLimits {
  /// The nodes that no path may skip. It may be left empty.
  BitVector Unskippable;
  /// Maps the header of each loop that is to stay to its merge block. A path
  /// that skips such a header has to end after the loop.
  DenseMap<Node, Node> KeptLoops;
  /// A path skips these nodes, if they are empty, even where that saves no
  /// test. They are the joins of a flag that is going away. If some edges still
  /// led through them, they would go on shaping the function's structure.
  DenseSet<Node> EagerlySkipped;
};

struct ThreadableEdges {
  /// Each threadable edge with its path. The edges of one node are adjacent.
  std::vector<std::pair<const FlowGraph::Edge *, ThreadedPath>> Paths;
  /// The nodes that are still reachable once the edges follow those paths.
  BitVector Reachable;
  size_t SavedTests = 0;
  /// False if the budget ran out. The other members are then of no use.
  bool IsComplete = true;
};

/// Takes an open function, or one that has just been flattened, so that its
/// nodes are still in the order of a structured function. It changes nothing.
ThreadableEdges findThreadableEdges(FuncOp Function, const FlowGraph &Flow,
                                    const ThreadingLimits &Limits);

} // namespace structurize

#endif
