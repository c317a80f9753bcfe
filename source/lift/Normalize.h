// Brings the branches of a flat function into the form that lifting relies on.

#ifndef STRUCTURIZE_LIFT_NORMALIZE_H
#define STRUCTURIZE_LIFT_NORMALIZE_H

#include "apply/Apply.h"
#include "ir/Regions.h"

namespace structurize {

/// Erases unreachable blocks, and leaves each branch with two or more distinct
/// targets, each switch within the limit of cases, and all edges between two
/// blocks with the same arguments. A switch with a merge or a control may keep
/// one target, unless the result IsPortable. A case with several labels becomes
/// a join if it leads to a convergent operation. Returns the blocks in reverse
/// postorder.
BlockTable normalizeBranches(FuncOp Function, MergeTable &Hints,
                             bool IsPortable);

/// The defaults of the switches without a merge that lead to a convergent
/// operation. Lanes come to one with many selectors, but by one edge, so it
/// cannot be made a join. Graph is that of those blocks.
std::vector<Node> findCrowdedDefaults(const BlockTable &Blocks,
                                      const Digraph &Graph,
                                      const MergeTable &Hints);

} // namespace structurize

#endif
