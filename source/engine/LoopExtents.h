// How far a loop without a merge may reach, and where blocks that are sensitive
// to that have to stand.

#ifndef STRUCTURIZE_ENGINE_LOOPEXTENTS_H
#define STRUCTURIZE_ENGINE_LOOPEXTENTS_H

#include "engine/MainExits.h"

namespace structurize::engine {

/// For each loop, the block from which code is after it under both standard
/// readings: its only exit, or else the first block outside that every way out
/// passes. NoNode if there is none, and for a waterfall loop.
MainExits findCertainExits(const Problem &Input, const NaturalLoops &Loops,
                           const Tree &Dominators, const Policy &Rules);

/// For each block, the header from which on it has to stay in the loops that
/// dominate it, because it leads to a block that needs a uniform value; or
/// NoNode. A workgroup barrier is never held.
Table<Node, Node> findHolds(const Problem &Input, const Policy &Rules,
                            const Table<Node, LaneGroup> &Gatherings);

/// For each block, the group for whose sake it has to be after every loop that
/// divides the group: it, the construct that it heads or that construct's
/// merge block has a convergent operation. BesideLoop has the blocks that could
/// stand in such a loop beside its cycle.
Table<Node, LaneGroup> findGatherings(const Problem &Input,
                                      const NaturalLoops &Loops,
                                      const Tree &Dominators,
                                      const NodeSet &BesideLoop);

} // namespace structurize::engine

#endif
