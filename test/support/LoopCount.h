// Counts a shader's loops, and those that test their condition at the top.
// Tests use it to measure how many loops --whilify recovers.

#ifndef STRUCTURIZE_TEST_LOOPCOUNT_H
#define STRUCTURIZE_TEST_LOOPCOUNT_H

#include "spirv/binary/Module.h"

namespace structurize::test {

struct LoopCount {
  LoopCount &operator+=(const LoopCount &Other) {
    All += Other.All;
    TestFirst += Other.TestFirst;
    return *this;
  }

  unsigned All = 0;
  unsigned TestFirst = 0;
};

/// Counts in GLSL, HLSL or OpenCL C that starts each loop on a new line. A loop
/// tests first if it is a `for` or a `while` whose condition is a comparison.
LoopCount countLoopsInText(StringRef Text);

/// Counts in the GLSL that SPIRV-Cross prints, without the loops that cannot
/// repeat.
LoopCount countPrintedLoops(const Words &Binary);

/// Counts in the entry points of a structured module, for kernels, which
/// SPIRV-Cross cannot print. It applies the rules by which SPIRV-Cross prints a
/// loop that tests first: the header holds one expression and branches to the
/// merge block, which has no phi, and the continue block ends in a plain
/// branch.
LoopCount countLoopsByShape(const Words &Binary);

} // namespace structurize::test

#endif
