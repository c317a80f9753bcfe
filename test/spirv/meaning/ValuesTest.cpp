// A value whose meaning depends on how it was made keeps that meaning when it
// is carried past a new merge block. The prover refuses glue, the code that
// lifting adds, if it would lose that meaning.

#include "oracle/Lane.h"
#include "spirv/meaning/CallGraph.h"
#include "spirv/meaning/CrossingShader.h"

namespace structurize::test {

using spv::Decoration;
using testing::HasSubstr;

namespace {

class Values : public testing::Test {
  void SetUp() override {
    if (!hasCurrentTools())
      GTEST_SKIP() << "these need recent extensions";
  }
};

} // namespace

static bool has(const Module &M, const Instruction &I, Decoration Kind) {
  return decorationsOf(M).contains({I.Result, Kind});
}

/// Whether the prover accepts a change to the shader: Glue is added before the
/// uses, and the first use of %60 takes %70, which Glue defines, instead.
static bool isProved(CrossingShader Shader, const std::string &Glue,
                     const std::string &Annotations = "") {
  Words Before = Shader.binary();
  Shader.Uses =
      Glue + " " + Shader.Uses.replace(Shader.Uses.find("%60"), 3, "%70");
  Shader.Annotations += " " + Annotations;
  return api::compare(Before, Shader.binary()) == api::Status::Success;
}

static CrossingShader matrixColumn(const std::string &Order) {
  return {
      .Capabilities = "OpCapability PhysicalStorageBufferAddresses",
      .Annotations =
          "OpDecorate %block Block OpMemberDecorate %block 0 Offset 0 "
          "OpMemberDecorate %block 0 MatrixStride 16 OpMemberDecorate "
          "%block 0 " +
          Order,
      .Globals =
          R"(%f4 = OpTypeVector %f 4 %matrix = OpTypeMatrix %f4 4 %block = OpTypeStruct %matrix
            %toBlock = OpTypePointer PhysicalStorageBuffer %block %50 = OpTypePointer PhysicalStorageBuffer %f4
            %u2 = OpTypeVector %u 2 %address = OpSpecConstantComposite %u2 %one %one)",
      .Definitions =
          "%base = OpBitcast %toBlock %address %60 = OpAccessChain %50 "
          "%base %zero %one",
      .Uses = "%61 = OpLoad %f4 %60 Aligned 4",
      .Model = "PhysicalStorageBuffer64 GLSL450"};
}

TEST_F(Values, RowMajorColumnStaysBehindItsAccessChain) {
  for (api::Options Options : {api::Options(), SingleExit, AllPasses}) {
    Options.loop_exits = api::LoopExits::After;
    Module M = parsed(lift(matrixColumn("RowMajor").binary(), Options).Binary);
    EXPECT_TRUE(operandOf(M, 61, 3).is(Op::OpAccessChain));
  }
  EXPECT_FALSE(isProved(matrixColumn("RowMajor"), "%70 = OpPhi %50 %60 %102"));
  EXPECT_TRUE(isProved(matrixColumn("ColMajor"), "%70 = OpPhi %50 %60 %102"));
}

TEST_F(Values, RowMajorReachesThroughARuntimeArray) {
  CrossingShader Shader =
      matrixColumn("RowMajor OpDecorate %list ArrayStride 64");
  StringRef Block = "%block = OpTypeStruct %matrix";
  Shader.Globals.replace(
      Shader.Globals.find(Block), Block.size(),
      "%list = OpTypeRuntimeArray %matrix %block = OpTypeStruct %list");
  Shader.Definitions += " %one";
  EXPECT_TRUE(operandOf(parsed(lift(Shader.binary(), ExitsAfter).Binary), 61, 3)
                  .is(Op::OpAccessChain));
}

static CrossingShader plainSum(const std::string &Annotations) {
  return {.Capabilities = "OpCapability ShaderNonUniform",
          .Annotations = Annotations,
          .Definitions = "%60 = OpIAdd %u %one %one",
          .Uses = "%61 = OpNot %u %60"};
}

