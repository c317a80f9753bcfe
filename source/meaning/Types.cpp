// Classes types, after section 2.16 and the texts of the extensions.

#include "meaning/Types.h"

#include "meaning/Grammar.h"

namespace structurize {

using spv::Capability;
using spv::StorageClass;

const Passage &passageOf(TypeKind Kind) {
  using enum Passage::Remake;
  static constexpr Passage Rows[] = {
      /*Plain*/ {true, true, Never, true, true},
      /*Pointer*/ {},
      /*Resource*/ {},
      // It has to point into one structure or be null, even if never read.
      /*VariablePointer*/ {true, true, WhereCut, false},
      /*Handle*/ {false, false, InEachBlock},
      /*Narrow*/ {false, false, ByWidening},
      /*Fixed*/ {},
      /*LaidOut*/ {true, false, Never},
      /*StridedPointer*/ {true, true, WhereCut},
      /*KernelHandle*/ {false, true, WhereCut},
      /*BindlessHandle*/ {true, true, InEachBlock}};
  return Rows[static_cast<size_t>(Kind)];
}

// By their names in the grammar.
static constexpr StringRef Numbers = "TypeBool TypeInt TypeFloat";
static constexpr StringRef Vectors =
    "TypeVector TypeMatrix TypeCooperativeMatrix TypeCooperativeVector "
    "TypeVectorId";
static constexpr StringRef Aggregates = "TypeArray TypeStruct";
static constexpr StringRef Pointers =
    "TypePointer TypeUntypedPointer TypeForwardPointer";
static constexpr StringRef Images = "TypeImage TypeSampler TypeSampledImage";
static constexpr StringRef Handles =
    "TypeAccelerationStructure TypeBuffer TypeTensor";
static constexpr StringRef NullableObjects =
    "TypeEvent TypeDeviceEvent TypeReserveId TypeQueue";
static constexpr StringRef OtherObjects =
    "TypePipe TypePipeStorage TypeNamedBarrier TypeBufferSurface "
    "TypeTensorLayout TypeTensorView TypeTaskSequence TypeVmeImage "
    "TypeAvcImePayload TypeAvcRefPayload TypeAvcSicPayload TypeAvcMcePayload "
    "TypeAvcMceResult TypeAvcImeResult TypeAvcRefResult TypeAvcSicResult "
    "TypeAvcImeResultSingleReferenceStreamout "
    "TypeAvcImeResultDualReferenceStreamout TypeAvcImeSingleReferenceStreamin "
    "TypeAvcImeDualReferenceStreamin";
static constexpr StringRef Immovable =
    "TypeVoid TypeFunction TypeOpaque TypeRuntimeArray TypeRayQuery "
    "TypeHitObject TypeNodePayloadArray TypeGraph TypeStructContinued";

bool isClassedType(Op Opcode) {
  return llvm::any_of(
      std::array{Numbers, Vectors, Aggregates, Pointers, Images, Handles,
                 NullableObjects, OtherObjects, Immovable},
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
      Class Own = classify(I, Decorated.traits(I.Result));
      Classes[I[1]] = Own;
    }
  }
  findStridedPointers(Decorated);
}

TypeKind TypeClasses::classifyPointer(StorageClass Storage) const {
  if (IsPhysical || Storage == StorageClass::PhysicalStorageBuffer)
    return TypeKind::Plain;
  if (Storage == StorageClass::UniformConstant)
    return TypeKind::Resource;
  bool Varies = Storage == StorageClass::StorageBuffer &&
                M.has(Capability::VariablePointersStorageBuffer);
  Varies |= M.has(Capability::VariablePointers) &&
            (Storage == StorageClass::StorageBuffer ||
             Storage == StorageClass::Workgroup);
  return Varies ? TypeKind::VariablePointer : TypeKind::Pointer;
}

TypeKind TypeClasses::classifyHandle() const {
  if (M.has(Capability::BindlessTextureNV))
    return TypeKind::BindlessHandle;
  return M.has(Capability::Kernel) ? TypeKind::KernelHandle : TypeKind::Handle;
}

