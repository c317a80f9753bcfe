// Runs the trials of oracle/Trials.h on random graphs and on random GLSL. Each
// test also checks that enough of its trials met the situations they are for.

#include "oracle/Trials.h"
#include "support/Effort.h"
#include "support/Fixture.h"
#include "support/RandomGlsl.h"

namespace structurize::test {
namespace {

class Seeded : public testing::TestWithParam<uint32_t> {
protected:
  /// Each parameter has a separate range of Count seeds. Tries the first Taken.
  static void forEachSeed(uint32_t Count, uint32_t Taken,
                          function_ref<void(uint32_t, RandomSource)> Try) {
    uint32_t FirstSeed = GetParam() * Count;
    for (uint32_t Seed : llvm::seq(FirstSeed, FirstSeed + Taken)) {
      SCOPED_TRACE(Seed);
      std::mt19937 Random(Seed);
      Try(Seed, [&](uint32_t Below) { return Random() % Below; });
    }
  }

  void tryEach(uint32_t Count, uint32_t Taken,
               function_ref<Words(uint32_t, RandomSource)> Make) {
    forEachSeed(Count, Taken, [&](uint32_t Seed, RandomSource Pick) {
      Trials Sample(Make(Seed, Pick), Pick, Counts);
      if (!Sample.canJudge())
        return;
      for (uint32_t Kind : llvm::seq(Trials::NumTrials))
        EXPECT_NO_THROW(Sample.run(Kind));
      // This trial is repeated, since few of its restructurings change lanes.
      for (int Try = 0; Try < 3; ++Try)
        EXPECT_NO_THROW(Sample.tryPlantedFault());
    });
  }

  TrialStatistics Counts;
};

} // namespace

TEST_P(Seeded, GraphsKeepTheirLanesOrSaySo) {
  tryEach(150, sampleSize(150), [](uint32_t Seed, RandomSource Pick) {
    return structuredSample(Seed % 4 == 0 ? randomGraph(Seed)
                                          : reducibleGraph(3 + Pick(14), Pick),
                            Pick);
  });
  EXPECT_GT(Counts.Salvaged, sampleSize(30));
  // Faults and refusals are so rare that the small sample may have only one.
  EXPECT_GT(Counts.Faults, runsFullTests() ? 5U : 0U);
  EXPECT_GT(Counts.Mended, sampleSize(100));
  EXPECT_GT(Counts.Refused, runsFullTests() ? 5U : 0U);
  EXPECT_LT(Counts.Refused, Counts.Stripped / 2);
  EXPECT_GT(Counts.ProvedUniform, sampleSize(500));
}

TEST_P(Seeded, ShadersKeepTheirLanesOrSaySo) {
  constexpr uint32_t Count = 8;
  tryEach(Count, Count, [](uint32_t Seed, RandomSource) {
    return compileGlsl(randomGlsl(Seed, Ballots::Unused));
  });
  EXPECT_GT(Counts.Transformed[api::Pass::Sccp], 2U);
  EXPECT_GT(Counts.ProvedUniform, 50U);
}

TEST_P(Seeded, BarriersInOpenCyclesGetAllLanes) {
  constexpr uint32_t Count = 200;
  forEachSeed(Count, Count, [&](uint32_t, RandomSource Pick) {
    EXPECT_NO_THROW(
        tryBarrierInCycle(randomGraph(2 + Pick(8), 40, Pick), Pick, Counts));
  });
  EXPECT_GT(Counts.SharedHeaders, Count / 8);
  EXPECT_GT(Counts.IrreducibleCycles, Count / 8);
}

TEST_P(Seeded, LoopsKeepTheirMeaningThroughThePasses) {
  constexpr uint32_t Count = 100;
  uint32_t Taken = sampleSize(Count);
  forEachSeed(Count, Taken, [&](uint32_t, RandomSource Pick) {
    Trials Sample(structuredLoops(Pick), Pick, Counts);
    if (Sample.canJudge()) {
      EXPECT_NO_THROW(Sample.tryPasses());
    }
  });
  EXPECT_GT(Counts.Transformed[api::Pass::Whilify], Taken / 4);
  EXPECT_GT(Counts.Transformed[api::Pass::ThreadJumps], Taken / 4);
}

INSTANTIATE_TEST_SUITE_P(Lanes, Seeded, testing::Range(0U, 2U));

} // namespace structurize::test
