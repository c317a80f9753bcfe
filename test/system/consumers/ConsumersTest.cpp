// Results go through the compilers that come next, and are run.

#include "system/consumers/Consumers.h"
#include "support/Effort.h"
#include "support/Fixture.h"
#include "support/SoundDriver.h"

#include "llvm/Support/FormatVariadic.h"

namespace structurize::test {
namespace {

class Consumers : public testing::Test {
protected:
  void SetUp() override {
    if (!driverIsSound())
      GTEST_SKIP() << UnsoundDriver;
    if (!hasNaga())
      GTEST_SKIP() << "needs wgpu-native";
  }

  /// Expected may cover only the start of the buffer.
  static void expectAllCompute(const Words &Shader,
                               const std::vector<uint32_t> &Expected) {
    expectAllButNagaCompute(Shader, Expected);
    EXPECT_EQ(startOf(executeThroughNaga(Shader), Expected), Expected);
  }

  static void expectAllButNagaCompute(const Words &Shader,
                                      const std::vector<uint32_t> &Expected) {
    EXPECT_EQ(startOf(execute(Shader), Expected), Expected);
    EXPECT_EQ(startOf(execute(optimize(Shader)), Expected), Expected);
    EXPECT_EQ(startOf(executeThroughSpirvCross(Shader), Expected), Expected);
  }

private:
  static std::vector<uint32_t> startOf(std::vector<uint32_t> Buffer,
                                       const std::vector<uint32_t> &Model) {
    Buffer.resize(Model.size());
    return Buffer;
  }
};

class ConsumersOfGraphs : public Consumers,
                          public testing::WithParamInterface<uint32_t> {};
class ConsumersOfShaders : public Consumers,
                           public testing::WithParamInterface<Path> {};

} // namespace

TEST_P(ConsumersOfGraphs, ComputeWhatIsPredicted) {
  for (uint32_t Seed : llvm::seq(GetParam(), GetParam() + sampleSize(8))) {
    SCOPED_TRACE(Seed);
    Program Shader(randomGraph(Seed));
    if (!Shader.terminates())
      continue;
    // naga cannot read the input's uses of pointers, which only --portable
    // rewrites.
    expectAllButNagaCompute(lift(Shader.binary()).Binary, Shader.predict());
    expectAllCompute(lift(Shader.binary(), Portable).Binary, Shader.predict());
    Shader.UsesPointers = false;
    expectAllCompute(
        lift(Shader.binary(), Seed % 4 == 0 ? AllPasses : api::Options())
            .Binary,
        Shader.predict());
  }
}

TEST_P(ConsumersOfShaders, ComputeWhatTheOriginalDoes) {
  Words Plain = compileGlsl(readText(GetParam()));
  std::vector<uint32_t> Expected = execute(Plain);
  // naga cannot read an instruction in the unreadable shaders, whatever their
  // control flow is.
  auto ExpectAll = [&](const Words &Original, const Words &Output,
                       ArrayRef<std::string> Unreadable) {
    if (!llvm::is_contained(Unreadable, GetParam().stem()))
      return expectAllCompute(Output, Expected);
    EXPECT_THROW(executeThroughNaga(Original), std::runtime_error);
    expectAllButNagaCompute(Output, Expected);
  };
  std::vector<std::string> Unreadable{"bvh_traversal", "frustum_culling"};
  ExpectAll(Plain, lift(stripMerges(Plain)).Binary, Unreadable);
  ExpectAll(Plain, lift(Plain, Portable).Binary, Unreadable);

  // The optimizer leaves pointers that are used far from where they are made.
  Words Optimized = optimize(Plain);
  Unreadable.emplace_back("subgroup_reduction");
  expectAllButNagaCompute(lift(stripMerges(Optimized)).Binary, Expected);
  ExpectAll(Optimized, lift(stripMerges(Optimized), Portable).Binary,
            Unreadable);
}

static Words withPhis(const Words &Binary) {
  return toWords(
      runOnFile({"spirv-opt", "--ssa-rewrite",
                 "--eliminate-dead-code-aggressive", "IN", "-o", "OUT"},
                toBytes(Binary)));
}

static Words compileComputeShader(StringRef Body, StringRef Functions = "") {
  return compileGlsl((R"(#version 460
    #extension GL_EXT_shader_explicit_arithmetic_types_int64 : enable
    layout(local_size_x = 32) in;
    layout(binding = 0) buffer Out { uint words[]; };
    )" + Functions + R"(
    void main() {
      uint lane = gl_GlobalInvocationID.x;
      )" + Body + "}")
                         .str());
}

static std::vector<uint32_t> forEachLane(uint32_t (*Result)(uint32_t Lane)) {
  auto Results = llvm::map_range(llvm::seq(Program::Lanes), Result);
  return {Results.begin(), Results.end()};
}

TEST_F(Consumers, TakeALongLadder) {
  std::string Body;
  for (uint32_t Rung : llvm::seq(Program::Lanes))
    Body += llvm::formatv("if (lane <= {0}u) words[lane] = {1}u; else ", Rung,
                          5 * Rung + 2);
  Words Ladder = compileComputeShader(Body + "{}");
  std::vector<uint32_t> Expected =
      forEachLane([](uint32_t Lane) { return 5 * Lane + 2; });
  unsigned MergeIndex = 0;
  Words Third = stripMerges(Ladder, [&] { return ++MergeIndex % 3 != 0; });
  for (const Words &Output :
       {lift(stripMerges(Ladder)).Binary, lift(Third).Binary,
        lift(Ladder, Portable).Binary})
    expectAllCompute(Output, Expected);
}

TEST_F(Consumers, TakeALongRowOfEarlyExits) {
  // Past 144 exits, cutting up the row takes one more level of loops.
  constexpr uint32_t Exits = 150;
  std::vector<uint32_t> Expected =
      forEachLane([](uint32_t Lane) { return 5 * (Lane + 20) + 2; });
  const char *Guard = "if (key <= {0}u) {{ words[lane] += {1}u; {2}; }";
  const char *Case = "case {0}u: words[lane] += {1}u; {2};";
  const char *Loop = "for (uint key = lane + 20u; words[lane] == 0u; ++key) {";
  uint32_t ShapeIndex = 0;
  for (auto [Opening, Pattern, Exit, Closing] :
       {std::tuple("{", Guard, "return", "}"),
        std::tuple("switch (key) {", Case, "return", "}"),
        std::tuple("do {", Guard, "break", "} while (false);"),
        std::tuple(Loop, Guard, "continue", "words[lane] = 1u; }"),
        std::tuple(Loop, Case, "continue", "} words[lane] = 1u; }")}) {
    if (!isSampled(ShapeIndex++))
      continue;
    std::string Body = std::string("uint key = lane + 20u; ") + Opening;
    if (Opening == Loop && Pattern == Case)
      Body += "switch (key) {";
    for (uint32_t Number : llvm::seq(Exits))
      Body += llvm::formatv(Pattern, Number, 5 * Number + 2, Exit);
    SCOPED_TRACE(Body.substr(0, 150));
    Words Declared = compileComputeShader(Body + Closing);
    expectAllCompute(lift(stripMerges(Declared)).Binary, Expected);
    EXPECT_EQ(lift(Declared).Binary, Declared);
    Words Output = lift(Declared, Portable).Binary;
    expectAllCompute(Output, Expected);
    EXPECT_EQ(lift(Output, Portable).Binary, Output);
  }
}

TEST_F(Consumers, TakeShortRowsOfExitsInManyLoops) {
  for (auto [Loops, Exits] : {std::pair(10U, 10U), {16, 5}}) {
    // Each loop runs once, which the driver cannot know.
    std::string Body = "uint key = lane + words[999];";
    for (uint32_t Loop : llvm::seq(Loops)) {
      Body += "for (uint i = 0u; i <= words[999]; ++i) {";
      for (uint32_t Exit : llvm::seq(Loop * Exits, (Loop + 1) * Exits))
        Body += llvm::formatv(
            "if (key == {0}u) {{ words[lane] += {1}u; continue; }", Exit,
            5 * Exit + 2);
    }
    Body += "words[lane] += 5u * key + 2u;" + std::string(Loops, '}');
    Words Output = lift(stripMerges(compileComputeShader(Body))).Binary;
    std::vector<uint32_t> Buffer = execute(Output);
    Buffer.resize(Program::Lanes);
    EXPECT_EQ(Buffer, forEachLane([](uint32_t Lane) { return 5 * Lane + 2; }));
  }
}

TEST_F(Consumers, TakeManyCasesOfAFlagWithNoLoopAdded) {
  Program Machine(familyGraph("state-machine", 300));
  Machine.UsesPointers = false;
  Words Output = lift(Machine.binary()).Binary;
  EXPECT_EQ(count(Output, Op::OpLoopMerge), 1U);
  expectAllCompute(Output, Machine.predict());
}

TEST_F(Consumers, TakeManyCasesThatReturnAValue) {
  std::string Pick = "uint pick(uint key) { switch (key) {";
  for (uint32_t Case : llvm::seq(Program::Lanes))
    Pick += llvm::formatv("case {0}u: words[key] = key; return {1}u;", Case,
                          4 * Case + 2);
  Words Output = lift(stripMerges(compileComputeShader(
                          "uint more = pick(lane); words[lane] += more;",
                          Pick + "} return 0u; }")))
                     .Binary;
  EXPECT_EQ(count(Output, Op::OpSwitch), 1U);
  expectAllCompute(Output,
                   forEachLane([](uint32_t Lane) { return 5 * Lane + 2; }));
}

TEST_F(Consumers, KeepTheValueOfATestAfterTheHeader) {
  Words Loop = compileComputeShader(R"(
    uint found = 7u;
    for (uint i = 0u; i < lane; ++i) {
      if (i * i > 90u) { found = 1u; break; }
      found += 2u;
    }
    words[lane] = found;)");
  std::vector<uint32_t> Expected =
      forEachLane([](uint32_t Lane) { return Lane > 10 ? 1 : 7 + 2 * Lane; });
  Words WithPhis = withPhis(Loop);
  for (const Words &Output :
       {lift(Loop, {.passes = {api::Pass::Mem2Reg}}).Binary,
        lift(stripMerges(WithPhis)).Binary, lift(WithPhis, Portable).Binary})
    expectAllCompute(Output, Expected);
}

TEST_F(Consumers, TakeTheOnlyCaseThatGoesOn) {
  Words Switch = compileComputeShader(R"(
    uint v;
    switch (lane % 3u) {
    case 1u: v = lane; if (lane > 20u) break; v += 100u; break;
    default: return;
    }
    words[lane] = v;)");
  std::vector<uint32_t> Expected = forEachLane([](uint32_t Lane) {
    return Lane % 3 != 1 ? 0 : Lane > 20 ? Lane : Lane + 100;
  });
  EXPECT_THROW(executeThroughSpirvCross(withPhis(Switch)), std::runtime_error);
  expectAllCompute(lift(stripMerges(Switch)).Binary, Expected);
  expectAllCompute(lift(Switch, Portable).Binary, Expected);
}

TEST_F(Consumers, TakeALatchThatUsesAPointerFromAnArm) {
  Words Input = llvm::cantFail(assemble(startOfShader(R"(
    %k0 = OpConstant %u 0
    %k1 = OpConstant %u 1
    %k2 = OpConstant %u 2
    )",
                                                      "") +
                                            R"(
    %1000 = OpLabel
    %isFirst = OpIEqual %bool %lane %k0
    OpSelectionMerge %join None
    OpBranchConditional %isFirst %leave %arm
    %leave = OpLabel
    OpReturn
    %arm = OpLabel
    %place = OpAccessChain %toWord %buffer %k0 %lane
    OpBranch %join
    %join = OpLabel
    OpBranch %head
    %head = OpLabel
    %i = OpPhi %u %k0 %join %next %latch
    %more = OpULessThan %bool %i %lane
    OpBranchConditional %more %latch %end
    %latch = OpLabel
    %next = OpIAdd %u %i %k2
    OpStore %place %next
    OpBranch %head
    %end = OpLabel
    OpReturn
    OpFunctionEnd)",
                                        SPV_ENV_UNIVERSAL_1_5));
  std::vector<uint32_t> Expected =
      forEachLane([](uint32_t Lane) { return Lane + Lane % 2; });
  expectAllButNagaCompute(lift(Input).Binary, Expected);
  expectAllCompute(lift(Input, Portable).Binary, Expected);
}

