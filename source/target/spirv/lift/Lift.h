// Lifts the control flow of one function into selections and loops.
// engine/Engine.h defines the terms, and target/spirv/ir/Regions.h the flat and
// the open form of a function.

#ifndef STRUCTURIZE_TARGET_SPIRV_LIFT_LIFT_H
#define STRUCTURIZE_TARGET_SPIRV_LIFT_LIFT_H

#include "engine/Policy.h"
#include "spirv/mend/MergeAudit.h"
#include "target/spirv/ir/Convergence.h"
#include "target/spirv/ir/Regions.h"

namespace structurize {

/// How many values may cross the added constructs in phis. Past that limit,
/// each web of phis becomes a local variable. Carriers.cpp says why.
enum class PhiLimit : uint8_t {
  /// There is no limit. This is for a function that is structured already.
  Any,
  /// As many as a driver's compiler handles well.
  Few,
  /// Every phi that can be a variable becomes one, even if it crosses nothing.
  None,
};

struct LiftOptions {
  /// Translates the user's options, except for the form: the caller has to set
  /// IsSingleExit.
  static LiftOptions of(const spirv_structurize::Options &UserOptions);

  /// Whether to build the form of SingleExit.h, which has no early exits.
  bool IsSingleExit = false;
  engine::Policy Rules;
  /// Whether to avoid the unportable shapes that Rules cannot forbid, because
  /// the engine does not see them. These are undefined values, selectors of
  /// over 32 bits, and pointers that are used outside their construct. In a
  /// declared switch they are also a single body, a label with the default's
  /// target, and a convergent operation under several labels.
  bool IsPortable = false;
  PhiLimit Phis = PhiLimit::Few;
  /// If this is set, the variables that replace phis are appended to it.
  std::vector<Value> *Spilled = nullptr;
  /// Says whether the value with an id of the input is uniform in each
  /// subgroup. If this is null, the ops are analyzed instead, so the function
  /// must then have no VerbatimOp.
  function_ref<bool(Id)> IsUniformId;
  /// Whether a doubt about lanes is a warning instead of a failure.
  bool GuessesLanes = false;
  /// This only decides which remedy the message for a doubt suggests.
  bool IsFromLlvmIr = false;
  /// What the callees do, for IR that comes from another MLIR tool. It is null
  /// for a function that we have read, since its call ops record that.
  const CalleeTable *Callees = nullptr;
  /// Whether to verify the plan, and the IR after each stage.
  bool Verifies = false;
  /// Called after each stage, with its name and a way to print its result.
  function_ref<void(StringRef, function_ref<void(llvm::raw_ostream &)>)>
      AfterStage;
  /// Called with the MergeInstruction::Number of each hint that lifting
  /// follows. It is not called for one that is dropped.
  function_ref<void(uint32_t, MergeOutcome)> OnMergeOutcome;
};

/// Parses an MLIR pass's option loop-exits, which is empty if it was not given.
/// Returns nothing for an unknown value.
std::optional<spirv_structurize::LoopExits> parseLoopExits(StringRef Text);

/// Takes a flat function with any graph, and leaves it structured and open. It
/// keeps those of Hints that fit the graph. No code is copied, except to
/// rematerialize values that no phi may carry, such as pointers and handles.
///
/// It fails if the function does not fit the limit of depth, if lanes are in
/// doubt and no guess is allowed, or if a value cannot be brought to its uses.
/// The function is then only fit to be erased.
Error liftFunction(FuncOp Function, MergeTable Hints,
                   const LiftOptions &Options, std::vector<Remark> &Warnings);

/// Flattens an open function so that it can be lifted again, and returns its
/// constructs as hints. Edit is called on the flat function, where each break
/// and continue is a plain branch. It may change the branches and the hints.
MergeTable flattenForLifting(FuncOp Function,
                             function_ref<void(MergeTable &)> Edit = {});

} // namespace structurize

#endif
