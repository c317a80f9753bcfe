// The loops of LLVM's output, as SPIRV-Cross prints them and as they run.

#include "oracle/Oracle.h"
#include "support/Effort.h"
#include "support/Fixture.h"
#include "support/LoopCount.h"
#include "support/RandomGlsl.h"
#include "support/SoundDriver.h"

namespace structurize::test {
namespace {

class HlslLoops : public testing::TestWithParam<Path> {};
class KernelLoops : public testing::TestWithParam<Path> {};

const api::Options Whilified{.passes = {api::Pass::Whilify}};

} // namespace

TEST_P(HlslLoops, TestFirstAndComputeTheSame) {
  std::string Input = hlslToIr(readText(GetParam()));
  Words Output = liftIr(Input, Whilified).Binary;
  std::string Printed = printGlsl(Output);
  LoopCount Loops = countPrintedLoops(Output);
  EXPECT_EQ(Loops.All, countLoopsInText(readText(GetParam())).All);
  EXPECT_GE(Loops.TestFirst + 1, Loops.All) << Printed;
  if (!driverIsSound())
    GTEST_SKIP() << UnsoundDriver;
  std::vector<uint32_t> Expected = execute(liftIr(Input).Binary);
  ASSERT_THAT(Expected, testing::Contains(testing::Ne(0U)));
  EXPECT_EQ(execute(Output), Expected);
  EXPECT_EQ(execute(compileGlsl(Printed)), Expected);
}

TEST_P(KernelLoops, TestFirst) {
  std::string Source = readText(GetParam());
  Words Input = compileOpenCl(Source, "-O2");
  EXPECT_EQ(countLoopsByShape(lift(Input).Binary).TestFirst, 0U);
  for (const LiftOutput &Result :
       {lift(Input, Whilified), liftIr(openClToIr(Source), Whilified)}) {
    LoopCount Loops = countLoopsByShape(Result.Binary);
    EXPECT_EQ(Loops.All, countLoopsInText(Source).All);
    EXPECT_GE(Loops.TestFirst + 1, Loops.All);
  }
}

TEST(RandomHlsl, ComputesTheSameAfterTheRecommendedPasses) {
  if (!driverIsSound())
    GTEST_SKIP() << UnsoundDriver;
  for (uint32_t Seed : llvm::seq(sampleSize(12))) {
    SCOPED_TRACE(Seed);
    ShaderPair Sources = randomShaderPair(Seed);
    Words Output =
        lift(compileIrBare(hlslToIr(Sources.Hlsl)),
             {.passes = {api::Pass::ThreadJumps, api::Pass::Whilify}})
            .Binary;
    EXPECT_EQ(execute(Output), predictBuffer(compileGlsl(Sources.Glsl)));
  }
}

INSTANTIATE_TEST_SUITE_P(, HlslLoops,
                         testing::ValuesIn(shadersIn("loops", ".hlsl")),
                         nameOf);
INSTANTIATE_TEST_SUITE_P(, KernelLoops,
                         testing::ValuesIn(shadersIn("loops", ".cl")), nameOf);

} // namespace structurize::test
