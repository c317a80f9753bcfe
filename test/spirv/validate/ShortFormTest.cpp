// The short form of a stand-in must be short, and yet hide no fault.

#include "oracle/Mutate.h"
#include "spirv/validate/EntryPointBatches.h"
#include "spirv/validate/StandIn.h"
#include "spirv/validate/Validate.h"
#include "support/CallingModule.h"
#include "support/Effort.h"
#include "support/Fixture.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace structurize::test {
namespace {

const api::ValidatorOptions ForVulkan{.target_env = "vulkan1.2"};

Words shortFormOf(const Words &Binary) {
  Module M = parsed(Binary);
  return StandIn(M, {}, UnstructuredFunctions::Copy).shortForm();
}

/// The whole module must be refused too, in the same words.
std::string faultInParts(const Words &Binary,
                         const api::ValidatorOptions &Options = {}) {
  std::optional<ValidatorDiagnostic> Whole = validate(Binary, Options);
  std::optional<ValidatorDiagnostic> InParts = validateInParts(Binary, Options);
  if (!Whole || !InParts)
    return "";
  EXPECT_EQ(InParts->Text, Whole->Text);
  EXPECT_EQ(InParts->Instruction, Whole->Instruction);
  return InParts->Text;
}

/// One function that loads a word, and adds to it Count times.
Words sums(unsigned Count, StringRef LastInstruction = "") {
  std::string Code = "%s0 = OpLoad %float %word\n";
  for (unsigned Number : llvm::seq(Count))
    Code += llvm::formatv("%l{0} = OpLoad %float %word "
                          "%s{1} = OpFAdd %float %s{0} %l{0} "
                          "OpStore %word %s{1}\n",
                          Number, Number + 1);
  return CallingModule::chain(1, Code + LastInstruction.str()).binary();
}

/// The most functions that one walk along the calls passes.
size_t longestChainOfCalls(const Words &Binary) {
  Module M = parsed(Binary);
  DenseMap<Id, size_t> Depth;
  size_t Longest = 0;
  for (size_t Before = SIZE_MAX; std::exchange(Before, Longest) != Longest;)
    for (const Instruction &I : M.instructions())
      if (I.is(Op::OpFunctionCall)) {
        size_t Below = Depth.lookup(M.functions()[I.InFunction].Result) + 1;
        Depth[I.id(3)] = std::max(Depth.lookup(I.id(3)), Below);
        Longest = std::max(Longest, Below);
      }
  return Longest + 1;
}

/// Its faults are those that only calls and entry points bring about.
CallingModule randomCallingModule(uint32_t Seed) {
  std::mt19937 Random(Seed);
  auto OneIn = [&](uint32_t Odds) { return Random() % Odds == 0; };
  static constexpr StringRef Codes[] = {
      "%d@ = OpDPdx %float %x",    "%c@ = OpLoad %vec4 %coord",
      "%a@ = OpLoad %Push %pushA", "%b@ = OpLoad %Push %pushB",
      "OpStore %word %x",          "OpKill %dead@ = OpLabel"};
  uint32_t Entries = 1 + Random() % 4, Count = Entries + 2 + Random() % 8;
  CallingModule Made;
  for (uint32_t Number : llvm::seq(Count)) {
    CallingModule::Routine &Added = Made.Routines.emplace_back();
    Added.TakesFloat = Number >= Entries && OneIn(3);
    if (OneIn(4))
      Added.Code = Codes[Random() % std::size(Codes)];
    for (uint32_t Callee : llvm::seq(Count))
      if (OneIn(Callee > Number && Callee >= Entries ? 3 : 300))
        Added.Callees.push_back(Callee);
  }
  for (uint32_t Number : llvm::seq(Entries)) {
    CallingModule::EntryPoint Entry{
        Number, "main" + std::to_string(OneIn(12) ? 0 : Number), OneIn(2), ""};
    Entry.Interface += OneIn(8) ? "" : " %word";
    Entry.Interface += OneIn(8) || !Entry.IsFragment ? "" : " %coord";
    Entry.Interface += OneIn(2) ? " %pushA" : " %pushB";
    Made.EntryPoints.push_back(Entry);
  }
  return Made;
}

} // namespace

TEST(ShortForm, HasRepeatedInstructionsOnce) {
  Words Short = shortFormOf(sums(100));
  EXPECT_EQ(validate(Short, {}), std::nullopt);
  for (Op Opcode : {Op::OpLoad, Op::OpFAdd, Op::OpStore})
    EXPECT_EQ(count(Short, Opcode), 1U);
}