TEST_F(Values, CarrierTakesDecorationsFromGroupsToo) {
  CrossingShader Shader = plainSum(
      "OpDecorate %40 NonUniform OpDecorate %40 RelaxedPrecision OpDecorate "
      "%40 NoSignedWrap %40 = OpDecorationGroup OpGroupDecorate %40 %60");
  Module M = parsed(lift(Shader.binary(), ExitsAfter).Binary);
  const Instruction &Carrier = operandOf(M, 61, 3);
  ASSERT_TRUE(Carrier.is(Op::OpPhi));
  EXPECT_TRUE(has(M, Carrier, Decoration::NonUniform));
  EXPECT_TRUE(has(M, Carrier, Decoration::RelaxedPrecision));
  EXPECT_FALSE(has(M, Carrier, Decoration::NoSignedWrap));
}

TEST_F(Values, EveryAddedPhiStaysNonUniform) {
  CrossingShader Shader = plainSum("OpDecorate %60 NonUniform");
  for (const api::Options &Options :
       {SingleExit, api::Options{.passes = {api::Pass::NormalizeLoops}}}) {
    Module M = parsed(lift(Shader.binary(), Options).Binary);
    EXPECT_TRUE(has(M, operandOf(M, 61, 3), Decoration::NonUniform));
  }
  EXPECT_FALSE(isProved(Shader, "%70 = OpPhi %u %60 %102"));
  EXPECT_TRUE(
      isProved(Shader, "%70 = OpPhi %u %60 %102", "OpDecorate %70 NonUniform"));
}

TEST_F(Values, ProverRefusesDecoratedGlue) {
  CrossingShader Shader =
      plainSum("OpDecorate %40 RelaxedPrecision %40 = OpDecorationGroup");
  std::string Phi = "%70 = OpPhi %u %60 %102";
  EXPECT_TRUE(isProved(Shader, Phi));
  for (const char *Annotations :
       {"OpGroupDecorate %40 %70", "OpDecorate %70 RelaxedPrecision",
        "OpDecorate %70 Uniform"})
    EXPECT_FALSE(isProved(Shader, Phi, Annotations)) << Annotations;
}

TEST_F(Values, CarrierOptsOutOfFastMath) {
  CrossingShader Shader{
      .Capabilities =
          R"(OpCapability FloatControls2 OpExtension "SPV_KHR_float_controls2")",
      .Annotations =
          "OpExecutionModeId %main FPFastMathDefault %f %one OpDecorate "
          "%60 FPFastMathMode None OpDecorate %61 FPFastMathMode None",
      .Definitions = "%60 = OpFDiv %f %half %half",
      .Uses = "%61 = OpIsNan %bool %60"};
  Words Output = lift(Shader.binary(), ExitsAfter).Binary;
  EXPECT_THAT(
      listing(Output),
      HasSubstr("%" + std::to_string(operandOf(parsed(Output), 61, 3).Result) +
                " FPFastMathMode None"));
  EXPECT_EQ(count(lift(Shader.binary(), SingleExit).Binary, Op::OpStore), 0U);
  std::string Phi = "%70 = OpPhi %f %60 %102";
  EXPECT_TRUE(isProved(Shader, Phi, "OpDecorate %70 FPFastMathMode None"));
  EXPECT_FALSE(isProved(Shader, Phi));
  EXPECT_FALSE(isProved(Shader, Phi, "OpDecorate %70 FPFastMathMode NotNaN"));
}

TEST_F(Values, RoundedValueIsConvertedAtItsStore) {
  CrossingShader Shader{
      .Capabilities = "OpCapability StorageBuffer16BitAccess",
      .Annotations =
          "OpDecorate %60 FPRoundingMode RTZ OpDecorate %block Block "
          "OpMemberDecorate %block 0 Offset 0",
      .Globals =
          R"(%h = OpTypeFloat 16 %block = OpTypeStruct %h %toBlock = OpTypePointer StorageBuffer %block
                 %toHalf = OpTypePointer StorageBuffer %h %out = OpVariable %toBlock StorageBuffer)",
      .Definitions = "%60 = OpFConvert %h %half",
      .Uses = "%61 = OpAccessChain %toHalf %out %zero OpStore %61 %60",
      .Interface = "%out"};
  Module M = parsed(lift(Shader.binary(), ExitsAfter).Binary);
  const Instruction &Store = *llvm::find_if(
      M.instructions(), [](const Instruction &I) { return I.is(Op::OpStore); });
  EXPECT_TRUE(has(M, *M.definition(Store.id(2), Op::OpFConvert),
                  Decoration::FPRoundingMode));
}

