// The oracle against the driver, wherever the rules leave the driver no choice.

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

/// False if the shader's result is open, so that nothing was compared.
static bool expectAgreement(const Words &Binary, unsigned GroupSize) {
  constexpr unsigned Groups = 4;
  Module M = parsed(Binary);
  std::vector<uint32_t> Real = execute(Binary);
  auto Predict = [&](LooseJoins Joins) {
    Simulation Run = simulate(M, Joins, Groups * GroupSize,
                              std::min(GroupSize, subgroupSize()));
    EXPECT_EQ(Run.Undefined, "");
    return Run.buffer(Real.size());
  };
  std::vector<uint32_t> Predicted = Predict(LooseJoins::Meet);
  if (Predicted != Predict(LooseJoins::StayApart))
    return false;
  EXPECT_EQ(Real, Predicted);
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
    Program Own(
        reducibleGraph(10, [&](uint32_t Below) { return Random() % Below; }));
    Own.Voters = {Seed % 3, 3 + Seed % 2, 5 + Seed % 5, 9};
    auto Exits = Seed % 2 == 0 ? api::LoopExits::Inside : api::LoopExits::After;
    if (Own.terminates())
      Compared += expectAgreement(lift(Own.binary(), {.loop_exits = Exits,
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
  auto Why = [](StringRef Body) {
    return simulate(parsed(voting(Body)), LooseJoins::Meet).Undefined;
  };
  EXPECT_THAT(Why("uint unset; v = unset;"), testing::HasSubstr("undefined"));
  EXPECT_THAT(Why("while (lane != 99u) ++v;"),
              testing::HasSubstr("does not end"));
  EXPECT_THAT(Why("mediump uint small = lane << 16; v = small;"),
              testing::HasSubstr("undefined"));
  EXPECT_EQ(Why("mediump uint small = lane << 8; v = small;"), "");
}

} // namespace structurize::test
