// The oracle judges every option, every pass and the lane check, on seeded
// graphs and on what glslang makes of seeded GLSL.

#include "oracle/Trials.h"
#include "support/Fixture.h"
#include "support/RandomGlsl.h"

namespace structurize::test {
namespace {

class Seeded : public testing::TestWithParam<uint32_t> {
protected:
  /// Takes this shard's Count seeds.
  static void forEachSeed(uint32_t Count,
                          function_ref<void(uint32_t, Picker)> Try) {
    for (uint32_t Seed :
         llvm::seq(GetParam() * Count, (GetParam() + 1) * Count)) {
      SCOPED_TRACE(Seed);
      std::mt19937 Random(Seed);
      Try(Seed, [&](uint32_t Below) { return Random() % Below; });
    }
  }

  void tryEach(uint32_t Count, function_ref<Words(uint32_t, Picker)> Make) {
    forEachSeed(Count, [&](uint32_t Seed, Picker Pick) {
      Trials Sample(Make(Seed, Pick), Pick, Counts);
      if (!Sample.canJudge())
        return;
      for (uint32_t Kind : llvm::seq(Trials::Kinds))
        EXPECT_NO_THROW(Sample.run(Kind));
      // Few of these change any lanes.
      for (int Try = 0; Try < 3; ++Try)
        EXPECT_NO_THROW(Sample.tryPlantedFault());
    });
  }

  Tally Counts;
};

} // namespace

TEST_P(Seeded, GraphsKeepTheirLanesOrSaySo) {
  tryEach(150, [](uint32_t Seed, Picker Pick) {
    return structuredSample(Seed % 4 == 0 ? randomGraph(Seed)
                                          : reducibleGraph(3 + Pick(14), Pick),
                            Pick);
  });
  EXPECT_GT(Counts.Salvaged, 30U);
  EXPECT_GT(Counts.Faults, 5U);
  EXPECT_GT(Counts.Mended, 100U);
  EXPECT_GT(Counts.Refused, 5U);
  EXPECT_LT(Counts.Refused, Counts.Stripped / 2);
  EXPECT_GT(Counts.ProvedUniform, 500U);
}

TEST_P(Seeded, ShadersKeepTheirLanesOrSaySo) {
  tryEach(8, [](uint32_t Seed, Picker) {
    return compileGlsl(randomGlsl(Seed, Ballots::Unused));
  });
  EXPECT_GT(Counts.Transformed[api::Pass::Sccp], 2U);
  EXPECT_GT(Counts.ProvedUniform, 50U);
}

TEST_P(Seeded, BarriersInOpenCyclesGetAllLanes) {
  constexpr uint32_t Count = 200;
  forEachSeed(Count, [&](uint32_t, Picker Pick) {
    EXPECT_NO_THROW(
        tryBarrierInCycle(randomGraph(2 + Pick(8), 40, Pick), Pick, Counts));
  });
  EXPECT_GT(Counts.SharedHeaders, Count / 8);
  EXPECT_GT(Counts.IrreducibleCycles, Count / 8);
}

TEST_P(Seeded, LoopsKeepTheirMeaningThroughThePasses) {
  constexpr uint32_t Count = 100;
  forEachSeed(Count, [&](uint32_t, Picker Pick) {
    Trials Own(structuredLoops(Pick), Pick, Counts);
    if (Own.canJudge()) {
      EXPECT_NO_THROW(Own.tryPasses());
    }
  });
  EXPECT_GT(Counts.Transformed[api::Pass::Whilify], Count / 4);
  EXPECT_GT(Counts.Transformed[api::Pass::ThreadJumps], Count / 4);
}

INSTANTIATE_TEST_SUITE_P(Lanes, Seeded, testing::Range(0U, 2U));

} // namespace structurize::test