TEST(ShortForm, QuotesTheTrueOperandsOfAFault) {
  for (StringRef Fault :
       {"%y = OpIAdd %float %s90 %l80", "%y = OpFAdd %bool %s90 %l80",
        "%y = OpFAdd %float %s90 %word", "%y = OpFAdd %float %s90 %test",
        "%y = OpFAdd %float %s90 %float", "%y = OpLoad %bool %word",
        "%y = OpLoad %float %s90", "OpStore %l80 %s90",
        "%y = OpFOrdEqual %bool %s90 %l80 OpStore %word %y"})
    EXPECT_NE(faultInParts(sums(100, Fault)), "") << Fault.str();
}

TEST(ShortForm, IsValidForEveryRealShader) {
  if (!hasCurrentTools())
    GTEST_SKIP() << "needs current SPIRV-Tools";
  for (auto [Index, File] : llvm::enumerate(shadersIn("glsl"))) {
    Words Shader =
        compileGlsl(readText(File), File.filename().string(), Index % 3 == 0);
    if (Index % 3 == 1)
      Shader = optimize(Shader);
    std::optional<ValidatorDiagnostic> Fault =
        validate(shortFormOf(Shader), ForVulkan);
    EXPECT_EQ(Fault.value_or(ValidatorDiagnostic()).Text, "") << File;
    EXPECT_TRUE(acceptsInBatches(Shader, ForVulkan, 1)) << File;
  }
}

TEST(ShortForm, CutsAChainOfCalls) {
  CallingModule Chain = CallingModule::chain(700);
  ASSERT_TRUE(isCostlyToValidate(Chain.binary()));
  EXPECT_EQ(longestChainOfCalls(Chain.binary()), 700U);
  EXPECT_EQ(longestChainOfCalls(shortFormOf(Chain.binary())), 4U);
  EXPECT_EQ(validate(shortFormOf(Chain.binary()), ForVulkan), std::nullopt);

  Chain.Routines.back().Code = "OpKill %dead = OpLabel";
  EXPECT_THAT(faultInParts(Chain.binary()), testing::HasSubstr("OpKill"));
  Chain.Routines.back().Code = "%wrong = OpFunctionCall %void %f700 %test";
  Chain.Routines.push_back({.TakesFloat = true});
  EXPECT_THAT(faultInParts(Chain.binary()), testing::HasSubstr("Argument"));
  Chain.Routines.rbegin()[1] = {{500}};
  EXPECT_THAT(faultInParts(Chain.binary(), ForVulkan),
              testing::HasSubstr("cycles"));
}

TEST(ShortForm, FollowsAVariablePointerIntoItsCallee) {
  if (!hasCurrentTools())
    GTEST_SKIP() << "needs current SPIRV-Tools";
  Words Binary = llvm::cantFail(assemble(R"(
    OpCapability Shader OpCapability VariablePointers OpCapability Linkage
    OpMemoryModel Logical GLSL450 OpDecorate %Buffer Block
    OpMemberDecorate %Buffer 0 Offset 0 OpDecorate %Words ArrayStride 4
    %void = OpTypeVoid %bool = OpTypeBool %int = OpTypeInt 32 0
    %Words = OpTypeRuntimeArray %int %Buffer = OpTypeStruct %Words
    %Pointer = OpTypePointer StorageBuffer %Buffer
    %Plain = OpTypeFunction %void %WithPointer = OpTypeFunction %void %Pointer
    %test = OpSpecConstantTrue %bool %a = OpVariable %Pointer StorageBuffer
    %b = OpVariable %Pointer StorageBuffer
    %callee = OpFunction %void None %WithPointer %p = OpFunctionParameter %Pointer
    %1 = OpLabel %length = OpArrayLength %int %p 0 OpReturn OpFunctionEnd
    %caller = OpFunction %void None %Plain %2 = OpLabel
    %either = OpSelect %Pointer %test %a %b
    %call = OpFunctionCall %void %callee %either OpReturn OpFunctionEnd)",
                                         SPV_ENV_UNIVERSAL_1_4));
  EXPECT_THAT(faultInParts(Binary), testing::HasSubstr("variable pointer"));
}

TEST(ShortForm, AgreesOnRandomCallsAndEntryPoints) {
  unsigned Count = sampleSize(4000), Valid = 0;
  for (uint32_t Seed : llvm::seq(Count)) {
    Words Binary = randomCallingModule(Seed).binary();
    bool IsValid = !validate(Binary, ForVulkan);
    ASSERT_EQ(!validate(shortFormOf(Binary), ForVulkan), IsValid) << Seed;
    ASSERT_EQ(acceptsInBatches(Binary, ForVulkan, 1, /*BatchSize=*/1), IsValid)
        << Seed;
    Valid += IsValid ? 1 : 0;
  }
  EXPECT_GT(Valid, Count / 10);
  EXPECT_LT(Valid, Count * 9 / 10);
}

