// Asks the engine for a function's plan, for either value of --form.

#ifndef STRUCTURIZE_TARGET_SPIRV_LIFT_PLANFUNCTION_H
#define STRUCTURIZE_TARGET_SPIRV_LIFT_PLANFUNCTION_H

#include "target/spirv/lift/LiftState.h"

namespace structurize {

/// Plans State.Blocks, which Input describes. It then makes the changes that
/// depend on the plan but must precede applying it: to switches, to loop
/// controls, and to the values that will cross added constructs.
///
/// Fails if no plan fits, if lanes are in doubt and no guess is allowed, or if
/// a value cannot be brought to its uses.
Expected<engine::Plan> planFunction(LiftState &State, engine::Problem Input,
                                    engine::Policy Rules);

} // namespace structurize

#endif
