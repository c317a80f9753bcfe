// Classes instructions. The grammar marks the group operations and derivatives.
// For the rest of the core, section 2.2.5 lists the tangled instructions. An
// extension's instructions go by their capability, after the extension's text,
// so those of a new extension are unclassed.

#include "meaning/Operations.h"

#include "meaning/Grammar.h"

#include "spirv/unified1/GLSL.std.450.h"
#include "spirv/unified1/OpenCL.std.h"

namespace structurize {

using enum spv::Op;

/// The grammar's classes of what never runs.
static constexpr StringRef Declarations[] = {
    "Debug",        "Annotation",       "Extension",
    "Mode-Setting", "Type-Declaration", "Constant-Creation"};

/// The callee is unknown.
static constexpr StringRef SeeingCapabilities = "Asm FunctionPointers";

/// Their extensions ask for uniform control flow.
static constexpr StringRef NeedingCapabilities =
    "CooperativeMatrix CooperativeMatrixConversion "
    "CooperativeMatrixConversions "
    "CooperativeMatrixPerElementOperations CooperativeMatrixReductions "
    "CooperativeMatrixTensorAddressing FragmentShaderSampleInterlock "
    "ImageFootprint MeshShading SubgroupAvcMotionEstimation "
    "SubgroupAvcMotionEstimationChroma SubgroupAvcMotionEstimationIntra";

static constexpr StringRef LoneCapabilities =
    "Abort ArbitraryPrecisionFixedPoint ArbitraryPrecisionFloatingPoint "
    "ArithmeticFence AtomicFloat16Add AtomicFloat16MinMax BFloat16Conversion "
    "BindlessImages BindlessTexture BlockingPipes CooperativeVector "
    "CooperativeVectorTraining DemoteToHelperInvocation DescriptorHeap "
    "DisplacementMicromap DotProduct DotProductFloat16AccFloat16 "
    "DotProductFloat16AccFloat32 DotProductFloat8AccFloat32 ExpectAssume "
    "FPGAReg FragmentMask Graph IntegerFunctions2 LongComposites "
    "MaskedGatherScatter MemoryAccessAliasing PoisonFreeze RawAccessChains "
    "RayQuery RayQueryPositionFetch RayTracing "
    "RayTracingClusterAccelerationStructure "
    "RayTracingLinearSweptSpheresGeometry RayTracingMotionBlur "
    "RayTracingSpheresGeometry ReplicatedComposites Shader ShaderClock "
    "ShaderEnqueue ShaderInvocationReorder SpecConditional TaskSequence "
    "TensorAddressing TensorFloat32Rounding Tensors TernaryBitwiseFunction "
    "TextureBlockMatch TextureBlockMatch2 TextureBoxFilter "
    "TextureSampleWeighted TileImageColorReadAccess TileImageDepthReadAccess "
    "TileImageStencilReadAccess USMStorageClasses UnstructuredLoopControls "
    "UntypedPointers UntypedVariableLengthArray VariableLengthArray";

// The instructions that differ from the rest of their class or capability.
static constexpr StringRef NeedingInstructions =
    "ImageSampleImplicitLod ImageSampleDrefImplicitLod "
    "ImageSampleProjImplicitLod ImageSampleProjDrefImplicitLod "
    "ImageSparseSampleImplicitLod ImageSparseSampleDrefImplicitLod "
    "ImageSparseSampleProjImplicitLod ImageSparseSampleProjDrefImplicitLod "
    "ImageQueryLod NamedBarrierInitialize MemoryNamedBarrier "
    "AllocateNodePayloads EnqueueNodePayloads FinishWritingNodePayload "
    "ReorderThreadWithHint ReorderThreadWithHitObject "
    "HitObjectReorderExecuteShader HitObjectTraceReorderExecute "
    "HitObjectTraceMotionReorderExecute";
static constexpr StringRef LoneInstructions =
    "CooperativeMatrixLength WritePackedPrimitiveIndices4x8 Fma";

Cooperation cooperationOf(Op Opcode) {
  const GrammarRow &Row = grammarOf(Opcode);
  StringRef Class = Row.Class;
  if (Class.empty())
    return Cooperation::Unclassed;
  if (llvm::is_contained(Declarations, Class) ||
      isListed(Row.Name, LoneInstructions))
    return Cooperation::Alone;
  if (Class == "Group" || Class == "Non-Uniform")
    return Cooperation::Exchange;
  if (Class == "Derivative" || Row.HasExecutionScope ||
      isListed(Row.Name, NeedingInstructions))
    return Cooperation::NeedsOthers;
  if (Opcode <= OpPtrDiff || isListed(Row.Capability, LoneCapabilities))
    return Cooperation::Alone;
  if (isListed(Row.Capability, NeedingCapabilities))
    return Cooperation::NeedsOthers;
  return isListed(Row.Capability, SeeingCapabilities) ? Cooperation::SeesOthers
                                                      : Cooperation::Unclassed;
}

Cooperation cooperationOf(StringRef SetName) {
  static constexpr StringRef LoneSets[] = {
      "GLSL.std.450",
      "OpenCL.std",
      "DebugInfo",
      "OpenCL.DebugInfo.100",
      "SPV_AMD_gcn_shader",
      "SPV_AMD_shader_explicit_vertex_parameter",
      "SPV_AMD_shader_trinary_minmax",
      "TOSA.001000.1",
      "Arm.MotionEngine.100"};
  if (SetName == "SPV_AMD_shader_ballot")
    return Cooperation::Exchange;
  return SetName.starts_with("NonSemantic.") ||
                 llvm::is_contained(LoneSets, SetName)
             ? Cooperation::Alone
             : Cooperation::Unclassed;
}

static bool isCooperativeMatrix(const Instruction *Type) {
  return Type && (Type->is(OpTypeCooperativeMatrix) ||
                  Type->is(OpTypeCooperativeMatrixNV));
}

bool computesOnMatrices(Op Opcode) {
  return llvm::is_contained({"Arithmetic", "Bit", "Conversion", "Extension"},
                            StringRef(grammarOf(Opcode).Class));
}

static Convergence convergenceOf(Op Opcode, Cooperation Class,
                                 std::optional<spv::Scope> Scope) {
  if (Class == Cooperation::Alone)
    return {};
  const GrammarRow &Row = grammarOf(Opcode);
  // The group instructions of the core are defined only if all lanes in their
  // scope run them. Drivers let part of a subgroup do so all the same.
  if (Class == Cooperation::Exchange)
    return {Scope == spv::Scope::Workgroup && StringRef(Row.Class) == "Group"
                ? unsigned(Convergence::NeedsWorkgroup)
                : Convergence::SeesOthers | Convergence::Exchanges};
  // In Vulkan, a subgroup's barrier waits only for the lanes that are active.
  if (Class != Cooperation::NeedsOthers ||
      (Opcode == OpControlBarrier && Scope == spv::Scope::Subgroup))
    return {Convergence::SeesOthers};
  bool IsOfQuad =
      llvm::is_contained({"Derivative", "Image"}, StringRef(Row.Class));
  return {IsOfQuad || Scope == spv::Scope::Subgroup
              ? Convergence::NeedsSubgroup
              : Convergence::NeedsWorkgroup};
}

Convergence convergenceOf(Op Opcode, std::optional<spv::Scope> Scope) {
  return convergenceOf(Opcode, cooperationOf(Opcode), Scope);
}

Convergence convergenceOf(const Module &M, const Instruction &I,
                          Cooperation OfOpcode) {
  if (OfOpcode != Cooperation::Alone) {
    std::optional<spv::Scope> Scope;
    if (grammarOf(I.opcode()).HasExecutionScope)
      if (auto Bits = M.scalarConstant(I.id(I.Result != 0 ? 3 : 1)))
        Scope = static_cast<spv::Scope>(*Bits & INT32_MAX);
    return convergenceOf(I.opcode(), OfOpcode, Scope);
  }
  if (I.is(OpExtInst)) {
    const Instruction *Set = M.definition(I.id(3), OpExtInstImport);
    if (Cooperation OfSet = cooperationOf(Set ? Set->string(2) : "");
        OfSet != Cooperation::Alone)
      return convergenceOf(OpExtInst, OfSet, std::nullopt);
  }
  // SPV_AMD_texture_gather_bias_lod gives these an implicit level of detail.
  if ((I.is(OpImageGather) || I.is(OpImageSparseGather)) &&
      M.has(spv::Capability::ImageGatherBiasLodAMD) &&
      (I[6] & static_cast<uint32_t>(spv::ImageOperandsMask::Lod)) == 0)
    return {Convergence::NeedsSubgroup};
  if (isCooperativeMatrix(M.definition(I.Type)) &&
      computesOnMatrices(I.opcode()))
    return {Convergence::NeedsWorkgroup};
  return {};
}

/// Whether an exchange gives all its lanes the same result. Operands are the
/// words after the result id.
static bool givesOneResult(Op Opcode, ArrayRef<int32_t> Operands) {
  constexpr auto Reduce = static_cast<int32_t>(spv::GroupOperation::Reduce);
  if ((Opcode >= OpGroupNonUniformIAdd &&
       Opcode <= OpGroupNonUniformLogicalXor) ||
      (Opcode >= OpGroupIAdd && Opcode <= OpGroupSMax) ||
      Opcode == OpGroupNonUniformBallotBitCount)
    return Operands.size() > 1 && Operands[1] == Reduce;
  return isListed(
      grammarOf(Opcode).Name,
      "GroupAll GroupAny GroupBroadcast GroupNonUniformAll GroupNonUniformAny "
      "GroupNonUniformAllEqual GroupNonUniformBroadcast "
      "GroupNonUniformBroadcastFirst GroupNonUniformBallot "
      "GroupNonUniformBallotFind SubgroupAll SubgroupAny SubgroupAllEqual "
      "SubgroupBallot SubgroupFirstInvocation SubgroupReadInvocation");
}

Variation variationOf(Op Opcode, ArrayRef<int32_t> Operands) {
  // These only look at a mask that they are given.
  bool ReadsMask = Opcode >= OpGroupNonUniformBallotBitCount &&
                   Opcode <= OpGroupNonUniformBallotFindMSB;
  if (givesOneResult(Opcode, Operands))
    return ReadsMask ? Variation::Operands : Variation::NothingInSubgroup;
  bool IsFunction =
      Opcode <= OpPtrDiff &&
      (llvm::is_contained({"Arithmetic", "Bit", "Composite", "Conversion",
                           "Relational_and_Logical"},
                          StringRef(grammarOf(Opcode).Class)) ||
       llvm::is_contained({OpUndef, OpArrayLength, OpSampledImage, OpImage,
                           OpImageQuerySize, OpImageQuerySizeLod,
                           OpImageQueryLevels, OpImageQuerySamples},
                          Opcode));
  return IsFunction || isAccessChain(Opcode) ? Variation::Operands
                                             : Variation::Anything;
}

bool isAccessChain(Op Opcode) {
  return isListed(grammarOf(Opcode).Name,
                  "AccessChain InBoundsAccessChain PtrAccessChain "
                  "InBoundsPtrAccessChain UntypedAccessChain "
                  "UntypedInBoundsAccessChain UntypedPtrAccessChain "
                  "UntypedInBoundsPtrAccessChain");
}

bool refusesConstant(Op Opcode, int64_t Value, bool IsPhysical) {
  if (Opcode == OpCopyMemorySized)
    return Value <= 0 || (!IsPhysical && Value % 4 != 0);
  return Value < 0 && !IsPhysical && isAccessChain(Opcode);
}

bool derivesFromOperands(Op Opcode) {
  return isAccessChain(Opcode) ||
         isListed(grammarOf(Opcode).Name,
                  "CopyObject Bitcast Select SampledImage Image "
                  "CompositeExtract CompositeConstruct CompositeInsert "
                  "RawAccessChain ImageTexelPointer UntypedImageTexelPointer "
                  "BufferPointer ConvertUToPtr ConvertUToAccelerationStructure "
                  "ConvertUToImage ConvertUToSampler ConvertUToSampledImage "
                  "ConvertHandleToImage ConvertHandleToSampler "
                  "ConvertHandleToSampledImage");
}

bool maySpeculate(Op Opcode) {
  return llvm::is_contained({OpIAdd, OpISub, OpIMul, OpSNegate, OpUConvert,
                             OpSConvert, OpBitcast, OpAny, OpAll, OpBitCount},
                            Opcode) ||
         isRealArithmetic(Opcode) ||
         (Opcode >= OpVectorShuffle && Opcode <= OpCopyObject) ||
         (Opcode >= OpLogicalEqual && Opcode <= OpSLessThanEqual) ||
         (Opcode >= OpShiftRightLogical && Opcode <= OpNot);
}

bool isRealArithmetic(Op Opcode) {
  return llvm::is_contained({OpFNegate, OpFAdd, OpFSub, OpFMul, OpFDiv, OpDot,
                             OpVectorTimesScalar, OpConvertSToF, OpConvertUToF,
                             OpIsNan, OpIsInf},
                            Opcode) ||
         isRealComparison(Opcode);
}

bool isRealComparison(Op Opcode) {
  return Opcode >= OpFOrdEqual && Opcode <= OpFUnordGreaterThanEqual;
}

ExtendedMath extendedMathOf(const Module &M, Id Set, uint32_t Number) {
  using enum ExtendedMath;
  const Instruction *Import = M.definition(Set, OpExtInstImport);
  StringRef Name = Import ? Import->string(2) : "";
  auto Find = [&](std::array<uint32_t, 4> Extremes) {
    for (auto [Own, Is] :
         llvm::zip(Extremes, std::array{UMin, UMax, SMin, SMax}))
      if (Own == Number)
        return Is;
    return Other;
  };
  if (Name == "GLSL.std.450")
    return Find(
        {GLSLstd450UMin, GLSLstd450UMax, GLSLstd450SMin, GLSLstd450SMax});
  if (Name == "OpenCL.std")
    return Find(
        {OpenCLLIB::UMin, OpenCLLIB::UMax, OpenCLLIB::SMin, OpenCLLIB::SMax});
  return None;
}

bool isNonSemantic(const Module &M, const Instruction &I) {
  if (I.IsDebugInfo || !I.is(OpExtInst))
    return I.IsDebugInfo;
  const Instruction *Set = M.definition(I.id(3), OpExtInstImport);
  return Set && Set->string(2).starts_with("NonSemantic.");
}

} // namespace structurize
