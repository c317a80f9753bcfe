// Counts the loops that test at the top.

#ifndef STRUCTURIZE_TEST_LOOPCOUNT_H
#define STRUCTURIZE_TEST_LOOPCOUNT_H

#include "binary/Module.h"

namespace structurize::test {

struct LoopCount {
  LoopCount &operator+=(const LoopCount &More) {
    All += More.All;
    TestFirst += More.TestFirst;
    return *this;
  }

  unsigned All = 0;
  unsigned TestFirst = 0;
};

/// In GLSL, HLSL or OpenCL C with a loop to a line: a `for` or a `while` whose
/// test is a comparison.
LoopCount countLoopsInText(StringRef Text);

/// In what SPIRV-Cross prints, leaving out the loops that cannot repeat.
LoopCount countPrintedLoops(const Words &Binary);

/// In the entry points of a structured module that SPIRV-Cross cannot print, by
/// its rules: the header holds one expression and branches to the merge block,
/// which has no phi, and the continue block ends in a plain branch.
LoopCount countLoopsByShape(const Words &Binary);

} // namespace structurize::test

#endif
