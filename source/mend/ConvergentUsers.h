// Decides how a convergent operation can use a chosen pointer or handle, given
// that a branch on the choice might part its lanes.

#ifndef STRUCTURIZE_MEND_CONVERGENTUSERS_H
#define STRUCTURIZE_MEND_CONVERGENTUSERS_H

#include "meaning/CallGraph.h"
#include "mend/Recipes.h"
#include "mend/Steps.h"

namespace structurize {

enum class UserRemedy : uint8_t {
  /// It is repeated under a branch on the choice.
  Branch,
  /// All lanes take every sample, and select theirs.
  SampleAll,
  /// The call gets a copy of the chosen variable, which is copied back.
  CopyInAndOut,
};

/// For each of the users that have several ways to make an operand. Fails if
/// only a branch that parts lanes would do.
Expected<DenseMap<const Instruction *, UserRemedy>>
chooseRemedies(Mending &State, const Function &F, Recipes &Made,
               ArrayRef<const Instruction *> Users, const CallGraph &Calls);

} // namespace structurize

#endif
