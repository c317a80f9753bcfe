// Mending a phi or a select of pointers must not change the lanes that run a
// call together.

#include "system/lanes/Sample.h"

namespace structurize::test {

/// Each lane picks one of two variables, and a callee adds a ballot to it. The
/// callee's second argument is Other.
static Words callWithChoice(StringRef Other) {
  std::string Text = startOfShader(
      R"(%k0 = OpConstant %u 0 %k1 = OpConstant %u 1 %k2 = OpConstant %u 2
         %k3 = OpConstant %u 3 %k100 = OpConstant %u 100
         %local = OpTypePointer Function %u
         %takes = OpTypeFunction %void %local %local
)",
      "%a = OpVariable %local Function %k1 %b = OpVariable %local Function "
      "%k100 "
      "%c = OpVariable %local Function %k0\n");
  Text += (R"(%1000 = OpLabel
      %low = OpULessThan %bool %lane %k3
      %chosen = OpSelect %local %low %a %b
      %call = OpFunctionCall %void %add %chosen )" +
           Other + R"(
      %x = OpLoad %u %a %y = OpLoad %u %b
      %toX = OpAccessChain %toWord %buffer %k0 %even OpStore %toX %x
      %toY = OpAccessChain %toWord %buffer %k0 %odd OpStore %toY %y
      OpReturn OpFunctionEnd
      %add = OpFunction %void None %takes
      %p = OpFunctionParameter %local %q = OpFunctionParameter %local
      %body = OpLabel
      %old = OpLoad %u %p
      %votes = OpGroupNonUniformBallot %u4 %k3 %yes
      %mask = OpCompositeExtract %u %votes 0
      %new = OpIAdd %u %old %mask
      OpStore %p %new
      OpReturn OpFunctionEnd)")
              .str();
  return llvm::cantFail(assemble(Text, SPV_ENV_UNIVERSAL_1_5));
}

TEST(Mending, CopiesAChosenVariableInAndOutOfAConvergentCall) {
  Words Flawed = callWithChoice("%c");
  Words Mended = lift(Flawed).Binary;
  EXPECT_TRUE(hasSameLanes(Flawed, Mended));
  EXPECT_EQ(count(Mended, Op::OpFunctionCall), 1U);
}

TEST(Mending, RefusesIfTheCalleeCouldTellTheCopy) {
  EXPECT_THAT(refusal(callWithChoice("%a")),
              testing::HasSubstr("would part its lanes"));
}

} // namespace structurize::test
