// Tests functions in which many values are live at once, as the guest's
// registers are in code from an emulator. Lifting should keep such values in
// about one local variable each, and leave them in phis while they are few.

#include "oracle/Lane.h"
#include "oracle/Oracle.h"
#include "spirv/meaning/FunctionUniformity.h"
#include "support/Emulator.h"
#include "support/Fixture.h"
#include "support/SoundDriver.h"

#include "llvm/Support/FormatVariadic.h"

namespace structurize::test {

using enum Emulator::Storage;

static size_t countLocals(const Words &Binary) {
  Module M = parsed(Binary);
  return llvm::count_if(M.functions().front().All, [](const Instruction &I) {
    return I.is(Op::OpVariable);
  });
}

TEST(Registers, TakeAboutOneVariableEach) {
  constexpr uint32_t Registers = 64;
  for (uint32_t Blocks : {600, 1200}) {
    Words Output = lift(Emulator(Blocks, Registers, 0).binary(InPhis)).Binary;
    EXPECT_GT(countLocals(Output), Registers / 2) << Blocks;
    EXPECT_LT(countLocals(Output), Registers * 3 / 2) << Blocks;
  }
}

TEST(Registers, KeepTheirValuesInSharedVariables) {
  for (uint32_t Seed : llvm::seq(4U)) {
    Emulator Guest(250 + 50 * Seed, 256 - 32 * Seed, Seed);
    Words Output =
        lift(Guest.binary(InPhis), {.max_depth = Seed % 2 == 0 ? 4U : 0U})
            .Binary;
    EXPECT_GT(countLocals(Output), 100U) << Seed;
    std::vector<uint32_t> Expected = Guest.predict();
    Simulation Run = simulate(parsed(Output), LooseJoins::Meet, 2, 2);
    Expected.resize(4);
    EXPECT_EQ(Run.Undefined, std::nullopt);
    EXPECT_EQ(Run.buffer(4), Expected) << Seed;
  }
}

TEST(Registers, KeepTheirValuesOnTheDriver) {
  if (!driverIsSound())
    GTEST_SKIP() << UnsoundDriver;
  Emulator Guest(30, 24, 0);
  std::vector<uint32_t> Expected = Guest.predict();
  for (const Words &Output :
       {lift(Guest.binary(InPhis)).Binary,
        lift(Guest.binary(InVariables), {.passes = {api::Pass::Mem2Reg}})
            .Binary}) {
    std::vector<uint32_t> Buffer = execute(Output);
    Buffer.resize(Expected.size());
    EXPECT_EQ(Buffer, Expected);
  }
}

TEST(Registers, ThatCrossADispatchLoopShareVariables) {
  auto VariablesAt = [](uint32_t Blocks) {
    Program LoopNests(familyGraph("loop-nests", Blocks));
    return countLocals(lift(LoopNests.binary(), {.max_depth = 3}).Binary);
  };
  EXPECT_GT(VariablesAt(90), 0U);
  EXPECT_EQ(VariablesAt(900), VariablesAt(90));
}

TEST(Registers, StayInPhisWhileTheyAreFew) {
  for (uint32_t Seed : llvm::seq(20U)) {
    auto VariablesOf = [&](uint32_t Registers) {
      Words Input = Emulator(12, Registers, Seed).binary(InPhis);
      expectSameWordsInFullDetail(Input);
      return countLocals(lift(Input).Binary);
    };
    EXPECT_EQ(VariablesOf(2), 0U) << Seed;
    EXPECT_THAT(VariablesOf(24),
                testing::AllOf(testing::Gt(12U), testing::Lt(37U)))
        << Seed;
  }
}

TEST(Registers, AreInPhisForThePassesAndThenInVariablesAgain) {
  using enum api::Pass;
  Emulator Guest(12, 24, 1);
  auto After = [&](std::vector<api::Pass> Passes) {
    Words Output =
        lift(Guest.binary(InPhis), {.passes = std::move(Passes)}).Binary;
    std::vector<uint32_t> Expected = Guest.predict();
    Expected.resize(8);
    EXPECT_EQ(simulate(parsed(Output), LooseJoins::Meet, 4, 4).buffer(8),
              Expected);
    return Output;
  };
  EXPECT_EQ(countLocals(After({Mem2Reg})), 0U);
  EXPECT_EQ(count(After({Sccp}), Op::OpPhi), 0U);
  EXPECT_EQ(count(After({Mem2Reg, ThreadJumps, Reg2Mem}), Op::OpPhi), 0U);
}

/// Returns a shader with a cycle that has two entries. Each entry has a phi for
/// a uniform counter, and DivergentPhis more for values that differ between
/// lanes. The counter comes first in one entry and last in the other, so that
/// sharing by position would mix it with a divergent value.
static Words twoEntryCycle(uint32_t DivergentPhis,
                           const std::string &ExtraDecorations = "") {
  std::string Text = startOfShader(R"(
      %k0 = OpConstant %u 0
      %k1 = OpConstant %u 1
      %k2 = OpConstant %u 2
      %seed = OpSpecConstant %u 3
      %k20 = OpConstant %u 20
      )",
                                   "") +
                     R"(
      %1000 = OpLabel
      %isOne = OpIEqual %bool %seed %k1
      OpBranchConditional %isOne %a %b
      )";
  Text.insert(Text.find("OpDecorate"), ExtraDecorations + "\n");
  for (auto [Entry, OtherEntry] : {std::pair('a', 'b'), std::pair('b', 'a')}) {
    auto Phi = [&](const std::string &Name, StringRef Initial) {
      return llvm::formatv("%{0}{1} = OpPhi %u {3} %1000 %next{0}{2} %{2}\n",
                           Name, Entry, OtherEntry, Initial)
          .str();
    };
    std::string Phis, Code;
    for (uint32_t Number : llvm::seq(DivergentPhis)) {
      Phis += Phi("x" + std::to_string(Number), "%k0");
      Code +=
          llvm::formatv("%nextx{0}{1} = OpIAdd %u %x{0}{1} %lane\n"
                        "%at{0}{1} = OpAccessChain %toWord %buffer %k0 %even\n"
                        "OpStore %at{0}{1} %nextx{0}{1}\n",
                        Number, Entry);
    }
    Text += llvm::formatv(
        "%{0} = OpLabel\n{2}{3}%nextn{0} = OpIAdd %u %n{0} %k1\n"
        "%go{0} = OpULessThan %bool %nextn{0} %k20\n"
        "OpBranchConditional %go{0} %{1} %done\n",
        Entry, OtherEntry,
        Entry == 'a' ? Phi("n", "%k0") + Phis : Phis + Phi("n", "%k0"), Code);
  }
  return llvm::cantFail(assemble(
      Text + "%done = OpLabel OpReturn OpFunctionEnd", SPV_ENV_UNIVERSAL_1_5));
}

