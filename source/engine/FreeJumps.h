// Chooses the shapes that let jumps do without a flag.

#ifndef STRUCTURIZE_ENGINE_FREEJUMPS_H
#define STRUCTURIZE_ENGINE_FREEJUMPS_H

#include "engine/ScopeTree.h"

namespace structurize::engine {

/// Chooses the order of each scope's children, the fallthroughs and the
/// wrappers, and fills in the fields of Scope that sum up a subtree. The tree
/// must come fresh from buildScopeTree. These choices decide how many flags the
/// plan needs, but never whether it is right.
void chooseFreeJumps(ScopeTree &Scopes, const Problem &Input,
                     const Policy &Rules, ChoicePicker Pick);

} // namespace structurize::engine

#endif
