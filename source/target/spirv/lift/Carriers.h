// Decides whether phis or local variables carry values across the constructs
// that a plan adds.

#ifndef STRUCTURIZE_TARGET_SPIRV_LIFT_CARRIERS_H
#define STRUCTURIZE_TARGET_SPIRV_LIFT_CARRIERS_H

#include "target/spirv/lift/LiftState.h"

namespace structurize {

/// Returns whether the function is likely to need many registers: it has many
/// local variables, or many phis in one block.
bool hasManyRegisters(const BlockTable &Blocks);

/// Demotes the function's phis to variables if too many values would cross one
/// block of the plan. For the phis that stay, it fills in SlotGroups of
/// State.Target. Graph is that of State.Blocks, and the plan must not be
/// applied yet. Fails as rematerializeValues does.
Error chooseCarriers(LiftState &State, const Digraph &Graph,
                     const engine::Plan &Planned);

} // namespace structurize

#endif
