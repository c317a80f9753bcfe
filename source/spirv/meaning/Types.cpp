// Classifies types, according to the validation rules in section 2.16 of the
// specification and to the texts of the extensions.

#include "spirv/meaning/Types.h"

#include "spirv/meaning/Grammar.h"

namespace structurize {

using spv::Capability;
using spv::StorageClass;

const CarryRules &carryRulesOf(TypeKind Kind) {
  using enum CarryRules::Rematerialization;
  // In the order of TypeKind.
  static constexpr CarryRules Rows[] = {
      // Plain
      {.ByPhi = true, .ByVariable = true, .Remat = Never, .MayShare = true},
      // Pointer
      {},
      // Resource
      {},
      // VariablePointer. All that a phi chooses from has to point into one
      // structure or be null, even on a path where it is never read.
      {.ByPhi = true, .ByVariable = true, .MayBeUndefined = false},
      // Handle
      {.Remat = InEachBlock},
      // Narrow
      {.Remat = ByWidening},
      // Fixed
      {},
      // LaidOut
      {.ByPhi = true, .Remat = Never},
      // StridedPointer
      {.ByPhi = true, .ByVariable = true},
      // KernelHandle
      {.ByVariable = true},
      // BindlessHandle
      {.ByPhi = true, .ByVariable = true, .Remat = InEachBlock}};
  return Rows[static_cast<size_t>(Kind)];
}

// The families of types, by their names in the grammar.
static constexpr StringRef NumberTypes = "TypeBool TypeInt TypeFloat";
static constexpr StringRef VectorTypes =
    "TypeVector TypeMatrix TypeCooperativeMatrix TypeCooperativeVector "
    "TypeVectorId";
static constexpr StringRef AggregateTypes = "TypeArray TypeStruct";
static constexpr StringRef PointerTypes =
    "TypePointer TypeUntypedPointer TypeForwardPointer";
static constexpr StringRef ImageTypes =
    "TypeImage TypeSampler TypeSampledImage";
static constexpr StringRef HandleTypes =
    "TypeAccelerationStructure TypeBuffer TypeTensor";
static constexpr StringRef NullableObjectTypes =
    "TypeEvent TypeDeviceEvent TypeReserveId TypeQueue";
static constexpr StringRef OtherObjectTypes =
    "TypePipe TypePipeStorage TypeNamedBarrier TypeBufferSurface "
    "TypeTensorLayout TypeTensorView TypeTaskSequence TypeVmeImage "
    "TypeAvcImePayload TypeAvcRefPayload TypeAvcSicPayload TypeAvcMcePayload "
    "TypeAvcMceResult TypeAvcImeResult TypeAvcRefResult TypeAvcSicResult "
    "TypeAvcImeResultSingleReferenceStreamout "
    "TypeAvcImeResultDualReferenceStreamout TypeAvcImeSingleReferenceStreamin "
    "TypeAvcImeDualReferenceStreamin";
static constexpr StringRef ImmovableTypes =
    "TypeVoid TypeFunction TypeOpaque TypeRuntimeArray TypeRayQuery "
    "TypeHitObject TypeNodePayloadArray TypeGraph TypeStructContinued";

bool isClassifiedType(Op Opcode) {
  return llvm::any_of(
      std::array{NumberTypes, VectorTypes, AggregateTypes, PointerTypes,
                 ImageTypes, HandleTypes, NullableObjectTypes, OtherObjectTypes,
                 ImmovableTypes},
      [&](StringRef List) { return isListed(grammarOf(Opcode).Name, List); });
}

TypeClasses::TypeClasses(const Module &M, const Decorations &Decorated) : M(M) {
  for (const Instruction &I : M.instructions()) {
    if (I.is(Op::OpMemoryModel)) {
      auto Model = static_cast<spv::AddressingModel>(I[1]);
      IsPhysical = Model == spv::AddressingModel::Physical32 ||
                   Model == spv::AddressingModel::Physical64;
    }
    if (I.InFunction == NoNode && I.Type == 0 &&
        (I.Result != 0 || I.is(Op::OpTypeForwardPointer))) {
      // Word 1 is the result or, in a forward declaration, the pointer type.
      TypeInfo Info = classify(I, Decorated.traits(I.Result));
      Infos[I[1]] = Info;
    }
  }
  findStridedPointers(Decorated);
}

TypeKind TypeClasses::classifyPointer(StorageClass Storage) const {
  if (IsPhysical || Storage == StorageClass::PhysicalStorageBuffer)
    return TypeKind::Plain;
  if (Storage == StorageClass::UniformConstant)
    return TypeKind::Resource;
  bool MayVary = Storage == StorageClass::StorageBuffer &&
                 M.has(Capability::VariablePointersStorageBuffer);
  MayVary |= M.has(Capability::VariablePointers) &&
             (Storage == StorageClass::StorageBuffer ||
              Storage == StorageClass::Workgroup);
  return MayVary ? TypeKind::VariablePointer : TypeKind::Pointer;
}

TypeKind TypeClasses::classifyHandle() const {
  if (M.has(Capability::BindlessTextureNV))
    return TypeKind::BindlessHandle;
  return M.has(Capability::Kernel) ? TypeKind::KernelHandle : TypeKind::Handle;
}

TypeClasses::TypeInfo TypeClasses::classifyAggregate(const Instruction &I,
                                                     Traits TypeTraits) const {
  bool IsArray = I.is(Op::OpTypeArray);
  TypeInfo Aggregate{.Kind = TypeTraits.has(Traits::HasLayout)
                                 ? TypeKind::LaidOut
                                 : TypeKind::Plain,
                     .HasNull = true,
                     .Column = IsArray ? Infos.lookup(I[2]).Column : NoId};
  for (uint32_t Member : I.words().slice(2, IsArray ? 1 : I.size() - 2)) {
    TypeInfo MemberInfo = Infos.lookup(Member);
    Aggregate.HasNull &= MemberInfo.HasNull;
    if (MemberInfo.Kind == TypeKind::Handle ||
        MemberInfo.Kind == TypeKind::KernelHandle)
      return {MemberInfo.Kind};
    if (MemberInfo.Kind == TypeKind::LaidOut)
      Aggregate.Kind = MemberInfo.Kind;
    else if (MemberInfo.Kind != TypeKind::Plain &&
             MemberInfo.Kind != TypeKind::BindlessHandle)
      return {.Kind = TypeKind::Fixed, .Column = Aggregate.Column};
  }
  return Aggregate;
}

TypeClasses::TypeInfo TypeClasses::classify(const Instruction &I,
                                            Traits TypeTraits) const {
  auto IsIn = [Name = grammarOf(I.opcode()).Name](StringRef List) {
    return isListed(Name, List);
  };
  if (IsIn(PointerTypes)) {
    auto Storage = static_cast<StorageClass>(I[2]);
    return {.Kind = classifyPointer(Storage),
            .HasNull = Storage != StorageClass::PhysicalStorageBuffer};
  }
  if (IsIn(NumberTypes))
    return {.Kind = M.isStorageOnly(I) ? TypeKind::Narrow : TypeKind::Plain,
            .HasNull = true,
            .IsFloat = I.is(Op::OpTypeFloat)};
  if (IsIn(VectorTypes)) {
    TypeInfo Info = Infos.lookup(I[2]);
    bool CanWiden = I.is(Op::OpTypeVector) && I[3] >= 2 && I[3] <= 16;
    if (Info.Kind == TypeKind::Narrow && !CanWiden)
      Info.Kind = I.is(Op::OpTypeVector) || I.is(Op::OpTypeMatrix)
                      ? TypeKind::Fixed
                      : TypeKind::Plain;
    Info.Column = I.is(Op::OpTypeMatrix) ? I.id(2) : NoId;
    return Info;
  }
  if (IsIn(AggregateTypes))
    return classifyAggregate(I, TypeTraits);
  // OpSampledImage has to stand in the block that uses it, in a kernel too.
  if (IsIn(HandleTypes) || (I.is(Op::OpTypeSampledImage) &&
                            classifyHandle() == TypeKind::KernelHandle))
    return {TypeKind::Handle};
  if (IsIn(ImageTypes))
    return {classifyHandle()};
  if (IsIn(NullableObjectTypes) || IsIn(OtherObjectTypes))
    return {.Kind = TypeKind::Plain, .HasNull = IsIn(NullableObjectTypes)};
  return {.Kind = TypeKind::Fixed,
          .Column =
              I.is(Op::OpTypeRuntimeArray) ? Infos.lookup(I[2]).Column : NoId};
}

/// If any struct with an explicit layout holds a matrix, marks the physical
/// pointers that could point to a matrix or to a column of a row-major one. An
/// untyped pointer could point to either.
void TypeClasses::findStridedPointers(const Decorations &Decorated) {
  bool HasMatrixMember = false;
  DenseSet<Id> RowMajorColumns;
  for (const Instruction &I : M.globals())
    if (I.is(Op::OpTypeStruct) &&
        Decorated.traits(I.Result).has(Traits::HasLayout))
      for (Id Member : I.ids(2))
        if (Id Column = Infos.lookup(Member).Column) {
          HasMatrixMember = true;
          if (Decorated.traits(I.Result).has(Traits::RowMajor))
            RowMajorColumns.insert(Column);
        }
  for (const Instruction &I : M.globals()) {
    bool IsStrided = I.is(Op::OpTypePointer)
                         ? Infos.lookup(I[3]).Column != 0 ||
                               RowMajorColumns.contains(I.id(3))
                         : I.is(OpTypeUntypedPointer);
    if (HasMatrixMember && IsStrided && kind(I.Result) == TypeKind::Plain)
      Infos[I.Result].Kind = TypeKind::StridedPointer;
  }
}

} // namespace structurize
