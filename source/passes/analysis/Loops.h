// The loops of an open function (see target/spirv/ir/Regions.h), their counters
// and their trip counts.

#ifndef STRUCTURIZE_PASSES_ANALYSIS_LOOPS_H
#define STRUCTURIZE_PASSES_ANALYSIS_LOOPS_H

#include "passes/analysis/Arithmetic.h"
#include "passes/analysis/Comparisons.h"
#include "target/spirv/ir/Regions.h"
#include "target/spirv/ir/ValueRules.h"

namespace structurize {

/// A loop construct as the flow graph sees it. Nodes are numbered in the order
/// of the text, so the loop consists of those from Header up to, but not
/// including, Merge.
struct LoopView {
  Node Header;
  Node Merge;
  /// The header's two incoming edges: from before the loop, and from its latch.
  const FlowGraph::Edge *Entry;
  const FlowGraph::Edge *Back;

  bool contains(Node N) const { return N >= Header && N < Merge; }
};

/// Returns the loops in the order of their headers, so outer loops come first.
std::vector<LoopView> findLoops(const FlowGraph &Flow);

/// An induction variable: an integer phi in a loop's header that changes by a
/// constant other than zero in each iteration.
struct Counter {
  BlockArgument Phi;
  /// What the phi gets on entry to the loop.
  Value Start;
  /// What it gets on the back edge, which is Phi + Step.
  Value Next;
  APInt Step;
};

SmallVector<Counter> findCounters(const FlowGraph &Flow, const LoopView &Loop);

/// Whether the phi and all additions that step it keep every bit. With
/// RelaxedPrecision, for example, a driver may keep only the low 16.
bool isExact(const Counter &Induction, const ValueRules &Rules);

struct TripCount {
  /// How often the body starts, at most.
  uint64_t Trips;
  /// False if the loop has another exit, which could be taken sooner.
  bool IsExact;
};

/// Returns nothing unless every iteration compares a counter that has a
/// constant start with a constant bound, and the counter reaches that bound
/// without wrapping round past it.
std::optional<TripCount> findTripCount(const FlowGraph &Flow,
                                       const LoopView &Loop);

} // namespace structurize

#endif
