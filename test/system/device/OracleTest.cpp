// Checks the oracle against the driver, on shaders where the rules of
// reconvergence leave the driver no choice.

#include "oracle/Oracle.h"
#include "support/Fixture.h"
#include "support/RandomGlsl.h"
#include "support/SoundDriver.h"

namespace structurize::test {

static unsigned subgroupSize() {
  static const unsigned Size = execute(compileGlsl(R"(#version 460
      #extension GL_KHR_shader_subgroup_basic : require
      layout(local_size_x = 32) in;
      layout(binding = 0) buffer Out { uint size; };
      void main() { size = gl_SubgroupSize; })"))[0];
  return Size;
}

/// Returns false, and compares nothing, if the rules allow several results.
static bool expectAgreement(const Words &Binary, unsigned GroupSize) {
  constexpr unsigned Groups = 4;
  Module M = parsed(Binary);
  std::vector<uint32_t> FromDriver = execute(Binary);
  auto Predict = [&](LooseJoins Joins) {
    Simulation Run = simulate(M, Joins, Groups * GroupSize,
                              std::min(GroupSize, subgroupSize()));
    EXPECT_EQ(Run.Undefined, std::nullopt);
    return Run.buffer(FromDriver.size());
  };
  std::vector<uint32_t> Predicted = Predict(LooseJoins::Meet);
  if (Predicted != Predict(LooseJoins::StayApart))
    return false;
  EXPECT_EQ(FromDriver, Predicted);
  return true;
}

TEST(Oracle, AgreesWithTheDriverOnGlsl) {
  if (!driverIsSound())
    GTEST_SKIP() << UnsoundDriver;
  unsigned Compared = 0;
  for (uint32_t Seed : llvm::seq(16U)) {
    SCOPED_TRACE(Seed);
    Compared +=
        expectAgreement(compileGlsl(randomGlsl(Seed, Ballots::Hashed)), 8) ? 1
                                                                           : 0;
  }
  EXPECT_GE(Compared, 10U);
}

TEST(Oracle, AgreesWithTheDriverOnGraphs) {
  if (!driverIsSound())
    GTEST_SKIP() << UnsoundDriver;
  unsigned Compared = 0;
  for (uint32_t Seed : llvm::seq(60U)) {
    SCOPED_TRACE(Seed);
    std::mt19937 Random(Seed);
    Program Shader(
        reducibleGraph(10, [&](uint32_t Below) { return Random() % Below; }));
    Shader.Voters = {Seed % 3, 3 + Seed % 2, 5 + Seed % 5, 9};
    auto Exits = Seed % 2 == 0 ? api::LoopExits::Inside : api::LoopExits::After;
    if (Shader.terminates())
      Compared += expectAgreement(lift(Shader.binary(), {.loop_exits = Exits,
                                                         .guess_lanes = true})
                                      .Binary,
                                  32)
                      ? 1
                      : 0;
  }
  EXPECT_GE(Compared, 30U);
}

TEST(Oracle, LeavesAFallthroughOpen) {
  Module M =
      parsed(voting("switch (lane & 3u) { case 0u: v = 1u; case 1u: VOTE; }"));
  EXPECT_EQ(simulate(M, LooseJoins::Meet, 8, 8).buffer(8)[1], 0x33U);
  EXPECT_EQ(simulate(M, LooseJoins::StayApart, 8, 8).buffer(8)[1], 0x22U);
}

TEST(Oracle, StopsAtWhatIsUndefined) {
  auto Simulate = [](StringRef Body) {
    return simulate(parsed(voting(Body)), LooseJoins::Meet);
  };
  auto Mentions = [](const char *Text) {
    return testing::Optional(testing::HasSubstr(Text));
  };
  EXPECT_THAT(Simulate("uint unset; v = unset;").Undefined,
              Mentions("undefined"));
  EXPECT_THAT(Simulate("while (lane != 99u) ++v;").Undefined,
              Mentions("does not end"));
  EXPECT_THAT(Simulate("mediump uint small = lane << 16; v = small;").Undefined,
              Mentions("undefined"));
  EXPECT_EQ(Simulate("mediump uint small = lane << 8; v = small;").Undefined,
            std::nullopt);
}

} // namespace structurize::test
