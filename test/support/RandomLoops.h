// Generates random loops directly as SPIR-V, to test the passes without the
// cost of starting a compiler.

#ifndef STRUCTURIZE_TEST_RANDOMLOOPS_H
#define STRUCTURIZE_TEST_RANDOMLOOPS_H

#include "spirv/binary/Tools.h"

namespace structurize::test {

/// A compute shader without merges, whose values are in variables. It has
/// rotated loops as LLVM leaves them, loops that only resemble those, and
/// dispatch loops. Its numbers lie near zero and near the ends of the signed
/// and unsigned ranges, where wrapping matters. Its ballots are not used. Pick
/// returns a random number below its argument.
Words randomLoops(function_ref<uint32_t(uint32_t)> Pick);

} // namespace structurize::test

#endif
