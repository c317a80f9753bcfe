// The optional passes. Each takes an open function, with no backward edges but
// those of its loops, and leaves it so. docs/passes.md says what they do.

#ifndef STRUCTURIZE_PASSES_TRANSFORMS_H
#define STRUCTURIZE_PASSES_TRANSFORMS_H

#include "binary/Module.h"
#include "lift/Lift.h"

#include "mlir/IR/IRMapping.h"

namespace structurize {

struct PassContext {
  /// These lift a flat and an open function, and leave its values in phis for
  /// the passes that follow.
  Error lift(FuncOp Function, MergeTable Hints) const;
  Error liftAgain(FuncOp Function, function_ref<void(MergeTable &)> Edit) const;

  /// The user's, for a pass that has to lift the function again. The form must
  /// be early-exit, which keeps the constructs that are there, of either form.
  const LiftOptions &Options;
  std::vector<Remark> &Warnings;
  /// What is outside the function's body. Null for a host's function.
  const Module *Globals = nullptr;
  /// Emits a remark with the pass's counts, if it keeps any.
  bool Reports = false;
  /// If given, is set when lifting finds more values than it would leave in
  /// phis.
  bool *HasManyPhis = nullptr;
};

using Transform = Error (*)(FuncOp, const PassContext &);

Error promoteVariables(FuncOp Function, const PassContext &Context);
Error demotePhis(FuncOp Function, const PassContext &Context);
Error normalizeLoops(FuncOp Function, const PassContext &Context);
Error whilify(FuncOp Function, const PassContext &Context);
Error propagateConstants(FuncOp Function, const PassContext &Context);
Error threadJumps(FuncOp Function, const PassContext &Context);

/// For analyses: promotes as many variables as take little time, and leaves the
/// phis that have one value. Returns whether those were all.
bool promoteCheapVariables(FuncOp Function);

/// Promotes the variables of LiftOptions::Spilled. Unlike the phis that lifting
/// could have placed, these still share as the variables did, so that
/// demotePhis finds those again.
void promoteSpilled(FuncOp Function, ArrayRef<Value> Variables);

/// Runs one of those, and erases what it leaves unused.
Error runTransform(Transform Own, FuncOp Function, const PassContext &Context);

bool onlyReturns(Block &B);
/// Ends the builder's block with the jump or, if its target only returns, with
/// that return. Lanes that return need no flag to get past the code between.
/// Passed has the phis of the blocks that the jump has skipped.
void jumpOrReturn(OpBuilder &Builder, const Jump &To,
                  mlir::IRMapping Passed = {});

/// Visits the ops for which it matters which lanes run them together.
void forEachSensitive(const FlowGraph &Flow, Node N,
                      function_ref<void(Operation *)> Visit);
/// For each node, the first from there on that has such an operation, or
/// NoNode.
Table<Node, Node> findNextSensitive(const FlowGraph &Flow);

/// Erases V's definition, and then its operands', as far as they are scalar
/// arithmetic without a use.
void eraseIfUnused(Value V);

/// Erases all arithmetic and all phis that no other instruction depends on.
void eraseDeadArithmetic(FuncOp Function, const Module *Globals);

} // namespace structurize

#endif
