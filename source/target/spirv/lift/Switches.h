// Rewrites the switches that some consumers get wrong.

#ifndef STRUCTURIZE_TARGET_SPIRV_LIFT_SWITCHES_H
#define STRUCTURIZE_TARGET_SPIRV_LIFT_SWITCHES_H

#include "engine/Policy.h"
#include "target/spirv/ir/Regions.h"
#include "target/spirv/ir/ValuePool.h"

namespace structurize {

/// Drops the labels that have the default's target, for which naga computes
/// wrong values. Their edges must pass what the default's does.
void dropLabelsOfDefault(spirv::SwitchOp Switch);

/// Gives a switch on more than 32 bits a selector that numbers its labels.
/// GLSL and HLSL have no such switch, and SPIRV-Cross refuses it.
void narrowSelector(spirv::SwitchOp Switch, ValuePool &Pool);

/// Leads all returns to one block, if a switch could have many cases that
/// return and a phi can hold their value. Mesa nests each such case in the one
/// before, and lavapipe computes wrong values at that depth. WhereAllowed says
/// which switches may keep that shape.
void joinReturnsOfWideSwitch(FuncOp Function, const MergeTable &Hints,
                             engine::Allowed WhereAllowed);

} // namespace structurize

#endif
