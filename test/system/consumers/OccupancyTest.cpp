// Checks that results take about as many registers and instructions on AMD's
// compiler as their originals do.

#include "support/Emulator.h"
#include "support/Fixture.h"
#include "system/consumers/Consumers.h"

namespace structurize::test {
namespace {

class Occupancy : public testing::Test {
protected:
  void SetUp() override {
    if (!hasRadv())
      GTEST_SKIP() << "needs RADV";
  }
};

} // namespace

TEST_F(Occupancy, OfAnEmulatorIsThatOfItsVariablesInEveryForm) {
  using enum api::Pass;
  using enum Emulator::Storage;
  std::array<std::vector<GpuCost>, 3> Ratios;
  std::vector<GpuCost> InPhisAlone;
  for (uint32_t Seed : llvm::seq(4U)) {
    Emulator Guest(16, 48, Seed);
    auto CostOf = [&](Emulator::Storage Form, std::vector<api::Pass> Passes) {
      return costOnRadv(
          lift(Guest.binary(Form), {.passes = std::move(Passes)}).Binary);
    };
    GpuCost Variables = CostOf(InVariables, {});
    Ratios[0].push_back(CostOf(InPhis, {}) / Variables);
    Ratios[1].push_back(CostOf(InPhis, {Sccp}) / Variables);
    Ratios[2].push_back(
        CostOf(InVariables, {Mem2Reg, ThreadJumps, Sccp, Reg2Mem}) / Variables);
    InPhisAlone.push_back(CostOf(InVariables, {Mem2Reg}) / Variables);
  }
  for (const std::vector<GpuCost> &Form : Ratios) {
    EXPECT_LE(meanOf(Form).Registers, 1.15);
    EXPECT_LE(meanOf(Form).Instructions, 1.15);
  }
  EXPECT_GT(meanOf(InPhisAlone).Registers, 1.15)
      << "this compiler no longer minds phis";
}

TEST_F(Occupancy, OfRealShadersIsThatOfTheirOriginals) {
  std::vector<GpuCost> Ratios;
  for (const Path &File : shadersIn("glsl", ".comp")) {
    Words Plain = compileWithoutHints(File);
    for (const Words &Original : {Plain, optimize(Plain)})
      Ratios.push_back(costOnRadv(lift(stripMerges(Original)).Binary) /
                       costOnRadv(Original));
  }
  // These shaders take about ten registers each, and a flag with three values
  // takes one more.
  EXPECT_LE(meanOf(Ratios).Registers, 1.02);
  EXPECT_LE(meanOf(Ratios).Instructions, 1.01);
}

} // namespace structurize::test