TEST_F(Consumers, TakeALabelThatSharesTheDefault) {
  Words Switch = compileComputeShader(R"(
    switch (lane % 5u) {
    case 1u: words[lane] = 4u; break;
    case 3u: default: words[lane] = 9u; break;
    case 4u: words[lane] = 6u;
    })");
  std::vector<uint32_t> Expected = forEachLane([](uint32_t Lane) {
    return Lane % 5 == 1 ? 4U : Lane % 5 == 4 ? 6U : 9U;
  });
  expectAllCompute(lift(stripMerges(Switch)).Binary, Expected);
  expectAllCompute(lift(Switch, Portable).Binary, Expected);
}

TEST_F(Consumers, TakeAWideSelectorOncePortable) {
  std::string Text = startOfShader(R"(
    %long = OpTypeInt 64 0
    %k0 = OpConstant %u 0
    %k1 = OpConstant %u 1
    %k2 = OpConstant %u 2
    %k31 = OpConstant %u 31
    )",
                                   "");
  Words Wide = llvm::cantFail(assemble("OpCapability Int64\n" + Text + R"(
    %1000 = OpLabel
    %wide = OpUConvert %long %lane
    %key = OpShiftLeftLogical %long %wide %k31
    OpSelectionMerge %end None
    OpSwitch %key %end 2147483648 %low 6442450944 %high
    %low = OpLabel
    OpBranch %end
    %high = OpLabel
    OpBranch %end
    %end = OpLabel
    %result = OpPhi %u %k31 %1000 %k1 %low %k2 %high
    %place = OpAccessChain %toWord %buffer %k0 %lane
    OpStore %place %result
    OpReturn
    OpFunctionEnd)",
                                       SPV_ENV_UNIVERSAL_1_5));
  EXPECT_THROW(printGlsl(lift(Wide).Binary), std::runtime_error);
  expectAllButNagaCompute(lift(Wide, Portable).Binary,
                          forEachLane([](uint32_t Lane) {
                            return Lane == 1 ? 1U : Lane == 3 ? 2U : 31U;
                          }));
}

INSTANTIATE_TEST_SUITE_P(, ConsumersOfGraphs, testing::Range(0U, 40U, 8U));
INSTANTIATE_TEST_SUITE_P(, ConsumersOfShaders,
                         testing::ValuesIn(shadersIn("glsl", ".comp")), nameOf);

} // namespace structurize::test
