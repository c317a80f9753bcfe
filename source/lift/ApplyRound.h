// Builds the multiplexers of a plan.

#ifndef STRUCTURIZE_LIFT_APPLYROUND_H
#define STRUCTURIZE_LIFT_APPLYROUND_H

#include "lift/Apply.h"
#include "lift/Slots.h"

namespace structurize {

/// Adds the round's multiplexers and forwarders to the region, and enters their
/// blocks in Blocks, which must have room for them. Fails as applyPlan does.
Error applyRound(const engine::Round &Round, BlockTable &Blocks,
                 SlotTable &Slots, TargetInterface &Target);

} // namespace structurize

#endif
