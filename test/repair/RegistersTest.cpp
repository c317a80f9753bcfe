// Functions in which many values are live at once.

#include "support/Emulator.h"
#include "support/Fixture.h"
#include "support/SoundDriver.h"

namespace structurize::test {

using enum Emulator::Held;

TEST(Registers, TakeAboutOneVariableEach) {
  constexpr uint32_t Registers = 64;
  for (uint32_t Blocks : {600, 1200}) {
    Words Output = lift(Emulator(Blocks, Registers, 0).binary(InPhis)).Binary;
    EXPECT_GT(count(Output, Op::OpVariable), Registers / 2) << Blocks;
    EXPECT_LT(count(Output, Op::OpVariable), Registers * 3 / 2) << Blocks;
  }
}

TEST(Registers, KeepTheirValuesInSharedVariables) {
  if (!driverIsSound())
    GTEST_SKIP() << UnsoundDriver;
  unsigned Spilled = 0;
  for (uint32_t Seed : llvm::seq(12U)) {
    Emulator Own(30 + 3 * Seed, 24 + 4 * Seed, Seed);
    Words Input = Own.binary(Seed % 4 == 3 ? InVariables : InPhis);
    api::Options Options{.max_depth = Seed % 2 == 0 ? 4U : 127U};
    if (Seed % 4 == 3)
      Options.passes = {api::Pass::Mem2Reg};
    Words Output = lift(Input, Options).Binary;
    if (count(Output, Op::OpVariable) > count(Input, Op::OpVariable))
      ++Spilled;
    std::vector<uint32_t> Expected = Own.predict(), Buffer = execute(Output);
    Buffer.resize(Expected.size());
    EXPECT_EQ(Buffer, Expected) << Seed;
  }
  EXPECT_GE(Spilled, 6U);
}

TEST(Registers, StopTripCountsAtTheirBudget) {
  auto StatsOf = [](uint32_t Blocks, api::Stats Format) {
    return api::structurize(Emulator(Blocks, 256, 0).binary(InVariables),
                            {.stats = Format})
        .stats;
  };
  using testing::HasSubstr;
  EXPECT_THAT(StatsOf(8, api::Stats::Json),
              HasSubstr("\"trip_counts_complete\":true"));
  EXPECT_THAT(StatsOf(1000, api::Stats::Json),
              HasSubstr("\"trip_counts_complete\":false"));
  EXPECT_THAT(StatsOf(1000, api::Stats::Text),
              HasSubstr("trip counts stopped at their budget"));
}

} // namespace structurize::test
