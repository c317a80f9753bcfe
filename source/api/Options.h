// Checks the user's options, and translates them for lifting.

#ifndef STRUCTURIZE_API_OPTIONS_H
#define STRUCTURIZE_API_OPTIONS_H

#include "lift/Lift.h"
#include "spirv-structurize/options.hpp"

namespace structurize {

/// Why the options are wrong; empty if they are not.
std::string findWrongOption(const spirv_structurize::Options &Options);

/// The largest id bound that a module may have.
uint32_t maxBoundOf(const spirv_structurize::Options &Options);

/// Whether a function that is rebuilt goes without the blocks that its merges
/// name.
bool ignoresMerges(const spirv_structurize::Options &Options);

/// In the early-exit form, whatever the options say.
LiftOptions liftOptionsOf(const spirv_structurize::Options &Options);

} // namespace structurize

#endif
