// Gives each type of a module its kind and its MLIR type.

#include "read/TypeTable.h"

namespace structurize {

using spv::Capability;

TypeTable::TypeTable(const Module &M, MLIRContext *Context)
    : M(M), Context(Context) {
  for (const Instruction &I : M.instructions()) {
    if (I.is(Op::OpMemoryModel)) {
      auto Model = static_cast<spv::AddressingModel>(I[1]);
      IsPhysical = Model == spv::AddressingModel::Physical32 ||
                   Model == spv::AddressingModel::Physical64;
    }
    if (I.Result == 0 || I.Type != 0 || I.InFunction != NoNode)
      continue;
    TypeKind Kind = Kinds[I.Result] = classify(I);
    Type Own = Kind == TypeKind::Narrow ? Type() : nativeType(I);
    // Pointer types may be declared twice, and are different types then.
    if (!Own || Ids.contains(Own))
      Own = getStandIn(Context, Kind, I.Result,
                       Kind == TypeKind::Narrow ? wideType(I) : Type());
    Types[I.Result] = Own;
    Ids[Own] = I.Result;
  }
}

TypeKind TypeTable::classifyPointer(spv::StorageClass Storage) const {
  using spv::StorageClass;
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

TypeKind TypeTable::classify(const Instruction &I) const {
  if (M.isStorageOnly(I))
    return TypeKind::Narrow;
  if (I.is(Op::OpTypePointer) || I.is(OpTypeUntypedPointer))
    return classifyPointer(static_cast<spv::StorageClass>(I[2]));
  switch (I.opcode()) {
  case Op::OpTypeVector:
    if (Kinds.lookup(I[2]) == TypeKind::Narrow && (I[3] < 2 || I[3] > 16))
      return TypeKind::Fixed;
    return Kinds.lookup(I[2]);
  case Op::OpTypeImage:
  case Op::OpTypeSampler:
    return M.has(Capability::Kernel) ? TypeKind::Plain : TypeKind::Handle;
  case Op::OpTypeSampledImage:
  case Op::OpTypeAccelerationStructureKHR:
    return TypeKind::Handle;
  case Op::OpTypeVoid:
    return TypeKind::Fixed;
  case Op::OpTypeMatrix:
  case Op::OpTypeArray:
  case Op::OpTypeStruct:
    for (uint16_t Word : M.idOperands(I))
      if (TypeKind Member = Kinds.lookup(I[Word]); Member != TypeKind::Plain)
        return Member == TypeKind::Handle ? Member : TypeKind::Fixed;
    return TypeKind::Plain;
  default:
    StringRef Name = opcodeName(I.opcode());
    return Name.starts_with("TypeRayQuery") || Name.starts_with("TypeHitObject")
               ? TypeKind::Fixed
               : TypeKind::Plain;
  }
}

static Type integerType(MLIRContext *Context, unsigned Width, bool IsSigned) {
  return mlir::IntegerType::get(Context, Width,
                                IsSigned ? mlir::IntegerType::Signed
                                         : mlir::IntegerType::Signless);
}

Type TypeTable::nativeType(const Instruction &I) const {
  mlir::Builder Builder(Context);
  switch (I.opcode()) {
  case Op::OpTypeBool:
    return Builder.getI1Type();
  case Op::OpTypeInt:
    return I[2] >= 2 && I[2] <= 64 ? integerType(Context, I[2], I[3] != 0)
                                   : Type();
  case Op::OpTypeFloat:
    if (I.size() != 3)
      return {};
    return I[2] == 16   ? Builder.getF16Type()
           : I[2] == 32 ? Builder.getF32Type()
           : I[2] == 64 ? Builder.getF64Type()
                        : Type();
  case Op::OpTypeVector:
    if (Type Element = typeOf(I.id(2));
        Element && Element.isIntOrFloat() && I[3] >= 2 && I[3] <= 4)
      return mlir::VectorType::get({I[3]}, Element);
    return {};
  case Op::OpTypePointer:
    // A chain of pointers to pointers would make MLIR's type walks recurse.
    if (Type Pointee = typeOf(I.id(3));
        Pointee && !isa<spirv::PointerType>(Pointee) &&
        static_cast<spv::StorageClass>(I[2]) == spv::StorageClass::Function)
      return spirv::PointerType::get(Pointee, spirv::StorageClass::Function);
    return {};
  default:
    return {};
  }
}

Type TypeTable::wideType(const Instruction &Narrow) const {
  bool IsVector = Narrow.is(Op::OpTypeVector);
  const Instruction &Scalar = IsVector ? *M.definition(Narrow.id(2)) : Narrow;
  Type Wide = Scalar.is(Op::OpTypeFloat)
                  ? mlir::Float32Type::get(Context)
                  : integerType(Context, 32, Scalar[3] != 0);
  return IsVector ? mlir::VectorType::get({Narrow[3]}, Wide) : Wide;
}

} // namespace structurize
