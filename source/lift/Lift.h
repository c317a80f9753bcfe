// Lifts the control flow of one function into selections and loops.

#ifndef STRUCTURIZE_LIFT_LIFT_H
#define STRUCTURIZE_LIFT_LIFT_H

#include "engine/Policy.h"
#include "ir/Convergence.h"
#include "ir/Regions.h"

namespace structurize {

/// For how many values the phis of a function stay, where those values cross
/// added constructs. Past that, each web of phis becomes a local variable.
enum class PhiLimit : uint8_t {
  /// For a function that is structured already.
  Any,
  /// As many as a driver's compiler takes well.
  Few,
  /// No phi stays that can be a variable, whether it crosses anything or not.
  None,
};

struct LiftOptions {
  /// What the user's options ask for, in the early-exit form whatever they say.
  static LiftOptions of(const spirv_structurize::Options &Given);

  bool SingleExit = false;
  engine::Policy Rules;
  /// Also avoids the disliked shapes that the engine knows nothing of:
  /// undefined values, wide selectors, pointers that leave their construct, and
  /// in a declared switch one body, a label with the default's target, or a
  /// convergent operation under several labels.
  bool IsPortable = false;
  PhiLimit Phis = PhiLimit::Few;
  /// If set, gets the variables that took the place of too many phis.
  std::vector<Value> *Spilled = nullptr;
  /// Says whether the value with an id of the input is uniform in each
  /// subgroup. Without this the ops are studied, which cannot be verbatim ones.
  function_ref<bool(Id)> IsUniformId;
  /// Where lanes are in doubt, warns instead of failing.
  bool GuessesLanes = false;
  /// Decides which remedy a doubt names.
  bool IsFromLlvmIr = false;
  /// Null unless the function's calls are a host's.
  const CalleeTable *Callees = nullptr;
  /// Verifies the plan, and the IR after each stage.
  bool Verifies = false;
  /// Called after each stage, with its name and a way to print its result.
  function_ref<void(StringRef, function_ref<void(llvm::raw_ostream &)>)>
      AfterStage;
  /// Called with the Number of each hint that lifting follows, and whether it
  /// stays as it was declared.
  function_ref<void(uint32_t, bool)> OnHonoured;
};

/// Takes the value of a pass's option, which is empty if none was given.
std::optional<spirv_structurize::LoopExits> parseLoopExits(StringRef Given);

/// Takes a flat function with any graph, and leaves it structured and open. No
/// code is copied, other than to recompute pointers and handles. The valid ones
/// among Hints are kept, in the early-exit form. After a failure the function
/// is only fit to be erased.
Error liftFunction(FuncOp Function, MergeTable Hints,
                   const LiftOptions &Options, std::vector<Remark> &Warnings);

/// Makes an open function ready to be lifted anew, and gives the constructs
/// that it has as hints. Edit may change its branches and those hints while it
/// is flat, and every jump names its target.
MergeTable flattenForLifting(FuncOp Function,
                             function_ref<void(MergeTable &)> Edit = {});

} // namespace structurize

#endif
