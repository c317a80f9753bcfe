// Functions in which many values are live at once.

#include "oracle/Oracle.h"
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
  for (uint32_t Seed : llvm::seq(4U)) {
    Emulator Own(250 + 50 * Seed, 256 - 32 * Seed, Seed);
    Words Output =
        lift(Own.binary(InPhis), {.max_depth = Seed % 2 == 0 ? 4U : 127U})
            .Binary;
    EXPECT_GT(count(Output, Op::OpVariable), 100U) << Seed;
    std::vector<uint32_t> Expected = Own.predict();
    Simulation Run = simulate(parsed(Output), LooseJoins::Meet, 2, 2);
    Expected.resize(4);
    EXPECT_EQ(Run.Undefined, "");
    EXPECT_EQ(Run.buffer(4), Expected) << Seed;
  }
}

TEST(Registers, KeepTheirValuesOnTheDriver) {
  if (!driverIsSound())
    GTEST_SKIP() << UnsoundDriver;
  Emulator Own(30, 24, 0);
  std::vector<uint32_t> Expected = Own.predict();
  for (const Words &Output :
       {lift(Own.binary(InPhis)).Binary,
        lift(Own.binary(InVariables), {.passes = {api::Pass::Mem2Reg}})
            .Binary}) {
    std::vector<uint32_t> Buffer = execute(Output);
    Buffer.resize(Expected.size());
    EXPECT_EQ(Buffer, Expected);
  }
}

TEST(Registers, ThatCrossADispatchLoopShareVariables) {
  auto VariablesAt = [](uint32_t Blocks) {
    Program Own(familyGraph("loop-nests", Blocks));
    return count(lift(Own.binary(), {.max_depth = 4}).Binary, Op::OpVariable);
  };
  EXPECT_GT(VariablesAt(90), 0U);
  EXPECT_EQ(VariablesAt(900), VariablesAt(90));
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
