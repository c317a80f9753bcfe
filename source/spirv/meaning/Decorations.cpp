// Classifies decorations, and collects the traits of each id.

#include "spirv/meaning/Decorations.h"

#include "spirv/meaning/Grammar.h"
#include "spirv/meaning/HalfFloats.h"

namespace structurize {

/// Traits, and the names of the decorations that give them. The rows without
/// traits list what we know to be harmless, so that it is not Unclassified.
static constexpr std::pair<unsigned, StringRef> DecorationTable[] = {
    {Traits::NonUniform, "NonUniform"},
    {Traits::Relaxed, "RelaxedPrecision"},
    {Traits::HasRoundingMode | Traits::HasFloatControls, "FPRoundingMode"},
    {Traits::AltersResult,
     "SaturatedConversion SaturatedToLargestFloat8NormalConversion"},
    {Traits::Assumes, "NoSignedWrap NoUnsignedWrap Uniform UniformId Alignment "
                      "AlignmentId MaxByteOffset MaxByteOffsetId"},
    {Traits::FastMath | Traits::HasFloatControls, "FPFastMathMode"},
    {Traits::Volatile, "Volatile"},
    {Traits::Coherent, "Coherent"},
    {Traits::NonWritable, "NonWritable"},
    {Traits::HasLayout | Traits::IsBlock, "Block BufferBlock"},
    {Traits::HasLayout, "Offset OffsetId MemberOffset "
                        "ArrayStride ArrayStrideId MatrixStride ColMajor"},
    {Traits::HasLayout | Traits::RowMajor, "RowMajor"},
    // The instruction exists only in some specializations, so it must not be
    // folded, speculated or promoted.
    {Traits::AltersResult | Traits::Assumes | Traits::Volatile, "Conditional"},
    {Traits::HasFloatControls,
     "NoContraction FPMaxErrorDecoration MathOpDSPMode"},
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
    // Hints for FPGA synthesis.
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
  for (auto [Bits, Names] : DecorationTable)
    if (isListed(Name, Names))
      return {Bits};
  return {Traits::Unclassified};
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
  // The traits of each kind of decoration are cached, since the table is slow.
  DenseMap<uint64_t, Traits> TraitsOfKind;
  bool HasFastMathDefault = false;
  for (const Instruction &I : M.globals()) {
    if (I.is(Op::OpUndef))
      TraitsOfId[I.Result].Bits |= Traits::Undefined;
    HasFastMathDefault |=
        I.is(Op::OpExecutionModeId) && I[2] == FastMathDefaultMode;
    bool IsOnId = isDecoration(I.opcode());
    if (!IsOnId && !decoratesMember(I.opcode()))
      continue;
    auto [It, IsNew] = TraitsOfKind.try_emplace(I[IsOnId ? 2 : 3]);
    if (IsNew) {
      It->second = traitsOf(static_cast<spv::Decoration>(It->first));
      if (!M.has(spv::Capability::Shader))
        It->second.Bits &= ~Traits::HasRoundingMode;
    }
    AllTraits.Bits |= It->second.Bits;
    TraitsOfId[I[1]].Bits |=
        It->second.Bits &
        ~(HasFastMathDefault ? 0U : uint32_t(Traits::FastMath));
    if (IsOnId)
      Annotations[I[1]].push_back(&I);
  }
  // Without FloatControls2, fast math applies to arithmetic alone, and not to
  // phis, selects and loads.
  AssumesFastMath = (HasFastMathDefault || AllTraits.has(Traits::FastMath)) &&
                    M.has(FloatControls2);

  for (const Instruction &I : M.globals()) {
    bool IsOnId = I.is(Op::OpGroupDecorate);
    if (!IsOnId && !I.is(Op::OpGroupMemberDecorate))
      continue;
    Traits GroupTraits = traits(I.id(1));
    for (size_t Word = 2; Word < I.size(); Word += IsOnId ? 1 : 2) {
      TraitsOfId[I[Word]].Bits |= GroupTraits.Bits;
      if (IsOnId)
        Annotations[I[Word]].push_back(&I);
    }
  }
  if (AllTraits.has(Traits::Volatile))
    spreadVolatile(M);
  else
    for (Id Load : findRepeatableHalfLoads(M))
      TraitsOfId[Load].Bits |= Traits::IsReloadable;

  for (const Instruction &I : M.globals())
    if (I.is(Op::OpVariable))
      addUniformity(M, I);
    else if (const Function *Entry =
                 I.is(Op::OpEntryPoint) ? M.function(I.id(2)) : nullptr)
      for (const Instruction &Parameter : Entry->Head.drop_front())
        if (Parameter.is(Op::OpFunctionParameter))
          TraitsOfId[Parameter.Result].Bits |= Traits::SameInWorkgroup;
}

/// Notes which lanes read the same values from a global variable.
void Decorations::addUniformity(const Module &M, const Instruction &Variable) {
  auto Find = [&](Id Target, spv::Decoration Kind) -> const Instruction * {
    for (const Instruction *Annotation : of(Target))
      if (isDecoration(Annotation->opcode()) &&
          (*Annotation)[2] == static_cast<uint32_t>(Kind))
        return Annotation;
    return nullptr;
  };
  const Instruction *Pointer = M.definition(Variable.Type, Op::OpTypePointer);
  const Instruction *Content = Pointer ? M.elementOf(Pointer->id(3)) : nullptr;
  if (!Content)
    return;
  auto Storage = static_cast<spv::StorageClass>(Variable[3]);
  // Before SPIR-V 1.3, a storage buffer was a Uniform variable with
  // BufferBlock.
  if (Storage == spv::StorageClass::Uniform &&
      !Find(Content->Result, spv::Decoration::Block))
    Storage = spv::StorageClass::StorageBuffer;
  Traits ContentTraits = traitsOf(Storage);
  if (const Instruction *Annotation =
          Find(Variable.Result, spv::Decoration::BuiltIn))
    ContentTraits =
        traitsOf(static_cast<spv::BuiltIn>((*Annotation)[3] & INT32_MAX));
  Traits Combined{traits(Variable.Result).Bits | traits(Content->Result).Bits};
  // Volatile or coherent memory may change between the loads of two lanes. A
  // descriptor does not, even if the image behind it is coherent.
  if (Storage == spv::StorageClass::UniformConstant ||
      !Combined.has(Traits::Volatile | Traits::Coherent))
    TraitsOfId[Variable.Result].Bits |= ContentTraits.Bits;
}

/// One pass is enough, since a type is declared before what contains it.
void Decorations::spreadVolatile(const Module &M) {
  auto IsVolatile = [&](Id Target) {
    return traits(Target).has(Traits::Volatile);
  };
  for (const Instruction &I : M.instructions())
    if (I.is(Op::OpVariable) ? IsVolatile(I.Type)
        : I.is(Op::OpTypePointer)
            ? IsVolatile(I.id(3))
            : (I.is(Op::OpTypeStruct) || I.is(Op::OpTypeArray)) &&
                  llvm::any_of(I.ids(2), IsVolatile))
      TraitsOfId[I.Result].Bits |= Traits::Volatile;
}

ArrayRef<const Instruction *> Decorations::of(Id Target) const {
  auto It = Annotations.find(Target);
  if (It == Annotations.end())
    return {};
  return It->second;
}

} // namespace structurize
