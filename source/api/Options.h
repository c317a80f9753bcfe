// Checks the user's options, and translates them for lifting.

#ifndef STRUCTURIZE_API_OPTIONS_H
#define STRUCTURIZE_API_OPTIONS_H

#include "spirv-structurize/options.hpp"
#include "support/Failure.h"
#include "target/spirv/lift/Lift.h"

namespace structurize {

/// Fails with Fault::InvalidOptions if an option is unknown, out of range or in
/// conflict with another.
Error checkOptions(const spirv_structurize::Options &Options);

/// The pass's option without its dashes, such as "sccp". The C API can pass any
/// number, so there may be no such pass.
std::optional<StringRef> findPassName(spirv_structurize::Pass Kind);

/// The largest id bound that a module may have.
uint32_t maxBoundOf(const spirv_structurize::Options &Options);

/// The options for lifting, with the policy held to the validator's limits. The
/// form is always early-exit; a caller that obeys --form sets that itself.
LiftOptions liftOptionsOf(const spirv_structurize::Options &Options);

} // namespace structurize

#endif
