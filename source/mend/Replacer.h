// Rewrites a function so that indices and branches choose, not pointers.

#ifndef STRUCTURIZE_MEND_REPLACER_H
#define STRUCTURIZE_MEND_REPLACER_H

#include "meaning/CallGraph.h"
#include "mend/Recipes.h"
#include "mend/Steps.h"

namespace structurize {

/// Made has all the recipes of F. Branching are the users that need a branch,
/// in the order of the blocks. Fails only if a branch would part lanes:
/// Choices.cpp has looked for all else that stands in the way.
Error replaceChoicesIn(Mending &Own, const Function &F, Recipes &Made,
                       ArrayRef<const Instruction *> Branching,
                       const CallGraph &Calls);

} // namespace structurize

#endif
