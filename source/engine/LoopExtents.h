// How far a loop without a hint may reach, and where the blocks that are
// sensitive to that have to stand. All of these functions need a reducible
// graph that is numbered as by WorkingGraph::ordered().

#ifndef STRUCTURIZE_ENGINE_LOOPEXTENTS_H
#define STRUCTURIZE_ENGINE_LOOPEXTENTS_H

#include "engine/MainExits.h"

namespace structurize::engine {

/// Returns, for each loop, the block from which code is after it under both
/// standard readings: its only exit, or else the first block outside it that
/// every way out passes. That is NoNode if there is no such block, for a
/// waterfall loop, and for every loop unless Rules.TrustsOnlyExit.
MainExits findCertainExits(const Problem &Input, const CycleForest &Loops,
                           const Tree &Dominators, const Policy &Rules);

/// Finds the blocks that have to stay inside a loop because they use an index
/// that is uniform only there, or lead to a block that does. Returns, for each,
/// the header of the first such loop; it must not leave that loop or a later
/// one. All other blocks get NoNode, and so does one with a workgroup barrier.
Table<Node, Node>
findIndexConstraints(const Problem &Input, const Policy &Rules,
                     const CycleForest &Loops,
                     const Table<Node, LaneGroup> &RequiredGroups);

/// Returns, for each block, the group of lanes that has to be together there,
/// so that the block must come after every loop that this group leaves in
/// different iterations. That is so if the block has a convergent operation, or
/// if it heads a construct that has one inside or in its merge block.
/// MayStandInLoop has the blocks that some standard reading puts into such a
/// loop although they are outside its cycle.
Table<Node, LaneGroup> findRequiredGroups(const Problem &Input,
                                          const CycleForest &Loops,
                                          const Tree &Dominators,
                                          const NodeSet &MayStandInLoop);

} // namespace structurize::engine

#endif