TypeClasses::Class TypeClasses::classifyAggregate(const Instruction &I,
                                                  Traits Own) const {
  bool IsArray = I.is(Op::OpTypeArray);
  Class Whole{Own.has(Traits::LaysOut) ? TypeKind::LaidOut : TypeKind::Plain,
              true, false, IsArray ? Classes.lookup(I[2]).Column : NoId};
  for (uint32_t Member : I.words().slice(2, IsArray ? 1 : I.size() - 2)) {
    Class Part = Classes.lookup(Member);
    Whole.HasNull &= Part.HasNull;
    if (Part.Kind == TypeKind::Handle || Part.Kind == TypeKind::KernelHandle)
      return {Part.Kind};
    if (Part.Kind == TypeKind::LaidOut)
      Whole.Kind = Part.Kind;
    else if (Part.Kind != TypeKind::Plain &&
             Part.Kind != TypeKind::BindlessHandle)
      return {.Kind = TypeKind::Fixed, .Column = Whole.Column};
  }
  return Whole;
}

TypeClasses::Class TypeClasses::classify(const Instruction &I,
                                         Traits Own) const {
  auto Is = [Name = grammarOf(I.opcode()).Name](StringRef List) {
    return isListed(Name, List);
  };
  if (Is(Pointers)) {
    auto Storage = static_cast<StorageClass>(I[2]);
    return {classifyPointer(Storage),
            Storage != StorageClass::PhysicalStorageBuffer};
  }
  if (Is(Numbers))
    return {M.isStorageOnly(I) ? TypeKind::Narrow : TypeKind::Plain, true,
            I.is(Op::OpTypeFloat)};
  if (Is(Vectors)) {
    Class Whole = Classes.lookup(I[2]);
    bool Widens = I.is(Op::OpTypeVector) && I[3] >= 2 && I[3] <= 16;
    if (Whole.Kind == TypeKind::Narrow && !Widens)
      Whole.Kind = I.is(Op::OpTypeVector) || I.is(Op::OpTypeMatrix)
                       ? TypeKind::Fixed
                       : TypeKind::Plain;
    Whole.Column = I.is(Op::OpTypeMatrix) ? I.id(2) : NoId;
    return Whole;
  }
  if (Is(Aggregates))
    return classifyAggregate(I, Own);
  // OpSampledImage has to stand in the block that uses it, in a kernel too.
  if (Is(Handles) || (I.is(Op::OpTypeSampledImage) &&
                      classifyHandle() == TypeKind::KernelHandle))
    return {TypeKind::Handle};
  if (Is(Images))
    return {classifyHandle()};
  if (Is(NullableObjects) || Is(OtherObjects))
    return {TypeKind::Plain, Is(NullableObjects)};
  return {.Kind = TypeKind::Fixed,
          .Column = I.is(Op::OpTypeRuntimeArray) ? Classes.lookup(I[2]).Column
                                                 : NoId};
}

void TypeClasses::findStridedPointers(const Decorations &Decorated) {
  bool HasMatrixMember = false;
  DenseSet<Id> RowMajorColumns;
  for (const Instruction &I : M.globals())
    if (I.is(Op::OpTypeStruct) &&
        Decorated.traits(I.Result).has(Traits::LaysOut))
      for (Id Member : I.ids(2))
        if (Id Column = Classes.lookup(Member).Column) {
          HasMatrixMember = true;
          if (Decorated.traits(I.Result).has(Traits::RowMajor))
            RowMajorColumns.insert(Column);
        }
  for (const Instruction &I : M.globals()) {
    bool IsStrided = I.is(Op::OpTypePointer)
                         ? Classes.lookup(I[3]).Column != 0 ||
                               RowMajorColumns.contains(I.id(3))
                         : I.is(OpTypeUntypedPointer);
    if (HasMatrixMember && IsStrided && kind(I.Result) == TypeKind::Plain)
      Classes[I.Result].Kind = TypeKind::StridedPointer;
  }
}

} // namespace structurize