TEST(Registers, ThatAreUniformShareWithNoOthers) {
  for (uint32_t DivergentPhis : {1, 7, 20})
    for (const api::Options &Options :
         {api::Options(), {.passes = {api::Pass::Reg2Mem}}}) {
      Module M = parsed(lift(twoEntryCycle(DivergentPhis), Options).Binary);
      const Function &F = M.functions().front();
      Decorations Decorated(M);
      FunctionUniformity Uniform(M, F, Decorated);
      for (Node Block : reversePostorder(F.Graph))
        EXPECT_EQ(Uniform.ofBranch(Block), Divergence::None) << DivergentPhis;
    }
}

TEST(Registers, KeepTheDecorationsOfTheirPhis) {
  for (auto [Name, Kind] :
       {std::pair("Uniform", spv::Decoration::Uniform),
        std::pair("NoContraction", spv::Decoration::NoContraction),
        std::pair("RelaxedPrecision", spv::Decoration::RelaxedPrecision)}) {
    Words Input = twoEntryCycle(20, std::string("OpDecorate %na ") + Name);
    Module M = parsed(lift(Input).Binary);
    DecorationSet Decorated = decorationsOf(M);
    EXPECT_TRUE(llvm::any_of(M.instructions(), [&](const Instruction &I) {
      return I.is(Op::OpLoad) && Decorated.contains({I.Result, Kind});
    })) << Name;
  }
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
