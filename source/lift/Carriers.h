// Decides how values get across the constructs that a plan adds.

#ifndef STRUCTURIZE_LIFT_CARRIERS_H
#define STRUCTURIZE_LIFT_CARRIERS_H

#include "lift/Lifting.h"

namespace structurize {

/// Whether the function has many local variables, or many phis in one block.
bool hasManyRegisters(const BlockTable &Blocks);

/// Puts the values into variables if they are many, and says which of the phis
/// that stay may share a slot. The plan must not be applied yet.
Error chooseCarriers(Lifting &Lift, const engine::Plan &Planned);

} // namespace structurize

#endif
