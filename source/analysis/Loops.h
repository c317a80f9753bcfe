// The loops of an open function, their counters and their trip counts.

#ifndef STRUCTURIZE_ANALYSIS_LOOPS_H
#define STRUCTURIZE_ANALYSIS_LOOPS_H

#include "analysis/Arithmetic.h"
#include "ir/Regions.h"
#include "ir/ValueRules.h"

namespace structurize {

/// The nodes from Header up to Merge are the loop's.
struct LoopView {
  Node Header;
  Node Merge;
  const FlowGraph::Edge *Entry;
  const FlowGraph::Edge *Back;

  bool contains(Node N) const { return N >= Header && N < Merge; }
};

/// Outer loops first.
std::vector<LoopView> findLoops(const FlowGraph &Flow);

/// Whether N does nothing but go on to one other node.
bool onlyPassesOn(const FlowGraph &Flow, Node N);

/// A phi that grows by a constant in each iteration.
struct Counter {
  BlockArgument Phi;
  Value Start;
  Value Next;
  APInt Step;
};

SmallVector<Counter> findCounters(const FlowGraph &Flow, const LoopView &Loop);

/// A counter with relaxed precision may keep only its low 16 bits.
bool isExact(const Counter &Own, const ValueRules &Rules);

/// A branch that each iteration takes, and that can go straight out of the
/// loop.
struct ExitTest {
  Node At;
  spirv::BranchConditionalOp Branch;
  /// The value of the condition for which the loop goes on.
  bool StaysOn;
  /// Whether nothing stands between it and the next iteration.
  bool IsAtLatch;
};

/// In the order in which they run.
SmallVector<ExitTest> findExitTests(const FlowGraph &Flow,
                                    const LoopView &Loop);

struct TripCount {
  /// How often the body starts, at most.
  uint64_t Trips;
  /// False if the loop has another way out, which could be taken sooner.
  bool IsExact;
};

/// Nothing unless a counter with a constant start meets a constant bound,
/// without wrapping round past it.
std::optional<TripCount> findTripCount(const FlowGraph &Flow,
                                       const LoopView &Loop);

} // namespace structurize

#endif