static CrossingShader cooperativeMatrix(const std::string &Uses) {
  return {
      .Capabilities =
          R"(OpCapability Float16 OpCapability CooperativeMatrixKHR OpCapability VulkanMemoryModel OpExtension "SPV_KHR_cooperative_matrix")",
      .Globals =
          R"(%three = OpConstant %u 3 %eight = OpConstant %u 8 %h = OpTypeFloat 16
            %50 = OpTypeCooperativeMatrixKHR %f %three %eight %eight %zero
            %51 = OpTypeCooperativeMatrixKHR %h %three %eight %eight %zero %60 = OpConstantComposite %50 %half)",
      .Uses = Uses,
      .Model = "Logical Vulkan"};
}

TEST_F(Values, ProverTakesNoNarrowingForExact) {
  EXPECT_FALSE(isProved(cooperativeMatrix("%61 = OpFNegate %50 %60"),
                        "%71 = OpFConvert %51 %60 %70 = OpFConvert %50 %71"));
}

/// Whether the instruction that defines %61 is convergent.
static bool isConvergent(const CrossingShader &Shader) {
  Module M = parsed(Shader.binary());
  return CallGraph(M).convergenceOf(*M.definition(Id(61))).isConvergent();
}

TEST_F(Values, MatrixArithmeticIsConvergentAndItsLengthIsNot) {
  EXPECT_TRUE(isConvergent(cooperativeMatrix("%61 = OpFNegate %50 %60")));
  EXPECT_FALSE(isConvergent(
      cooperativeMatrix("%61 = OpCooperativeMatrixLengthKHR %u %50")));
}

TEST_F(Values, GatherIsConvergentIfItHasAnImplicitLevel) {
  CrossingShader Shader{
      .Globals =
          R"(%f2 = OpTypeVector %f 2 %f4 = OpTypeVector %f 4 %at = OpConstantNull %f2
                 %image = OpTypeImage %f 2D 0 0 0 1 Unknown %both = OpTypeSampledImage %image
                 %toBoth = OpTypePointer UniformConstant %both %texture = OpVariable %toBoth UniformConstant)",
      .Uses =
          "%60 = OpLoad %both %texture %61 = OpImageGather %f4 %60 %at %zero",
      .Interface = "%texture"};
  EXPECT_FALSE(isConvergent(Shader));
  Shader.Capabilities =
      R"(OpCapability ImageGatherBiasLodAMD OpExtension "SPV_AMD_texture_gather_bias_lod")";
  EXPECT_TRUE(isConvergent(Shader));
  Shader.Uses += " Lod %half";
  EXPECT_FALSE(isConvergent(Shader));
}

TEST_F(Values, OnlyBindlessHandlesPassThroughAPhi) {
  CrossingShader Shader{
      .Capabilities =
          R"(OpCapability BindlessTextureNV OpExtension "SPV_NV_bindless_texture")",
      .Globals =
          R"(%image = OpTypeImage %f 2D 0 0 0 1 Unknown %50 = OpTypeSampledImage %image
                 %toBoth = OpTypePointer Private %50 %handle = OpVariable %toBoth Private)",
      .Definitions = "%60 = OpLoad %50 %handle",
      .Uses = "%61 = OpImage %image %60",
      .Interface = "%handle",
      .Model = "Logical GLSL450 OpSamplerImageAddressingModeNV 64"};
  EXPECT_TRUE(operandOf(parsed(lift(Shader.binary(), ExitsAfter).Binary), 61, 3)
                  .is(Op::OpPhi));
}

static CrossingShader kernelObject(const std::string &Type) {
  return {.Capabilities =
              "OpCapability Addresses OpCapability Linkage OpCapability "
              "ImageBasic OpCapability Pipes",
          .Annotations = R"(OpDecorate %make LinkageAttributes "make" Import)",
          .Globals = "%50 = " + Type +
                     " %makes = OpTypeFunction %50 %make = OpFunction %50 None "
                     "%makes OpFunctionEnd",
          .Definitions = "%60 = OpFunctionCall %50 %make",
          .Uses = "%61 = OpCopyObject %50 %60",
          .Model = "Physical64 OpenCL"};
}

TEST_F(Values, KernelImageGoesThroughAVariable) {
  Module M =
      parsed(lift(kernelObject("OpTypeImage %void 2D 0 0 0 0 Unknown ReadOnly")
                      .binary(),
                  ExitsAfter)
                 .Binary);
  EXPECT_TRUE(operandOf(M, 61, 3).is(Op::OpLoad));
}

