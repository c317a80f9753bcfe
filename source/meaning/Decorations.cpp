// Classes decorations, and sums them up for each id.

#include "meaning/Decorations.h"

#include "meaning/Grammar.h"

namespace structurize {

static constexpr std::pair<unsigned, StringRef> Classes[] = {
    {Traits::NonUniform, "NonUniform"},
    {Traits::Relaxed, "RelaxedPrecision"},
    {Traits::Rounds | Traits::Tuned, "FPRoundingMode"},
    {Traits::Saturates,
     "SaturatedConversion SaturatedToLargestFloat8NormalConversion"},
    {Traits::Asserts, "NoSignedWrap NoUnsignedWrap Uniform UniformId Alignment "
                      "AlignmentId MaxByteOffset MaxByteOffsetId"},
    {Traits::FastMath | Traits::Tuned, "FPFastMathMode"},
    {Traits::Volatile, "Volatile"},
    {Traits::NonWritable, "NonWritable"},
    {Traits::LaysOut | Traits::IsBlock, "Block BufferBlock"},
    {Traits::LaysOut, "Offset OffsetId MemberOffset "
                      "ArrayStride ArrayStrideId MatrixStride ColMajor"},
    {Traits::LaysOut | Traits::RowMajor, "RowMajor"},
    // The instruction exists only in some specializations.
    {Traits::Saturates | Traits::Asserts | Traits::Volatile, "Conditional"},
    {Traits::Tuned, "NoContraction FPMaxErrorDecoration MathOpDSPMode"},
    // Interfaces and resources.
    {0, "SpecId GLSLShared GLSLPacked CPacked BuiltIn NoPerspective Flat Patch "
        "Centroid Sample Invariant Stream Location Component Index Binding "
        "DescriptorSet XfbBuffer XfbStride InputAttachmentIndex WeightTexture "
        "BlockMatchTexture BlockMatchSampler ExplicitInterp OverrideCoverage "
        "Passthrough ViewportRelative SecondaryViewportRelative PerPrimitive "
        "PerView PerTask PerVertex HitObjectShaderRecordBuffer Bank "
        "BindlessSampler BindlessImage BoundSampler BoundImage CounterBuffer "
        "UserSemantic UserType UTFEncoded NodeSharesPayloadLimitsWith "
        "NodeMaxPayloads TrackFinishWriting PayloadNodeName "
        "PayloadNodeBaseIndex PayloadNodeSparseArray PayloadNodeArraySize "
        "PayloadDispatchIndirect"},
    // Memory.
    {0, "Restrict Aliased RestrictPointer AliasedPointer Constant Coherent "
        "NonReadable AliasScope NoAlias CacheControlLoad "
        "CacheControlStore GlobalVariableOffset HostAccess InitMode "
        "VectorComputeVariable SingleElementVector MediaBlock"},
    // Functions and their parameters.
    {0, "FuncParamAttr LinkageAttributes SIMTCall ReferencedIndirectly Clobber "
        "SideEffects FuncParamIOKind VectorComputeFunction StackCall "
        "VectorComputeCallableFunction FunctionRoundingMode FunctionDenormMode "
        "FunctionFloatingPointMode"},
    // How an FPGA is to build it.
    {0, "Register Memory Numbanks Bankwidth MaxPrivateCopies Singlepump "
        "Doublepump MaxReplicates SimpleDualPort Merge BankBits ForcePow2Depth "
        "Stridesize Wordsize TrueDualPort BurstCoalesce CacheSize "
        "DontStaticallyCoalesce Prefetch StallEnable StallFree "
        "FuseLoopsInFunction InitiationInterval MaxConcurrency PipelineEnable "
        "BufferLocation IOPipeStorage LatencyControlLabel "
        "LatencyControlConstraint ConduitKernelArgument "
        "RegisterMapKernelArgument StableKernelArgument "
        "MMHostInterfaceAddressWidth MMHostInterfaceDataWidth "
        "MMHostInterfaceLatency MMHostInterfaceReadWriteMode "
        "MMHostInterfaceMaxBurst MMHostInterfaceWaitRequest "
        "ImplementInRegisterMap"},
};

Traits traitsOfDecoration(StringRef Name) {
  for (auto [Bits, Names] : Classes)
    if (isListed(Name, Names))
      return {Bits};
  return {Traits::Unclassed};
}

Traits traitsOf(spv::Decoration Decoration) {
  return traitsOfDecoration(grammarOf(Decoration).Name);
}

static bool decoratesMember(Op Opcode) {
  return Opcode == Op::OpMemberDecorate ||
         Opcode == Op::OpMemberDecorateString || Opcode == OpMemberDecorateId;
}

Decorations::Decorations(const Module &M) {
  DenseMap<uint64_t, Traits> Known;
  bool HasDefault = false;
  for (const Instruction &I : M.globals()) {
    if (I.is(Op::OpUndef))
      Sums[I.Result].Bits |= Traits::Undefined;
    HasDefault |= I.is(Op::OpExecutionModeId) && I[2] == FastMathDefaultMode;
    bool IsWhole = isDecoration(I.opcode());
    if (!IsWhole && !decoratesMember(I.opcode()))
      continue;
    auto [Own, IsNew] = Known.try_emplace(I[IsWhole ? 2 : 3]);
    if (IsNew) {
      Own->second = traitsOf(static_cast<spv::Decoration>(Own->first));
      if (!M.has(spv::Capability::Shader))
        Own->second.Bits &= ~Traits::Rounds;
    }
    All.Bits |= Own->second.Bits;
    Sums[I[1]].Bits |= Own->second.Bits & ~(HasDefault ? 0 : Traits::FastMath);
    if (IsWhole)
      Lists[I[1]].push_back(&I);
  }
  // Before that capability, fast math reached arithmetic alone.
  AssumesFastMath =
      (HasDefault || All.has(Traits::FastMath)) && M.has(FloatControls2);

  for (const Instruction &I : M.globals()) {
    bool IsWhole = I.is(Op::OpGroupDecorate);
    if (!IsWhole && !I.is(Op::OpGroupMemberDecorate))
      continue;
    Traits OfGroup = traits(I.id(1));
    for (size_t Word = 2; Word < I.size(); Word += IsWhole ? 1 : 2) {
      Sums[I[Word]].Bits |= OfGroup.Bits;
      if (IsWhole)
        Lists[I[Word]].push_back(&I);
    }
  }
  if (All.has(Traits::Volatile))
    spreadVolatile(M);
}

void Decorations::spreadVolatile(const Module &M) {
  auto IsVolatile = [&](Id Own) { return traits(Own).has(Traits::Volatile); };
  for (const Instruction &I : M.instructions())
    if (I.is(Op::OpVariable) ? IsVolatile(I.Type)
        : I.is(Op::OpTypePointer)
            ? IsVolatile(I.id(3))
            : (I.is(Op::OpTypeStruct) || I.is(Op::OpTypeArray)) &&
                  llvm::any_of(I.ids(2), IsVolatile))
      Sums[I.Result].Bits |= Traits::Volatile;
}

ArrayRef<const Instruction *> Decorations::of(Id Target) const {
  auto Found = Lists.find(Target);
  if (Found == Lists.end())
    return {};
  return Found->second;
}

} // namespace structurize
