// Builds the multiplexers of a plan.

#ifndef STRUCTURIZE_APPLY_MULTIPLEX_H
#define STRUCTURIZE_APPLY_MULTIPLEX_H

#include "apply/Apply.h"
#include "apply/Slots.h"

namespace structurize {

/// Fills in Blocks for the nodes that the round adds.
Error applyRound(const engine::Round &Planned, BlockTable &Blocks,
                 SlotTable &Slots, TargetInterface &Target);

/// Makes a jump, with selects, of a two-way branch that has one target, or of a
/// switch whose edges are all alike.
void foldBranch(Operation *Branch, TargetInterface &Target);

} // namespace structurize

#endif
