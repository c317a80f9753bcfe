// The shaders in shaders/, from their compilers to the driver and downstream.

#include "oracle/Oracle.h"
#include "support/Effort.h"
#include "support/Fixture.h"
#include "support/RandomGlsl.h"
#include "support/SoundDriver.h"

#include <set>

namespace structurize::test {
namespace {

class Shader : public testing::TestWithParam<Path> {
protected:
  static Words compile() {
    return compileGlsl(readText(GetParam()), GetParam().filename().string());
  }

  /// Debian 12's glslang cannot write debug information for mesh and ray
  /// tracing shaders, so with old tools there is none.
  static Words compileWithDebugInfo() {
    return compileGlsl(readText(GetParam()), GetParam().filename().string(),
                       /*WithDebugInfo=*/hasCurrentTools());
  }
};

class ComputeShader : public Shader {};
class Kernel : public testing::TestWithParam<Path> {};

} // namespace

/// The header and the merge block of each reachable construct.
static std::set<std::pair<Id, Id>> mergesOf(const Words &Binary) {
  Module M = parsed(Binary);
  std::set<std::pair<Id, Id>> Merges;
  for (const Function &F : M.functions())
    for (Node Block : reversePostorder(F.Graph))
      if (const Instruction *Merge = F.Blocks[Block].Merge)
        Merges.emplace(F.Blocks[Block].Label, (*Merge)[1]);
  return Merges;
}

TEST_P(Shader, GetsItsStructureBackWithoutFlags) {
  Words Plain = compile();
  for (const Words &Original :
       {Plain, compileWithDebugInfo(), optimize(Plain)}) {
    EXPECT_EQ(lift(Original).Binary, Original);
    Words Stripped = stripMerges(Original);
    // The tool keeps some shapes only where the input declares them, so without
    // merges they may cost a flag. --portable changes exactly such shaders.
    if (lift(Original, Portable).Binary == Original) {
      EXPECT_EQ(countDecisions(lift(Stripped).Binary),
                countDecisions(Original));
    }
    EXPECT_LE(countDecisions(lift(Stripped).Binary),
              countDecisions(Original) + 3);
    for (const api::Options &Options : {SingleExit, Portable, AllPasses})
      lift(Stripped, Options);
    expectTextRoundTrip(Stripped);
    expectSameWordsInFullDetail(Stripped);
  }
}

TEST_P(Shader, KeepsTheMergesThatItHas) {
  Words Original = compile();
  for (uint32_t Seed : llvm::seq(sampleSize(4))) {
    std::mt19937 Random(Seed);
    Words Half = stripMerges(Original, [&] { return Random() % 2 == 0; });
    Module Input = parsed(Half);
    std::set<std::pair<Id, Id>> Kept = mergesOf(lift(Half).Binary);
    for (auto [Header, Merge] : mergesOf(Half)) {
      // The merge block of a switch in this shader may move: if a switch around
      // it has lost its merge, a continue from the inner one takes a flag.
      const Function &F =
          Input.functions()[Input.definition(Header)->InFunction];
      bool MayMove =
          GetParam().stem() == "tokenizer" &&
          F.Blocks[Input.block(F, Header)].terminator().is(Op::OpSwitch);
      EXPECT_THAT(Kept, testing::Contains(testing::Pair(
                            Header, MayMove ? testing::A<Id>()
                                            : testing::Matcher<Id>(Merge))));
    }
  }
}

TEST_P(Shader, SurvivesTheOptimizer) {
  for (const api::Options &Options : {{}, SingleExit, Portable})
    EXPECT_EQ(
        api::check(optimize(lift(stripMerges(compile()), Options).Binary)),
        api::Status::Success);
}

// If this failed unnoticed, the tests that need the driver would all be
// skipped.
TEST(Driver, IsSoundWhenItIsThePinnedOne) {
  if (!std::getenv("VK_DRIVER_FILES"))
    GTEST_SKIP() << "needs the pinned driver";
  EXPECT_TRUE(driverIsSound());
}

TEST_P(ComputeShader, ComputesWhatTheOriginalDoes) {
  if (!driverIsSound())
    GTEST_SKIP() << UnsoundDriver;
  Words Plain = compile();
  std::vector<uint32_t> Expected = execute(Plain);
  ASSERT_THAT(Expected, testing::Contains(testing::Ne(0U)));
  for (const Words &Original : {Plain, optimize(Plain)})
    for (const api::Options &Options : {{}, SingleExit, Portable, AllPasses})
      EXPECT_EQ(execute(lift(stripMerges(Original), Options).Binary), Expected);
}

TEST_P(Kernel, IsStructured) {
  for (const char *Level : {"-O0", "-O2"}) {
    Words Input = compileOpenCl(readText(GetParam()), Level);
    EXPECT_EQ(api::check(Input), api::Status::NotStructured);
    for (const api::Options &Options : {{}, SingleExit, AllPasses})
      EXPECT_EQ(api::check(lift(Input, Options).Binary), api::Status::Success);
  }
}

TEST(Hlsl, ComputesAfterLlvmWhatGlslDoes) {
  if (!driverIsSound())
    GTEST_SKIP() << UnsoundDriver;
  unsigned Mended = 0;
  for (uint32_t Seed : llvm::seq(8U)) {
    SCOPED_TRACE(Seed);
    ShaderPair Sources = randomShaderPair(Seed);
    LiftOutput Result = lift(compileIrBare(hlslToIr(Sources.Hlsl)));
    Mended += Result.Messages.empty() ? 0 : 1;
    EXPECT_EQ(execute(Result.Binary), predictBuffer(compileGlsl(Sources.Glsl)));
  }
  EXPECT_GT(Mended, 0U);
}

INSTANTIATE_TEST_SUITE_P(, Shader, testing::ValuesIn(shadersIn("glsl")),
                         nameOf);
INSTANTIATE_TEST_SUITE_P(, ComputeShader,
                         testing::ValuesIn(shadersIn("glsl", ".comp")), nameOf);
INSTANTIATE_TEST_SUITE_P(, Kernel, testing::ValuesIn(shadersIn("opencl")),
                         nameOf);

} // namespace structurize::test
