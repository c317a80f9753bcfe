// Whether a module is sound apart from its structure.

#ifndef STRUCTURIZE_CHECK_WELLFORMED_H
#define STRUCTURIZE_CHECK_WELLFORMED_H

#include "binary/Module.h"

namespace structurize {

/// Checks what later stages rely on and structurizing cannot mend: ids are
/// defined, phis match their predecessors, definitions dominate their uses, and
/// branches test values of the right type. Merge instructions are not looked
/// at.
Error checkWellFormed(const Module &M);

} // namespace structurize

#endif
