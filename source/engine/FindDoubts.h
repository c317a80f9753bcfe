// Finds the doubts of a placement: the sensitive blocks for which it had to
// guess which lanes run them together.

#ifndef STRUCTURIZE_ENGINE_FINDDOUBTS_H
#define STRUCTURIZE_ENGINE_FINDDOUBTS_H

#include "engine/UndecidedLoops.h"

namespace structurize::engine {

/// Undecided must have been told of each loop of Placed. WidestLoopOf has, for
/// each block, an undecided loop that some standard reading puts it in although
/// it is outside the cycle, or NoCycle. RequiredGroups is the result of
/// findRequiredGroups.
std::vector<Doubt> findDoubts(const Problem &Input, const Policy &Rules,
                              const CycleForest &Natural,
                              const Placement &Placed,
                              const UndecidedLoops &Undecided,
                              const Table<Node, CycleIndex> &WidestLoopOf,
                              const Table<Node, LaneGroup> &RequiredGroups);

} // namespace structurize::engine

#endif
