// Decides how each instruction can use a pointer or handle that has several
// recipes (see Recipes.h). The usual way is a branch with one case for each.
// But if lanes take different cases, a convergent operation in them no longer
// runs in all those lanes together, and a derivative or a barrier goes wrong.

#ifndef STRUCTURIZE_SPIRV_MEND_CONVERGENTUSERS_H
#define STRUCTURIZE_SPIRV_MEND_CONVERGENTUSERS_H

#include "spirv/meaning/CallGraph.h"
#include "spirv/mend/MendSteps.h"
#include "spirv/mend/Recipes.h"

namespace structurize {

enum class UserRemedy : uint8_t {
  /// The user is repeated for each recipe, under a branch on the choice.
  Branch,
  /// All lanes run the image operation for every recipe, and select one result.
  SampleAll,
  /// The call gets a copy of the chosen variable, which is then copied back.
  CopyInAndOut,
};

/// Returns a remedy for each of Users, which are instructions of F that have an
/// operand with several recipes. Fails if a convergent one can only go into a
/// divergent branch, unless the options allow that guess.
Expected<DenseMap<const Instruction *, UserRemedy>>
chooseRemedies(MendContext &Context, const Function &F, RecipeAnalysis &Recipes,
               ArrayRef<const Instruction *> Users, const CallGraph &Calls);

} // namespace structurize

#endif
