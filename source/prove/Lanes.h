// The part of the proof that is about several lanes.

#ifndef STRUCTURIZE_PROVE_LANES_H
#define STRUCTURIZE_PROVE_LANES_H

#include "meaning/CallGraph.h"
#include "prove/Routes.h"

namespace structurize {

/// Whether F has a sensitive operation, and a merge that may say something of
/// it.
bool promisesLanes(const Function &F, const CallGraph &Calls);

/// Adds a difference for each block with a sensitive operation where the old
/// function's merges say which lanes run it together, and the new one's do not
/// say the same. Calls is that of the old module.
void compareLanes(const Pairing &Both, const std::deque<Route> &Routes,
                  const CallGraph &Calls, std::vector<Remark> &Differences);

} // namespace structurize

#endif
