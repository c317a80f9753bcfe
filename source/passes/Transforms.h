// The optional passes, which docs/passes.md describes. Each takes an open
// function (see target/spirv/ir/Regions.h) whose only backward edges are those
// of its loops, and leaves it in that form. After a failure the function is
// only fit to be erased.
//
// A pass does not edit nested constructs. To change a branch it flattens the
// function, edits the flat graph, and *lifts* it again, which gives it
// selections and loops anew. The old constructs serve as hints, so those that
// still fit are kept.

#ifndef STRUCTURIZE_PASSES_TRANSFORMS_H
#define STRUCTURIZE_PASSES_TRANSFORMS_H

#include "spirv/binary/Module.h"
#include "target/spirv/lift/Lift.h"

namespace structurize {

struct PassContext {
  /// Lifts a flat function. Lifting may spill values to variables; they are
  /// promoted again, because the passes that follow see only phis.
  Error lift(FuncOp Function, MergeTable Hints) const;
  /// Flattens an open function, lets Edit change its branches and hints, and
  /// lifts it again. Edit may be null.
  Error liftAgain(FuncOp Function, function_ref<void(MergeTable &)> Edit) const;

  /// The user's options for lifting. They must ask for the early-exit form,
  /// which keeps the existing constructs whichever form made them.
  const LiftOptions &Options;
  std::vector<Remark> &Warnings;
  /// The module's types, constants and imports. Null if the function comes from
  /// an MLIR program that did not get it from SPIR-V words.
  const Module *Globals = nullptr;
  /// Whether a pass that keeps statistics emits them as an MLIR remark.
  bool Reports = false;
  /// If this is not null, it is set when lifting has spilled values, so that
  /// the caller can turn the phis into variables after the last pass.
  bool *HasManyPhis = nullptr;
};

using Transform = Error (*)(FuncOp, const PassContext &);

/// --mem2reg
Error promoteVariables(FuncOp Function, const PassContext &Context);
/// --reg2mem
Error demotePhis(FuncOp Function, const PassContext &Context);
/// --normalize-loops
Error normalizeLoops(FuncOp Function, const PassContext &Context);
/// --whilify
Error whilify(FuncOp Function, const PassContext &Context);
/// --sccp
Error propagateConstants(FuncOp Function, const PassContext &Context);
/// --thread-jumps
Error threadJumps(FuncOp Function, const PassContext &Context);

/// Runs one of the passes above, and erases the added phis and ops that it
/// leaves unused.
Error runTransform(Transform Pass, FuncOp Function, const PassContext &Context);

/// Promotes variables so that an analysis can see their values. It has a much
/// smaller budget than the pass, and does not remove the phis that turn out to
/// have only one value. Returns false if the budget made it leave a variable.
bool promoteCheapVariables(FuncOp Function);

/// Promotes the variables to which lifting has spilled values (see
/// LiftOptions::Spilled). Values that shared a variable end up in one web of
/// phis, so demotePhis can give them one variable again. That would not be so
/// if lifting had used phis from the start.
void promoteSpilled(FuncOp Function, ArrayRef<Value> Variables);

} // namespace structurize

#endif
