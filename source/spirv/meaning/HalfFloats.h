// Storage-only 16-bit floats. Without the Float16 capability, no phi or local
// variable can hold one. It can be widened to 32 bits, carried and narrowed
// again, but that may quiet a NaN or flush a denormal. So we prefer to load it
// again at its use, and widen it only where the change cannot be observed.

#ifndef STRUCTURIZE_SPIRV_MEANING_HALFFLOATS_H
#define STRUCTURIZE_SPIRV_MEANING_HALFFLOATS_H

#include "spirv/binary/Module.h"

namespace structurize {

/// Whether Value is such a float, or a vector of them, and User could tell that
/// it was widened on the way. It cannot if either is itself a conversion, which
/// is allowed to make the same changes.
bool isWideningObservable(const Module &M, const Instruction &Value,
                          const Instruction &User);

/// The loads of such floats that give the same result if they are repeated at
/// each of their uses in another block. It may miss some.
DenseSet<Id> findRepeatableHalfLoads(const Module &M);

} // namespace structurize

#endif
