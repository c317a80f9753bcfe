// The tests of flags in a result, and the jumps that they stand for.

#ifndef STRUCTURIZE_REPORT_FLAGS_H
#define STRUCTURIZE_REPORT_FLAGS_H

#include "prove/Understood.h"

namespace structurize {

/// Whether a block of After is one that was added to branch on a flag.
bool testsFlag(const Module &Before, const Module &After, const Function &F,
               Node Block);

struct FlagTest {
  struct Jump {
    /// Blocks of the input. To is zero where From ends the function.
    Id From;
    Id To;
    /// How many tests it passes on its way.
    size_t Tests = 0;
  };

  Id Block;
  /// The phi, select or variable that it tests.
  Id Flag;
  /// How many of the input's jumps pass it, and the few that pass most tests.
  uint64_t JumpCount = 0;
  SmallVector<Jump, 2> Dearest;
};

struct FlagUse {
  std::vector<FlagTest> Tests;
  /// False if some jump could not be followed, as after a pass changed it.
  bool IsComplete = true;
};

class FlagFinder {
public:
  FlagFinder(const Module &Before, const Module &After)
      : Before(Before), After(After) {}

  FlagUse find(const Function &Old, const Function &New);

private:
  const Module &Before;
  const Module &After;
  std::optional<GlueRules> Rules;
};

} // namespace structurize

#endif
