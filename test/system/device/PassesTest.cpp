// The prover does not cover the passes, so the driver judges them.

#include "support/Effort.h"
#include "support/Fixture.h"
#include "support/RandomGlsl.h"
#include "support/SoundDriver.h"

namespace structurize::test {
namespace {

class RandomShaders : public testing::TestWithParam<uint32_t> {};

} // namespace

TEST_P(RandomShaders, ComputeTheSameAfterThePasses) {
  if (!driverIsSound())
    GTEST_SKIP() << UnsoundDriver;
  for (uint32_t Seed : llvm::seq(GetParam(), GetParam() + sampleSize(20))) {
    SCOPED_TRACE(Seed);
    Words Original = compileGlsl(randomGlsl(Seed));
    api::Options Options = AllPasses;
    Options.portable = Seed % 4 == 2;
    if (Seed % 4 == 3)
      Options.form = api::Form::SingleExit;
    // The other passes need --mem2reg before them.
    std::rotate(Options.passes.begin() + 1,
                Options.passes.begin() + 1 + Seed % 3, Options.passes.end());
    Words Input = Seed % 4 == 0 ? Original : stripMerges(Original);
    EXPECT_EQ(execute(lift(Input, Options).Binary), execute(Original));
  }
}

// Lavapipe 26.2 miscompiles about 1 in 400 of these shaders as glslang writes
// them, so a failure on another seed may be the driver's fault.
INSTANTIATE_TEST_SUITE_P(, RandomShaders, testing::Range(0U, 100U, 20U));

} // namespace structurize::test
