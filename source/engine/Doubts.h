// The blocks of a placement whose lanes are a guess.

#ifndef STRUCTURIZE_ENGINE_DOUBTS_H
#define STRUCTURIZE_ENGINE_DOUBTS_H

#include "engine/UndecidedLoops.h"

namespace structurize::engine {

/// Undecided must have followed Placed. MayHold has, for each block, an
/// undecided loop that some standard reading would put it in, or NoLoop.
/// Gatherings are those of findGatherings.
std::vector<Warning> findDoubts(const Problem &Input, const Policy &Rules,
                                const NaturalLoops &Natural,
                                const Placement &Placed,
                                const UndecidedLoops &Undecided,
                                const Table<Node, NaturalLoop> &MayHold,
                                const Table<Node, LaneGroup> &Gatherings);

} // namespace structurize::engine

#endif
