#ifndef STRUCTURIZE_LIFT_LIFT_H
#define STRUCTURIZE_LIFT_LIFT_H

#include "ir/Regions.h"
#include "plan/Problem.h"

namespace structurize {

struct LiftOptions {
  bool SingleExit = false;
  Policy Rules;
  /// Called after each stage, with its name.
  function_ref<void(StringRef, FuncOp)> AfterStage;

  void report(StringRef Stage, FuncOp Function) const {
    if (AfterStage)
      AfterStage(Stage, Function);
  }
};

/// Takes a flat function with any graph, and leaves it structured and open. No
/// code is copied, other than to recompute pointers and handles. The valid ones
/// among Hints are kept, in the early-exit form. After a failure the function
/// is only fit to be erased.
Error liftFunction(FuncOp Function, MergeTable Hints,
                   const LiftOptions &Options, std::vector<Remark> &Warnings);

/// Lifts an open function anew, around the constructs that it has.
Error reliftFunction(FuncOp Function, const LiftOptions &Options,
                     std::vector<Remark> &Warnings);

} // namespace structurize

#endif
