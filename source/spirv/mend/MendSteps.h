// The steps of mending. Each looks for one family of flaws, notes them and adds
// the remedies to a patch. Mend.cpp has their order, and applies the patch of a
// step only if that succeeds.

#ifndef STRUCTURIZE_SPIRV_MEND_MENDSTEPS_H
#define STRUCTURIZE_SPIRV_MEND_MENDSTEPS_H

#include "spirv/edit/Patch.h"
#include "spirv/mend/Mend.h"

namespace structurize {

/// What one step reads, and where it puts its results.
struct MendContext {
  /// Logs a flaw, unless an earlier step made the result of At.
  void note(Flaw Kind, const Instruction &At, const Twine &Description) {
    if (At.Result < InputBound)
      Log.note(Kind, M, At, Description);
  }
  /// Logs an ambiguous flaw under --repair-ssa, and fails without that option.
  Error noteOrRefuse(Flaw Kind, const Instruction &At,
                     const Twine &Description);

  const Module &M;
  const MendOptions &Options;
  FlawLog &Log;
  /// The id bound before the first step. Ids from here on were made by mending.
  Id InputBound;
  Patch Edits{M};
};

// These steps take any module that parses.

/// Moves local variables to the start of their function. Never fails.
Error hoistVariables(MendContext &Context);

/// Moves phis to the start of their block, and gives them one entry for each
/// predecessor. Fails if a phi has two values for one predecessor, or lacks an
/// entry that may not be added.
Error mendPhis(MendContext &Context);

/// Makes definitions dominate their uses. Fails if the module is ill-formed in
/// any other way, if there is such a use and --repair-ssa is not given, or if a
/// value cannot be carried.
Error restoreSsa(MendContext &Context);

// These steps take a well-formed module.

/// Repeats each OpSampledImage in the other blocks that use it. Never fails.
Error remakeSampledImages(MendContext &Context);

/// Replaces the phis and selects of pointers and handles that the validator
/// forbids. Where that is impossible, it leaves those of the whole function and
/// logs why. Fails if restoreSsa made such a phi, or if a convergent operation
/// would need a divergent branch.
Error replacePointerChoices(MendContext &Context);

/// Erases the unused null constants of logical pointer type, which replaced
/// choices leave behind and the validator forbids. Never fails.
Error dropNullPointers(MendContext &Context);

} // namespace structurize

#endif
