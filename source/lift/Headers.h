// Gives each declared construct a header of its own.

#ifndef STRUCTURIZE_LIFT_HEADERS_H
#define STRUCTURIZE_LIFT_HEADERS_H

#include "mend/Merges.h"
#include "read/ReadFunction.h"

namespace structurize {

/// The hints for a function that was just read. A block that heads several
/// constructs is split, unless the hints are not to name blocks.
MergeTable separateHeaders(const FlatFunction &Flat, const Function &Source,
                           const MergeReading &Reading, bool NamesBlocks);

} // namespace structurize

#endif
