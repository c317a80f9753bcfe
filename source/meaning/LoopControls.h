// The table of loop controls: which are hints, and which assert something.

#ifndef STRUCTURIZE_MEANING_LOOPCONTROLS_H
#define STRUCTURIZE_MEANING_LOOPCONTROLS_H

#include "binary/Module.h"

namespace structurize {

/// A mask, and then the parameters of its bits.
using Control = SmallVector<uint32_t, 1>;

/// Whether the table knows this one bit.
bool isClassedLoopControl(uint32_t Bit);

/// For a loop that may go round more or less often than the declared one.
Control withoutAssertions(ArrayRef<uint32_t> Given);

/// Whether Given asserts nothing that Known does not.
bool assertsNoMore(ArrayRef<uint32_t> Given, ArrayRef<uint32_t> Known);

/// For a loop that may now also run no iteration.
Control withoutMinimum(ArrayRef<uint32_t> Given);

/// As much of an OpLoopControlINTEL as an OpLoopMerge of M can say.
Control asMergeControl(const Module &M, ArrayRef<uint32_t> Given);

} // namespace structurize

#endif
