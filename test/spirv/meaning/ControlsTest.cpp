// Loop controls that are hints stay on their loop. Those that are assertions
// stay only where they are still true, and the passes do not move an
// instruction whose decoration asserts something.

#include "spirv/meaning/CrossingShader.h"

#include "llvm/Support/FormatVariadic.h"

namespace structurize::test {

using testing::HasSubstr;
using testing::Not;

/// Text is a graph in the notation of parseGraph, in which block n gets the
/// label %(1000 + n). The block Header gets an OpLoopMerge with these operands.
static Words withLoopMerge(StringRef Text, StringRef Merge,
                           uint32_t Header = 1) {
  Program Source(parseGraph(Text));
  Source.Merges[Header] = ("OpLoopMerge " + Merge).str();
  return Source.binary();
}

TEST(Controls, AllSurviveLiftingAndText) {
  std::string Controls = "Unroll|DependencyLength|MinIterations|MaxIterations|"
                         "PartialCount 2 1 50 4";
  Words Input =
      withLoopMerge("e:h h:b b:xyc x:m y:m c:h m:", "%1006 %1005 " + Controls);
  for (api::Options Options :
       {api::Options(), SingleExit, Portable, api::Options{.force = true}}) {
    EXPECT_THAT(listing(lift(Input, Options).Binary), HasSubstr(Controls));
    Options.emit = api::Emit::Mlir;
    EXPECT_THAT(
        listing(api::structurize(api::structurize(Input, Options).text).words),
        HasSubstr(Controls));
  }
}

TEST(Controls, ProverAcceptsNoNewAssertion) {
  auto IsProved = [](StringRef First, StringRef Second) {
    StringRef Text = "e:h h:cm c:h m:";
    return api::compare(withLoopMerge(Text, "%1003 %1002 " + First.str()),
                        withLoopMerge(Text, "%1003 %1002 " + Second.str())) ==
           api::Status::Success;
  };
  EXPECT_TRUE(
      IsProved("MinIterations|MaxIterations 1 5", "Unroll|MaxIterations 5"));
  EXPECT_FALSE(IsProved("None", "MaxIterations 5"));
  EXPECT_FALSE(IsProved("MaxIterations 5", "MaxIterations 4"));
  EXPECT_FALSE(
      IsProved("MaxIterations 5", "DependencyInfinite|MaxIterations 5"));
}

TEST(Controls, LoopOfAMultiplexerKeepsOnlyHints) {
  Words Input = withLoopMerge(
      "e:ab a:bm b:am",
      "%1003 %1002 Unroll|MaxIterations|IterationMultiple|PeelCount 8 2 3");
  for (const api::Options &Options : {{}, SingleExit})
    EXPECT_THAT(listing(lift(Input, Options).Binary),
                Not(HasSubstr("Iteration")));
  EXPECT_THAT(listing(lift(Input).Binary), HasSubstr("Unroll|PeelCount 3"));
}

TEST(Controls, DispatchLoopKeepsNoAssertion) {
  Words Input = withLoopMerge("e:a a:b b:c c:d d:f f:fg g:dj j:ck k:bl l:am",
                              "%1008 %1007 DependencyInfinite", 3);
  EXPECT_THAT(listing(lift(Input).Binary), HasSubstr("DependencyInfinite"));
  EXPECT_THAT(listing(lift(Input, {.max_depth = 4, .force = true}).Binary),
              Not(HasSubstr("DependencyInfinite")));
}

TEST(Controls, LoopThatSharesItsHeaderStaysApart) {
  Words Input =
      withLoopMerge("e:h h:cm c:h m:hx", "%1003 %1002 MaxIterations 60");
  Words Output = lift(Input).Binary;
  EXPECT_EQ(count(Output, Op::OpLoopMerge), 2U);
  EXPECT_THAT(listing(Output), HasSubstr("%1003 %1002 MaxIterations 60"));
  EXPECT_THAT(listing(lift(Input, {.force = true}).Binary),
              Not(HasSubstr("MaxIterations")));
}

TEST(Controls, UnstructuredLoopControlMovesToTheMerge) {
  CrossingShader Shader{
      .Capabilities =
          R"(OpCapability UnstructuredLoopControlsINTEL OpExtension "SPV_INTEL_unstructured_loop_controls")",
      .Definitions = "OpLoopControlINTEL 1",
      .Model = "Logical OpenCL"};
  std::string Output = listing(lift(Shader.binary()).Binary);
  EXPECT_THAT(Output, testing::ContainsRegex("OpLoopMerge [%0-9 ]+ Unroll"));
  EXPECT_THAT(Output, Not(HasSubstr("OpLoopControl")));
}

/// Runs one pass on this function, and returns its listing:
///
///     if (0 < n) { %60 = n - 1; do ++i, ++j; while (j < n); }
static std::string afterPass(api::Pass Kind, StringRef Annotations,
                             StringRef Controls) {
  std::string Text = llvm::formatv(R"(
      OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450 {0}
      %bool = OpTypeBool %u = OpTypeInt 32 0 %signature = OpTypeFunction %u %u
      %zero = OpConstant %u 0 %one = OpConstant %u 1
      %f = OpFunction %u None %signature %n = OpFunctionParameter %u
      %20 = OpLabel %any = OpULessThan %bool %zero %n OpSelectionMerge %25 None OpBranchConditional %any %21 %25
      %21 = OpLabel %60 = OpISub %u %n %one OpBranch %22
      %22 = OpLabel %61 = OpPhi %u %zero %21 %63 %23 %62 = OpPhi %u %zero %21 %64 %23
        %sum = OpIAdd %u %60 %61 OpLoopMerge %24 %23 {1} OpBranch %23
      %23 = OpLabel %63 = OpIAdd %u %61 %one %64 = OpIAdd %u %62 %one
        %more = OpULessThan %bool %64 %n OpBranchConditional %more %22 %24
      %24 = OpLabel OpBranch %25
      %25 = OpLabel %last = OpPhi %u %zero %20 %sum %24 OpReturnValue %last OpFunctionEnd)",
                                   Annotations, Controls);
  return listing(lift(llvm::cantFail(assemble(Text, SPV_ENV_UNIVERSAL_1_5)),
                      {.passes = {Kind}})
                     .Binary);
}

TEST(Controls, WhileLoopHasNoMinimum) {
  std::string Output = afterPass(api::Pass::Whilify, "",
                                 "Unroll|MinIterations|MaxIterations 1 9");
  EXPECT_THAT(Output, Not(HasSubstr("OpSelectionMerge")));
  EXPECT_THAT(Output, HasSubstr("Unroll|MaxIterations 9"));
}

TEST(Controls, NoWrapStaysBehindItsGuard) {
  EXPECT_THAT(
      afterPass(api::Pass::Whilify, "OpDecorate %60 NoUnsignedWrap", "None"),
      HasSubstr("OpSelectionMerge"));
}

TEST(Controls, RelaxedCounterStandsForNoOther) {
  EXPECT_THAT(afterPass(api::Pass::NormalizeLoops, "", "None"),
              Not(HasSubstr("%62 = OpPhi")));
  for (StringRef Annotations :
       {"OpDecorate %61 RelaxedPrecision", "OpDecorate %63 RelaxedPrecision"})
    EXPECT_THAT(afterPass(api::Pass::NormalizeLoops, Annotations, "None"),
                HasSubstr("%62 = OpPhi"));
}

} // namespace structurize::test
