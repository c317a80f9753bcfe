// The lane check: whether the same lanes of a subgroup run each operation
// together in both functions. It concerns only sensitive operations, those
// whose behaviour depends on that; see spirv/meaning/Operations.h.

#ifndef STRUCTURIZE_SPIRV_PROVE_LANES_H
#define STRUCTURIZE_SPIRV_PROVE_LANES_H

#include "spirv/meaning/CallGraph.h"
#include "spirv/prove/Routes.h"

namespace structurize {

/// Whether F has both a sensitive operation and a merge instruction. If not, it
/// promises nothing about lanes, and there is nothing to compare.
bool needsLaneCheck(const Function &F, const CallGraph &Calls);

/// Adds a remark for each block with a sensitive operation where the old
/// function's merges say which lanes run it together, and the new function's
/// merges do not say the same. Calls must be the call graph of the old module.
void compareLanes(const Pairing &Pair, const std::deque<Route> &Routes,
                  const CallGraph &Calls, std::vector<Remark> &Differences);

} // namespace structurize

#endif
