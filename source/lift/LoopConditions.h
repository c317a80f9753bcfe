// Saves the selection that would only turn a flag into a loop's condition.

#ifndef STRUCTURIZE_LIFT_LOOPCONDITIONS_H
#define STRUCTURIZE_LIFT_LOOPCONDITIONS_H

#include "lift/InterfaceTarget.h"

namespace structurize {

/// Gives a Condition to each loop of an applied plan that ends in a test of a
/// flag. Then takes the uses away from the arguments that are only passed on.
void deriveLoopConditions(InterfaceTarget &Target);

} // namespace structurize

#endif
