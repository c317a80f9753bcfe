// Classes decorations, and sums them up for each id.

#include "meaning/Decorations.h"

#include "meaning/Grammar.h"
#include "meaning/Halves.h"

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
    {Traits::Coherent, "Coherent"},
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
    {0, "Restrict Aliased RestrictPointer AliasedPointer Constant "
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

Traits traitsOf(spv::StorageClass Storage) {
  using enum spv::StorageClass;
  if (Storage == Uniform || Storage == UniformConstant ||
      Storage == PushConstant)
    return {Traits::SameInWorkgroup};
  // Without a data race, nothing writes between the loads of one instruction.
  if (Storage == StorageBuffer || Storage == Workgroup)
    return {Traits::SameInSubgroup};
  return {Storage == Private ? unsigned(Traits::IsPrivate) : 0};
}

Traits traitsOf(spv::BuiltIn BuiltIn) {
  using enum spv::BuiltIn;
  if (llvm::is_contained({NumWorkgroups, WorkgroupSize, WorkgroupId, WorkDim,
                          GlobalSize, EnqueuedWorkgroupSize, GlobalOffset,
                          SubgroupMaxSize, NumSubgroups, NumEnqueuedSubgroups},
                         BuiltIn))
    return {Traits::SameInWorkgroup};
  return {BuiltIn == SubgroupId || BuiltIn == SubgroupSize
              ? unsigned(Traits::SameInSubgroup)
              : 0};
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
  else
    for (Id Load : findRepeatableHalfLoads(M))
      Sums[Load].Bits |= Traits::Reloads;

  for (const Instruction &I : M.globals())
    if (I.is(Op::OpVariable))
      noteSharing(M, I);
    else if (const Function *Entry =
                 I.is(Op::OpEntryPoint) ? M.function(I.id(2)) : nullptr)
      for (const Instruction &Parameter : Entry->Head.drop_front())
        if (Parameter.is(Op::OpFunctionParameter))
          Sums[Parameter.Result].Bits |= Traits::SameInWorkgroup;
}

void Decorations::noteSharing(const Module &M, const Instruction &Variable) {
  auto Find = [&](Id Target, spv::Decoration Wanted) -> const Instruction * {
    for (const Instruction *Mark : of(Target))
      if (isDecoration(Mark->opcode()) &&
          (*Mark)[2] == static_cast<uint32_t>(Wanted))
        return Mark;
    return nullptr;
  };
  const Instruction *Pointer = M.definition(Variable.Type, Op::OpTypePointer);
  const Instruction *Content = Pointer ? M.elementOf(Pointer->id(3)) : nullptr;
  if (!Content)
    return;
  auto Storage = static_cast<spv::StorageClass>(Variable[3]);
  if (Storage == spv::StorageClass::Uniform &&
      !Find(Content->Result, spv::Decoration::Block))
    Storage = spv::StorageClass::StorageBuffer;
  Traits Sharing = traitsOf(Storage);
  if (const Instruction *Mark = Find(Variable.Result, spv::Decoration::BuiltIn))
    Sharing = traitsOf(static_cast<spv::BuiltIn>((*Mark)[3] & INT32_MAX));
  Traits Decorated{traits(Variable.Result).Bits | traits(Content->Result).Bits};
  // The handle of a coherent image is no less uniform.
  if (Storage == spv::StorageClass::UniformConstant ||
      !Decorated.has(Traits::Volatile | Traits::Coherent))
    Sums[Variable.Result].Bits |= Sharing.Bits;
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
