// Without the Float16 capability, no phi or variable can hold a 16-bit float.
// It can be widened and narrowed again, but that may quiet a NaN or flush a
// denormal.

#ifndef STRUCTURIZE_MEANING_HALVES_H
#define STRUCTURIZE_MEANING_HALVES_H

#include "binary/Module.h"

namespace structurize {

/// Whether Value is such a float, or a vector of them, and User could tell that
/// it was widened on the way. A conversion at either end may do the same to it.
bool wideningMayShow(const Module &M, const Instruction &Value,
                     const Instruction &User);

/// The loads of such floats that give the same if they are repeated at each
/// use.
DenseSet<Id> findRepeatableHalfLoads(const Module &M);

} // namespace structurize

#endif
