// Turns the input's merge instructions into hints, and gives each construct
// that they declare a header of its own.

#ifndef STRUCTURIZE_TARGET_SPIRV_LIFT_HEADERS_H
#define STRUCTURIZE_TARGET_SPIRV_LIFT_HEADERS_H

#include "spirv/check/Merges.h"
#include "target/spirv/read/ReadFunction.h"

namespace structurize {

/// How much of each merge instruction its hint passes on.
enum class HintContent : uint8_t { BlocksAndControls, ControlsOnly };

/// Returns the hints for Flat, which must just have been read from Source. A
/// block that heads both a loop and a selection is split. So is one that heads
/// two loops, unless only controls are passed on; they then count as one loop.
MergeTable separateHeaders(const FlatFunction &Flat, const Function &Source,
                           const MergeAnalysis &InputMerges,
                           HintContent Content);

} // namespace structurize

#endif
