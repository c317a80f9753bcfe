// Validation in parts must accept exactly the modules that the validator
// accepts when it sees them whole.

#include "spirv/validate/Validate.h"
#include "oracle/Mutate.h"
#include "support/Effort.h"
#include "support/Fixture.h"

namespace structurize::test {
namespace {

/// Counts the verdicts, to make sure that a test meets enough of both.
struct Verdicts {
  /// Compares the two validations on mutants of Valid, with one change or a
  /// few.
  void compareOnMutants(const Words &Valid, unsigned Count, uint32_t Seed) {
    std::mt19937 Random(Seed);
    auto Pick = [&](uint32_t Below) { return Random() % Below; };
    ASSERT_EQ(findDisagreement(Valid, {}), std::nullopt);
    Module Original = parsed(Valid);
    for (; Count != 0; --Count) {
      Words Mutant = mutate(Original, Pick);
      while (Pick(4) == 0)
        if (auto Reparsed = llvm::expectedToOptional(Module::parse(Mutant)))
          Mutant = mutate(*Reparsed, Pick);
      api::ValidatorOptions Options;
      if (Pick(8) == 0)
        Options.limits[api::Limit::ControlFlowNestingDepth] = 1 + Pick(4);
      ASSERT_EQ(findDisagreement(Mutant, Options), std::nullopt)
          << "seed " << Seed << ", " << Count << " from the end";
      ++(validate(Mutant, Options) ? Invalid : StillValid);
    }
  }

  void expectBothKinds() const {
    std::cout << Invalid << " invalid mutants, " << StillValid << " valid\n";
    EXPECT_GT(Invalid, StillValid);
    EXPECT_GT(StillValid, Invalid / 10);
  }

  unsigned Invalid = 0;
  unsigned StillValid = 0;
};

/// A random function of up to seven blocks, usually invalid. It covers shapes
/// that this tool never writes, and that mutating its output would not reach.
std::string tinyFunction(uint32_t Seed) {
  std::mt19937 Random(Seed);
  uint32_t Size = 2 + Random() % 6;
  auto Label = [](uint32_t Block) { return " %b" + std::to_string(Block); };
  std::string Text = R"(OpCapability Shader OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" OpExecutionMode %main LocalSize 1 1 1
    %void = OpTypeVoid %type = OpTypeFunction %void %bool = OpTypeBool
    %int = OpTypeInt 32 0 %test = OpUndef %bool %key = OpUndef %int
    %main = OpFunction %void None %type)";
  for (uint32_t Block : llvm::seq(Size - 1)) {
    auto Later = [&] {
      return Label(Block + 1 + Random() % (Size - 1 - Block));
    };
    auto Any = [&] {
      return Random() % 4 == 0 ? Label(1 + Random() % (Size - 1)) : Later();
    };
    Text += Label(Block) + " = OpLabel";
    uint32_t Kind = Random() % 10;
    bool IsLoop = Block != 0 && Random() % 3 == 0;
    bool IsOneBlock = IsLoop && Random() % 2 == 0;
    if (IsLoop) {
      Text += " OpLoopMerge" + Later();
      Text += (IsOneBlock ? Label(Block) : Later()) + " None";
    } else if (Kind >= 7) {
      Text += " OpSelectionMerge" + Later() + " None";
    }
    std::string First = IsOneBlock ? Label(Block) : Any(), Second = Any();
    if (!IsLoop && Kind == 0)
      Text += " OpReturn";
    else if (!IsLoop && Kind == 9)
      Text.append(" OpSwitch %key" + First)
          .append(" 1" + Second)
          .append(" 2" + Any());
    else if (Kind < 4)
      Text += " OpBranch" + First;
    else
      Text.append(" OpBranchConditional %test" + First).append(Second);
  }
  return Text + Label(Size - 1) + " = OpLabel OpReturn OpFunctionEnd";
}

} // namespace

TEST(Validation, AgreesInPartsOnTinyFunctions) {
  Verdicts Counts;
  for (uint32_t Seed : llvm::seq(sampleSize(20000))) {
    std::string Text = tinyFunction(Seed);
    Words Binary = llvm::cantFail(assemble(Text, SPV_ENV_UNIVERSAL_1_3));
    ASSERT_EQ(findDisagreement(Binary, {}), std::nullopt) << Text;
    ++(validate(Binary, {}) ? Counts.Invalid : Counts.StillValid);
  }
  Counts.expectBothKinds();
}

TEST(Validation, AgreesInPartsOnDamagedGraphs) {
  Verdicts Counts;
  for (uint32_t Seed : llvm::seq(sampleSize(60))) {
    Program Source(randomGraph(Seed));
    Source.ReconvergesMaximally = Seed % 5 == 0 && hasCurrentTools();
    Counts.compareOnMutants(lift(Source.binary()).Binary, 60, Seed);
  }
  Counts.expectBothKinds();
}

TEST(Validation, AgreesInPartsOnDamagedShaders) {
  if (!hasCurrentTools())
    GTEST_SKIP() << "needs current SPIRV-Tools";
  Verdicts Counts;
  for (auto [Index, File] : llvm::enumerate(shadersIn("glsl"))) {
    Words Shader =
        compileGlsl(readText(File), File.filename().string(), Index % 3 == 0);
    Counts.compareOnMutants(Index % 3 == 1 ? optimize(Shader) : Shader,
                            sampleSize(60), Index);
  }
  Counts.expectBothKinds();
}

TEST(Validation, SeesEveryRealShaderWhole) {
  for (const Path &File : shadersIn("glsl", ".comp"))
    EXPECT_FALSE(isCostlyToValidate(compileGlsl(readText(File)))) << File;
}

TEST(Validation, NamesTheFaultInALargeFunction) {
  std::string Text = Program(familyGraph("loops", 900)).assembly();
  Words Input = llvm::cantFail(assemble(Text, SPV_ENV_UNIVERSAL_1_5));
  Words Output = lift(Input).Binary;
  ASSERT_TRUE(isCostlyToValidate(Output));
  EXPECT_EQ(lift(Input, {.validate_whole = true}).Binary, Output);

  StringRef ValidAdd = "%used450 = OpIAdd %u";
  Text.replace(Text.find(ValidAdd), ValidAdd.size(), "%used450 = OpFAdd %u");
  for (bool ValidateWhole : {false, true}) {
    std::string Messages;
    EXPECT_EQ(api::structurize(Text, {.validate_whole = ValidateWhole},
                               collectInto(Messages))
                  .status,
              api::Status::InvalidInput);
    EXPECT_THAT(Messages, testing::ContainsRegex("block %1450.*FAdd"));
  }
}

} // namespace structurize::test
