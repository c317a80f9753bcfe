// Classifies instructions. The grammar marks the group operations and the
// derivatives. The other convergent instructions of the core are the "tangled"
// ones that section 2.2.5 of the specification lists. An extension's
// instructions are classified by their capability, according to the text of the
// extension, so those of an extension that we have not read stay unclassified.

#include "spirv/meaning/Operations.h"

#include "spirv/meaning/Grammar.h"

#include "spirv/unified1/GLSL.std.450.h"
#include "spirv/unified1/OpenCL.std.h"

namespace structurize {

using enum spv::Op;

/// The grammar's classes of instructions that never run.
static constexpr InstructionClass DeclarationClasses[] = {
    InstructionClass::Debug,           InstructionClass::Annotation,
    InstructionClass::Extension,       InstructionClass::ModeSetting,
    InstructionClass::TypeDeclaration, InstructionClass::ConstantCreation};

/// These capabilities add calls whose callee is unknown.
static constexpr StringRef SeesOthersCapabilities = "Asm FunctionPointers";

/// The extensions of these capabilities require uniform control flow.
static constexpr StringRef NeedsOthersCapabilities =
    "CooperativeMatrix CooperativeMatrixConversion "
    "CooperativeMatrixConversions "
    "CooperativeMatrixPerElementOperations CooperativeMatrixReductions "
    "CooperativeMatrixTensorAddressing FragmentShaderSampleInterlock "
    "ImageFootprint MeshShading SubgroupAvcMotionEstimation "
    "SubgroupAvcMotionEstimationChroma SubgroupAvcMotionEstimationIntra";

/// These capabilities add instructions that involve no other lane.
static constexpr StringRef AloneCapabilities =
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
static constexpr StringRef NeedsOthersInstructions =
    "ImageSampleImplicitLod ImageSampleDrefImplicitLod "
    "ImageSampleProjImplicitLod ImageSampleProjDrefImplicitLod "
    "ImageSparseSampleImplicitLod ImageSparseSampleDrefImplicitLod "
    "ImageSparseSampleProjImplicitLod ImageSparseSampleProjDrefImplicitLod "
    "ImageQueryLod NamedBarrierInitialize MemoryNamedBarrier "
    "AllocateNodePayloads EnqueueNodePayloads FinishWritingNodePayload "
    "ReorderThreadWithHint ReorderThreadWithHitObject "
    "HitObjectReorderExecuteShader HitObjectTraceReorderExecute "
    "HitObjectTraceMotionReorderExecute";
static constexpr StringRef AloneInstructions =
    "CooperativeMatrixLength WritePackedPrimitiveIndices4x8 Fma";

Cooperation cooperationOf(Op Opcode) {
  const GrammarRow &Row = grammarOf(Opcode);
  InstructionClass Class = classOf(Opcode);
  if (Class == InstructionClass::Unknown)
    return Cooperation::Unclassified;
  if (llvm::is_contained(DeclarationClasses, Class) ||
      isListed(Row.Name, AloneInstructions))
    return Cooperation::Alone;
  if (Class == InstructionClass::Group || Class == InstructionClass::NonUniform)
    return Cooperation::Exchange;
  if (Class == InstructionClass::Derivative || Row.HasExecutionScope ||
      isListed(Row.Name, NeedsOthersInstructions))
    return Cooperation::NeedsOthers;
  // The opcodes above OpPtrDiff come from extensions.
  if (Opcode <= OpPtrDiff || isListed(Row.Capability, AloneCapabilities))
    return Cooperation::Alone;
  if (isListed(Row.Capability, NeedsOthersCapabilities))
    return Cooperation::NeedsOthers;
  return isListed(Row.Capability, SeesOthersCapabilities)
             ? Cooperation::SeesOthers
             : Cooperation::Unclassified;
}

Cooperation cooperationOf(StringRef SetName) {
  static constexpr StringRef AloneSets[] = {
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
  return isNonSemanticSetName(SetName) || llvm::is_contained(AloneSets, SetName)
             ? Cooperation::Alone
             : Cooperation::Unclassified;
}

static bool isCooperativeMatrix(const Instruction *Type) {
  return Type && (Type->is(OpTypeCooperativeMatrix) ||
                  Type->is(OpTypeCooperativeMatrixNV));
}

bool computesOnMatrices(Op Opcode) {
  using enum InstructionClass;
  return llvm::is_contained({Arithmetic, Bit, Conversion, Extension},
                            classOf(Opcode));
}

static Convergence convergenceOf(Op Opcode, Cooperation Kind,
                                 std::optional<spv::Scope> Scope) {
  if (Kind == Cooperation::Alone)
    return {};
  InstructionClass Class = classOf(Opcode);
  // The OpGroup instructions of the core are defined only if all lanes in their
  // scope run them. Drivers let part of a subgroup run them anyway, so we rely
  // on that rule only for a workgroup.
  if (Kind == Cooperation::Exchange)
    return {Scope == spv::Scope::Workgroup && Class == InstructionClass::Group
                ? unsigned(Convergence::NeedsWorkgroup)
                : Convergence::SeesOthers | Convergence::Exchanges};
  // In Vulkan, a subgroup's barrier waits only for the lanes that are active.
  if (Kind != Cooperation::NeedsOthers ||
      (Opcode == OpControlBarrier && Scope == spv::Scope::Subgroup))
    return {Convergence::SeesOthers};
  bool IsQuadOperation =
      Class == InstructionClass::Derivative || Class == InstructionClass::Image;
  return {IsQuadOperation || Scope == spv::Scope::Subgroup
              ? Convergence::NeedsSubgroup
              : Convergence::NeedsWorkgroup};
}

Convergence convergenceOf(Op Opcode, std::optional<spv::Scope> Scope) {
  return convergenceOf(Opcode, cooperationOf(Opcode), Scope);
}

Convergence convergenceOf(const Module &M, const Instruction &I,
                          Cooperation OpcodeCooperation) {
  if (OpcodeCooperation != Cooperation::Alone) {
    std::optional<spv::Scope> Scope;
    if (grammarOf(I.opcode()).HasExecutionScope)
      if (auto Bits = M.scalarConstant(I.id(I.Result != 0 ? 3 : 1)))
        Scope = static_cast<spv::Scope>(*Bits & INT32_MAX);
    return convergenceOf(I.opcode(), OpcodeCooperation, Scope);
  }
  if (I.is(OpExtInst)) {
    const Instruction *Set = M.definition(I.id(3), OpExtInstImport);
    if (Cooperation SetCooperation = cooperationOf(Set ? Set->string(2) : "");
        SetCooperation != Cooperation::Alone)
      return convergenceOf(OpExtInst, SetCooperation, std::nullopt);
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
static bool hasUniformResult(Op Opcode, ArrayRef<int32_t> Operands) {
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
  // These count or find bits in a mask that is their operand, so their result
  // is uniform only if the mask is.
  bool ReadsMask = Opcode >= OpGroupNonUniformBallotBitCount &&
                   Opcode <= OpGroupNonUniformBallotFindMSB;
  if (hasUniformResult(Opcode, Operands))
    return ReadsMask ? Variation::Operands : Variation::NothingInSubgroup;
  using enum InstructionClass;
  bool IsPure =
      Opcode <= OpPtrDiff &&
      (llvm::is_contained(
           {Arithmetic, Bit, Composite, Conversion, RelationalAndLogical},
           classOf(Opcode)) ||
       llvm::is_contained({OpUndef, OpArrayLength, OpSampledImage, OpImage,
                           OpImageQuerySize, OpImageQuerySizeLod,
                           OpImageQueryLevels, OpImageQuerySamples},
                          Opcode));
  return IsPure || isAccessChain(Opcode) ? Variation::Operands
                                         : Variation::Anything;
}

bool isAccessChain(Op Opcode) {
  return isListed(grammarOf(Opcode).Name,
                  "AccessChain InBoundsAccessChain PtrAccessChain "
                  "InBoundsPtrAccessChain UntypedAccessChain "
                  "UntypedInBoundsAccessChain UntypedPtrAccessChain "
                  "UntypedInBoundsPtrAccessChain");
}

bool validatorRejectsConstant(Op Opcode, int64_t Value, bool IsPhysical) {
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
         isFloatArithmetic(Opcode) ||
         (Opcode >= OpVectorShuffle && Opcode <= OpCopyObject) ||
         (Opcode >= OpLogicalEqual && Opcode <= OpSLessThanEqual) ||
         (Opcode >= OpShiftRightLogical && Opcode <= OpNot);
}

bool isFloatArithmetic(Op Opcode) {
  return llvm::is_contained({OpFNegate, OpFAdd, OpFSub, OpFMul, OpFDiv, OpDot,
                             OpVectorTimesScalar, OpConvertSToF, OpConvertUToF,
                             OpIsNan, OpIsInf},
                            Opcode) ||
         isFloatComparison(Opcode);
}

bool isFloatComparison(Op Opcode) {
  return Opcode >= OpFOrdEqual && Opcode <= OpFUnordGreaterThanEqual;
}

ExtendedMath extendedMathOf(const Module &M, Id Set, uint32_t Number) {
  using enum ExtendedMath;
  const Instruction *Import = M.definition(Set, OpExtInstImport);
  StringRef Name = Import ? Import->string(2) : "";
  auto Find = [&](std::array<uint32_t, 4> Extremes) {
    for (auto [Extreme, Math] :
         llvm::zip(Extremes, std::array{UMin, UMax, SMin, SMax}))
      if (Extreme == Number)
        return Math;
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
  return I.IsDebugInfo || (I.is(OpExtInst) && M.isNonSemanticSet(I.id(3)));
}

} // namespace structurize
