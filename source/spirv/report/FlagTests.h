// Finds the tests of flags in a result, for the statistics and the pictures.
//
// Where SPIR-V has no legal branch for a jump of the input, lanes set a flag
// that names their target and go to a merge block, and a later block tests the
// flag. Each test costs time on the GPU, so the report says which jumps need
// it.

#ifndef STRUCTURIZE_SPIRV_REPORT_FLAGTESTS_H
#define STRUCTURIZE_SPIRV_REPORT_FLAGTESTS_H

#include "spirv/prove/GlueRules.h"

namespace structurize {

/// Whether Block, of the function F of After, was added to branch on a flag.
bool testsFlag(const Module &Before, const Module &After, const Function &F,
               Node Block);

struct FlagTest {
  /// An edge of the input.
  struct InputJump {
    /// The labels of its two blocks. To is NoId if From ends the function.
    Id From;
    Id To;
    /// How many tests of flags lanes pass in the output when they take it.
    size_t Tests = 0;
  };

  /// The label of the block that makes the test.
  Id Block;
  /// The phi, select or variable that it tests.
  Id Flag;
  /// How many of the input's jumps pass this test, and the few of them that
  /// pass the most tests, in descending order.
  uint64_t JumpCount = 0;
  SmallVector<InputJump, 2> CostliestJumps;
};

/// All the tests in one function.
struct FlagTests {
  std::vector<FlagTest> Tests;
  /// False if some jump could not be followed, as after a pass changed it.
  bool IsComplete = true;
};

class FlagTestFinder {
public:
  FlagTestFinder(const Module &Before, const Module &After)
      : Before(Before), After(After) {}

  /// New is what became of the function Old.
  FlagTests find(const Function &Old, const Function &New);

private:
  const Module &Before;
  const Module &After;
  /// Made on first use, since most modules have no flags.
  std::optional<GlueRules> Rules;
};

} // namespace structurize

#endif
