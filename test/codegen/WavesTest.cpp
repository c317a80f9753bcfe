// HLSL through clang and the code generator, judged by the same shader in GLSL.

#include "oracle/Oracle.h"
#include "support/Effort.h"
#include "support/Fixture.h"
#include "support/RandomWaves.h"
#include "support/SoundDriver.h"

namespace structurize::test {
namespace {

class RandomWaves : public testing::TestWithParam<std::string> {};

} // namespace

/// Checks that the HLSL source computes what the GLSL one does, and returns the
/// module that the tool made of it.
static Words expectLanesOfGlsl(const ShaderPair &Sources,
                               StringRef Level = "-O3",
                               api::Options Options = {}) {
  Options.validator.target_env = "vulkan1.3";
  LiftOutput Structured = liftIr(hlslToIr(Sources.Hlsl, Level), Options);
  EXPECT_EQ(Structured.Messages, "");
  std::vector<uint32_t> Expected = predictBuffer(compileGlsl(Sources.Glsl));
  for (LooseJoins Joins : {LooseJoins::Meet, LooseJoins::StayApart})
    EXPECT_EQ(predictBuffer(Structured.Binary, Joins), Expected);
  if (driverIsSound()) {
    EXPECT_EQ(execute(Structured.Binary), Expected);
  }
  return Structured.Binary;
}

TEST_P(RandomWaves, RunWithTheLanesOfGlsl) {
  for (uint32_t Seed : llvm::seq(sampleSize(24))) {
    SCOPED_TRACE(Seed);
    expectLanesOfGlsl(randomWaveShaderPair(Seed), "-" + GetParam());
  }
}

INSTANTIATE_TEST_SUITE_P(, RandomWaves, testing::Values("O1", "O2", "O3"),
                         [](const auto &Info) { return Info.param; });

TEST(Waves, KeepTheirLanesUnderThePasses) {
  for (uint32_t Seed : llvm::seq(100U, 100 + sampleSize(8))) {
    SCOPED_TRACE(Seed);
    expectLanesOfGlsl(randomWaveShaderPair(Seed), "-O3", AllPasses);
  }
}

TEST(Waves, KeepTheirLanesThroughSpirvCross) {
  if (!driverIsSound())
    GTEST_SKIP() << UnsoundDriver;
  for (uint32_t Seed : llvm::seq(200U, 200 + sampleSize(6))) {
    SCOPED_TRACE(Seed);
    ShaderPair Sources = randomWaveShaderPair(Seed);
    EXPECT_EQ(
        execute(compileGlsl(printGlsl(liftIr(hlslToIr(Sources.Hlsl)).Binary))),
        predictBuffer(compileGlsl(Sources.Glsl)));
  }
}

/// Without the tokens, the graph would put the sum after the loop.
static const ShaderPair BeforeOnlyBreak = waveShaderPair(R"(
    while (true) {
      if (s % 4u == 0u) { s = SUM(s); break; }
      s = s * 3u / 2u + 1u;
    })");

TEST(Waves, StayBeforeALoopsOnlyBreak) { expectLanesOfGlsl(BeforeOnlyBreak); }

TEST(Waves, AreRefusedOnceLlcHasDroppedTheirTokens) {
  EXPECT_THAT(refusal(compileIrBare(hlslToIr(BeforeOnlyBreak.Hlsl))),
              testing::HasSubstr("give this tool the LLVM IR"));
}

// Following the merges that llc gives these would change their results.
TEST(Waves, AreRefusedWhereLlcHasMisplacedTheirMerges) {
  for (uint32_t Seed : {0U, 21U, 327U}) {
    SCOPED_TRACE(Seed);
    Words Input = compileIr(hlslToIr(randomWaveShaderPair(Seed).Hlsl, "-O1"));
    EXPECT_THAT(refusal(Input),
                testing::HasSubstr("give this tool the LLVM IR"));
    EXPECT_THAT(lift(Input, Guessing).Messages,
                testing::HasSubstr("LLVM's structurizer"));
  }
}

TEST(Waves, NeedNoFlagWhereBreakPathsMeet) {
  Words Output = expectLanesOfGlsl(waveShaderPair(R"(
      while (true) {
        s = s * 5u + 1u;
        if ((s & 12u) == 4u) { s = SUM(s); break; }
        if ((s & 48u) == 16u) { s = s * s + 3u; break; }
      })"));
  EXPECT_EQ(countDecisions(Output), 2U);
}

// Mesa nests what follows each break, and gets deep nests wrong.
TEST(Waves, AreRightAfterALongRowOfBreaks) {
  std::string Body = "while (true) { s += COUNT(true);";
  for (unsigned Exit : llvm::seq(120U))
    Body +=
        "s = s * 5u + MAX(id); if ((s >> 4) % 127u == " + std::to_string(Exit) +
        "u) break;";
  expectLanesOfGlsl(waveShaderPair(Body + "}"));
}

// LLVM's back end writes phis of pointers, which the tool mends. They are legal
// in IR, so a user who gave IR must get no warning about them.
TEST(Hlsl, WithoutWavesIsRightAndRaisesNoWarning) {
  for (uint32_t Seed : llvm::seq(sampleSize(24))) {
    SCOPED_TRACE(Seed);
    expectLanesOfGlsl(randomShaderPair(Seed), "-O3", {.strict = true});
  }
}

} // namespace structurize::test
