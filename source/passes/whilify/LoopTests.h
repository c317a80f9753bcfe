// Finds the test at the start or at the end of a loop, and the path by which it
// leaves. The steps of --whilify share this.

#ifndef STRUCTURIZE_PASSES_WHILIFY_LOOPTESTS_H
#define STRUCTURIZE_PASSES_WHILIFY_LOOPTESTS_H

#include "passes/analysis/Facts.h"

#include "llvm/ADT/SetVector.h"

namespace structurize {

/// The analyses of an open function. They are valid until its branches change.
struct LoopAnalyses {
  LoopAnalyses(FuncOp Function, const Module *Globals)
      : Globals(Globals), Flow(Function), Rules(Function),
        Terms(Function, Flow, Globals), Facts(Flow, Terms) {}

  /// Whether it is harmless to run Inst on paths that did not run it before.
  bool isSafeToSpeculate(Operation *Inst) const;
  /// Whether Phi may be used in place of a value that is passed to it. It may
  /// not if it has less precision, or lacks that value's NonUniform.
  bool mayStandFor(BlockArgument Phi, Value Passed) const;

  const Module *Globals;
  FlowGraph Flow;
  ValueRules Rules;
  TermTable Terms;
  FactFinder Facts;
};

/// A two-way branch that each iteration of a loop runs, and one of whose edges
/// never comes back to the header.
struct LoopExitTest {
  /// The node that ends in the branch.
  Node At;
  Operation *Branch;
  /// The edge that leaves the loop.
  JumpNumber ExitJump;
};

/// The test of a do-while loop: one after which the iteration runs nothing but
/// harmless arithmetic. Returns nothing if all that comes before the test only
/// computes its condition, since that loop tests first already.
std::optional<LoopExitTest> findLastTest(const LoopAnalyses &Analyses,
                                         const LoopView &Loop);
/// The test of a while loop: the loop's first branch, if nothing with a side
/// effect comes before it.
std::optional<LoopExitTest> findFirstTest(const FlowGraph &Flow,
                                          const LoopView &Loop,
                                          const Module *Globals);

/// The straight path from a test to its loop's merge block.
struct ExitPath {
  /// What the merge block's phis get, in terms of the values at the test.
  SmallVector<Value> Results;
  /// The ops on the path. All of them could as well run before the loop.
  llvm::SmallSetVector<Operation *, 4> InvariantOps;
  /// Whether other edges join the path, or lead to the merge block.
  bool IsShared = false;
};

/// Returns nothing if the path branches, or has an op that could not be hoisted
/// out of the loop.
std::optional<ExitPath> findExitPath(const LoopAnalyses &Analyses,
                                     const LoopView &Loop,
                                     const LoopExitTest &Test);

} // namespace structurize

#endif