TEST(ShortForm, FindsAFaultAmongManyEntryPoints) {
  CallingModule Kernels = CallingModule::kernels(6 * EntryPointsPerBatch);
  EXPECT_TRUE(acceptsInBatches(Kernels.binary(), ForVulkan, /*Threads=*/3));
  Kernels.EntryPoints.back().Name = Kernels.EntryPoints.front().Name;
  EXPECT_THAT(faultInParts(Kernels.binary()), testing::HasSubstr("same name"));
  Kernels.EntryPoints.back().Name = "last";
  Kernels.Routines[200].Code = "%c = OpLoad %vec4 %coord";
  EXPECT_THAT(faultInParts(Kernels.binary()), testing::HasSubstr("main200"));
}

/// Each fault shows only to a validator that sees two things together.
TEST(ShortForm, BatchesHideNoFaultBetweenEntryPoints) {
  if (!hasCurrentTools())
    GTEST_SKIP() << "needs current SPIRV-Tools";
  auto Check = [](StringRef Entries, StringRef Types, StringRef Expected) {
    Words Binary = llvm::cantFail(
        assemble((R"(OpCapability Shader OpCapability CooperativeMatrixKHR
          OpCapability VulkanMemoryModel OpExtension "SPV_KHR_cooperative_matrix"
          OpMemoryModel Logical Vulkan )" +
                  Entries + R"(
          OpMemberDecorate %A 0 BuiltIn Position OpDecorate %A Block
          OpMemberDecorate %B 0 BuiltIn PointSize OpDecorate %B Block
          %void = OpTypeVoid %fn = OpTypeFunction %void %int = OpTypeInt 32 0
          %float = OpTypeFloat 32 %vec4 = OpTypeVector %float 4
          %two = OpConstant %int 2 %A = OpTypeStruct %vec4 %B = OpTypeStruct %float
          %pA = OpTypePointer Output %A %pB = OpTypePointer Output %B
          %a = OpVariable %pA Output %b = OpVariable %pB Output )" +
                  Types + R"(
          %f = OpFunction %void None %fn %1 = OpLabel OpReturn OpFunctionEnd
          %g = OpFunction %void None %fn %2 = OpLabel OpReturn OpFunctionEnd)")
                     .str(),
                 SPV_ENV_UNIVERSAL_1_6));
    EXPECT_THAT(validate(Binary, {}).value_or(ValidatorDiagnostic()).Text,
                testing::HasSubstr(Expected.str()));
    EXPECT_FALSE(acceptsInBatches(Binary, {}, 1, /*BatchSize=*/1))
        << Expected.str();
  };
  Check(R"(OpEntryPoint Vertex %f "a" %a OpEntryPoint Vertex %g "m"
           OpEntryPoint Vertex %f "z" %b)",
        "", "at most one object per Storage Class");
  Check(R"(OpEntryPoint GLCompute %f "a" OpEntryPoint GLCompute %g "z"
           OpExecutionMode %f LocalSize 1 1 1)",
        "%matrix = OpTypeCooperativeMatrixKHR %float %two %two %two %two",
        "without specifying LocalSize");
  Check(R"(OpEntryPoint GLCompute %f "a" OpEntryPoint GLCompute %g "m"
           OpExecutionMode %g LocalSize 1 1 1 OpEntryPoint GLCompute %f "z")",
        "", "layout section");
}

TEST(ShortForm, LeavesTheValidatorNoNameToNumber) {
  std::string Names, Globals;
  for (unsigned Number : llvm::seq(100)) {
    Names += llvm::formatv("OpName %named{0} \"p{1}q\"\n", Number,
                           Number % 2 == 0 ? '.' : '-');
    Globals +=
        llvm::formatv("%named{0} = OpUndef %int %one{0} = OpConstant %int 1 "
                      "%pointer{0} = OpTypePointer Private %int\n",
                      Number);
  }
  Words Short = shortFormOf(
      llvm::cantFail(assemble("OpCapability Shader OpCapability Linkage "
                              "OpMemoryModel Logical GLSL450\n" +
                                  Names + "%int = OpTypeInt 32 0\n" + Globals,
                              SPV_ENV_UNIVERSAL_1_3)));
  EXPECT_EQ(validate(Short, {}), std::nullopt);
  std::string Text =
      runOnFile({"spirv-dis", "IN", "-o", "OUT"}, toBytes(Short), "short.spv");
  for (const char *Name : {"%p_q", "%uint_1", "%_ptr_Private_uint"}) {
    EXPECT_THAT(Text, testing::HasSubstr(Name + std::string(" =")));
    EXPECT_THAT(Text,
                testing::Not(testing::HasSubstr(Name + std::string("_"))));
  }
}

} // namespace structurize::test
