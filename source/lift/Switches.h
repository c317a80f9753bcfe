// Rewrites the switches that some consumers get wrong.

#ifndef STRUCTURIZE_LIFT_SWITCHES_H
#define STRUCTURIZE_LIFT_SWITCHES_H

#include "ir/ValuePool.h"

namespace structurize {

/// Drops the labels that have the default's target, for which naga computes
/// wrong values. Their edges must pass what the default's does.
void dropLabelsOfDefault(spirv::SwitchOp Switch);

/// Gives a switch on more than 32 bits a selector that numbers its labels.
/// GLSL and HLSL have no such switch, and SPIRV-Cross refuses it.
void narrowSelector(spirv::SwitchOp Switch, ValuePool &Pool);

} // namespace structurize

#endif
