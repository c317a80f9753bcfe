// Shaders for the passes to work on, with no compiler in between.

#ifndef STRUCTURIZE_TEST_RANDOMLOOPS_H
#define STRUCTURIZE_TEST_RANDOMLOOPS_H

#include "binary/Tools.h"

namespace structurize::test {

/// A compute shader without merges, whose values are in variables. It has loops
/// as LLVM leaves them, loops that only look so, and dispatch loops. Its
/// numbers lie near zero and near the ends of both ranges, and its ballots are
/// not used.
Words randomLoops(function_ref<uint32_t(uint32_t)> Pick);

} // namespace structurize::test

#endif
