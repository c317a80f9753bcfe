// The edges whose lanes are known to take a later branch one way.

#ifndef STRUCTURIZE_ANALYSIS_THREADS_H
#define STRUCTURIZE_ANALYSIS_THREADS_H

#include "ir/FlowGraph.h"

namespace structurize {

/// A constant, or else a value that is at hand where the edge starts.
struct EdgeValue {
  std::optional<APInt> Bits;
  Value Is;
};

/// Where the lanes on an edge get to, past tests and nothing else.
struct Thread {
  /// Visits it, or its arms. Choices nest a few levels at most.
  void forEachLanding(function_ref<void(const Thread &)> Visit) const {
    if (!Choice)
      Visit(*this);
    for (const Thread &Arm : Arms)
      Arm.forEachLanding(Visit);
  }

  /// If set, that depends on this value: there is an arm for each of its cases.
  Value Choice;
  SmallVector<APInt, 2> Cases;
  std::vector<Thread> Arms;

  Node Lands;
  SmallVector<EdgeValue> Arguments;
  SmallVector<Node> Skipped;
  /// What the skipped nodes would have defined for others to use.
  SmallVector<std::pair<Value, EdgeValue>> Defined;
  /// How many tests it saves, in all its arms.
  size_t Tests = 0;
};

struct ThreadLimits {
  /// The nodes that must not be skipped.
  BitVector Fixed;
  /// By header, the merge blocks of the loops that are to stay: a thread that
  /// skips such a header has to leave the loop.
  DenseMap<Node, Node> Staying;
  /// The nodes that an edge skips even if that saves no test, where they are
  /// empty. What is left of a flag's joins would still shape the structure.
  DenseSet<Node> Spent;
};

struct Threads {
  /// Those of one source stand together.
  std::vector<std::pair<const FlowGraph::Edge *, Thread>> Found;
  /// The nodes that lanes still reach if they take those.
  BitVector Reached;
  size_t Tests = 0;
  /// False if the budget ran out. The rest is then of no use.
  bool IsComplete = true;
};

/// Takes an open function, or one that has just been flattened.
Threads findThreads(FuncOp Function, const FlowGraph &Flow,
                    const ThreadLimits &Limits);

} // namespace structurize

#endif