TEST_F(Values, PortableMakesNoNullOfATypeWithoutOne) {
  api::Options Options{.loop_exits = api::LoopExits::After, .portable = true};
  EXPECT_EQ(
      count(lift(kernelObject("OpTypePipe ReadOnly").binary(), Options).Binary,
            Op::OpConstantNull),
      0U);
  EXPECT_EQ(count(lift(kernelObject("OpTypeEvent").binary(), Options).Binary,
                  Op::OpConstantNull),
            1U);
}

TEST_F(Values, ExplicitLayoutGetsNoLocalVariable) {
  CrossingShader Shader{.Annotations = "OpMemberDecorate %50 0 Offset 0",
                        .Globals = "%50 = OpTypeStruct %u",
                        .Definitions = "%60 = OpCompositeConstruct %50 %one",
                        .Uses = "%61 = OpCompositeExtract %u %60 0"};
  api::Options Options = SingleExit;
  Options.validator.target_env = "vulkan1.3";
  EXPECT_EQ(count(lift(Shader.binary(), Options).Binary, Op::OpVariable), 0U);
}

TEST_F(Values, NonSemanticUseIsNoReasonToRefuse) {
  CrossingShader Shader{
      .Capabilities =
          R"(OpExtension "SPV_KHR_non_semantic_info" %set = OpExtInstImport "NonSemantic.Notes")",
      .Definitions = "%60 = OpExtInst %void %set 1",
      .Uses = "%61 = OpExtInst %void %set 2 %60"};
  EXPECT_EQ(count(lift(Shader.binary(), ExitsAfter).Binary, Op::OpExtInst), 1U);
}

TEST_F(Values, SaturatingConversionIsNotFolded) {
  CrossingShader Shader{
      .Capabilities = "OpCapability Int8",
      .Globals =
          "%byte = OpTypeInt 8 0 %large = OpConstant %u 1000 %toByte = "
          "OpTypePointer Workgroup %byte %out = OpVariable %toByte Workgroup",
      .Uses = "%60 = OpUConvert %byte %large OpStore %out %60",
      .Interface = "%out",
      .Model = "Logical OpenCL"};
  auto Conversions = [&] {
    return count(lift(Shader.binary(), AllPasses).Binary, Op::OpUConvert);
  };
  EXPECT_EQ(Conversions(), 0U);
  Shader.Annotations = "OpDecorate %60 SaturatedConversion";
  EXPECT_EQ(Conversions(), 1U);
}

TEST_F(Values, VolatileMemberKeepsItsVariable) {
  CrossingShader Shader{.Globals =
                            "%50 = OpTypeStruct %u %toStruct = OpTypePointer "
                            "Function %50 %value = OpConstantNull %50",
                        .Uses = "OpStore %local %value",
                        .Locals = "%local = OpVariable %toStruct Function"};
  EXPECT_EQ(count(lift(Shader.binary(), AllPasses).Binary, Op::OpStore), 0U);
  Shader.Annotations = "OpMemberDecorate %50 0 Volatile";
  EXPECT_EQ(count(lift(Shader.binary(), AllPasses).Binary, Op::OpStore), 1U);
}

TEST_F(Values, SizeOfACopyDoesNotBecomeZero) {
  CrossingShader Shader{
      .Capabilities = "OpCapability Addresses",
      .Globals = "%toWord = OpTypePointer Function %u",
      .Uses = "%60 = OpISub %u %one %one OpCopyMemorySized %local %local %60",
      .Model = "Physical64 OpenCL",
      .Locals = "%local = OpVariable %toWord Function"};
  EXPECT_EQ(count(lift(Shader.binary(), AllPasses).Binary, Op::OpCopyObject),
            1U);
}

TEST_F(Values, NegativeIndexDoesNotBecomeAConstant) {
  CrossingShader Shader{
      .Globals =
          R"(%i = OpTypeInt 32 1 %list = OpTypeArray %u %one %toList = OpTypePointer Private %list
                 %toWord = OpTypePointer Private %u %out = OpVariable %toList Private)",
      .Uses = "%60 = OpISub %i %zero %one %61 = OpAccessChain %toWord %out %60 "
              "OpStore %61 %one",
      .Interface = "%out"};
  EXPECT_TRUE(operandOf(parsed(lift(Shader.binary(), AllPasses).Binary), 61, 4)
                  .is(Op::OpCopyObject));
}

} // namespace structurize::test
