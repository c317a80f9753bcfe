// Rewrites a function so that its phis and selects choose integers instead of
// pointers and handles. Recipes.h defines the terms.

#ifndef STRUCTURIZE_SPIRV_MEND_CHOICEREPLACER_H
#define STRUCTURIZE_SPIRV_MEND_CHOICEREPLACER_H

#include "spirv/meaning/CallGraph.h"
#include "spirv/mend/MendSteps.h"
#include "spirv/mend/Recipes.h"

namespace structurize {

/// Adds edits to Context that remove every chosen value from F's reachable
/// code. Recipes must be complete, and PointerChoices.cpp must have found no
/// obstacle. AmbiguousUsers are the instructions that have an operand with
/// several recipes, in the order of Recipes.order().
///
/// Fails, before it edits anything, if a convergent operation would need a
/// divergent branch.
Error replaceChoicesIn(MendContext &Context, const Function &F,
                       RecipeAnalysis &Recipes,
                       ArrayRef<const Instruction *> AmbiguousUsers,
                       const CallGraph &Calls);

} // namespace structurize

#endif
