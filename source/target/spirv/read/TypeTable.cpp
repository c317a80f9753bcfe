// Gives each type of a module its MLIR type.

#include "target/spirv/read/TypeTable.h"

namespace structurize {

TypeTable::TypeTable(const Module &M, MLIRContext *Context)
    : M(M), Context(Context), Decorated(M), Classes(M, Decorated) {
  for (const Instruction &I : M.instructions()) {
    if (I.Result == 0 || I.Type != 0 || I.InFunction != NoNode)
      continue;
    TypeKind Kind = Classes.kind(I.Result);
    Type Mapped = Kind == TypeKind::Narrow ? Type() : nativeType(I);
    // SPIR-V allows two equal pointer types with different ids. The second gets
    // a placeholder, so that the map stays one-to-one.
    if (!Mapped || Ids.contains(Mapped))
      Mapped =
          getPlaceholderType(Context, Kind, I.Result,
                             Kind == TypeKind::Narrow ? wideType(I) : Type());
    Types[I.Result] = Mapped;
    Ids[Mapped] = I.Result;
  }
}

Id TypeTable::idOf(Type T) const {
  if (Id Declared = Ids.lookup(T))
    return Declared;
  // MLIR text from an earlier release may name a placeholder with another kind,
  // so go by the id in its name.
  if (Id Placeholder = placeholderId(T); Types.contains(Placeholder))
    return Placeholder;
  auto Pointer = dyn_cast<spirv::PointerType>(T);
  Id Pointee = Pointer ? placeholderId(Pointer.getPointeeType()) : NoId;
  return Types.contains(Pointee)
             ? Ids.lookup(spirv::PointerType::get(typeOf(Pointee),
                                                  Pointer.getStorageClass()))
             : NoId;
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
    // Pointers to pointers get placeholders, since MLIR walks types recursively
    // and a long chain of them would overflow the stack.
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
