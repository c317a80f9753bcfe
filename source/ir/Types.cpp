// Names the stand-in types, and reads those names.

#include "ir/Types.h"

namespace structurize {

static constexpr StringRef KindNames[] = {
    "plain",           "pointer",       "resource",       "variable_pointer",
    "handle",          "narrow",        "fixed",          "laid_out",
    "strided_pointer", "kernel_handle", "bindless_handle"};

Type getStandIn(MLIRContext *Context, TypeKind Kind, Id TypeId, Type Wide) {
  std::string Name =
      (KindNames[static_cast<size_t>(Kind)] + "." + Twine(TypeId)).str();
  // A context outlives a module, and there a name has one body for good.
  if (Wide) {
    llvm::raw_string_ostream Out(Name);
    Out << ".";
    if (auto Vector = dyn_cast<mlir::VectorType>(Wide))
      Out << Vector.getNumElements() << "x";
    Out << mlir::getElementTypeOrSelf(Wide);
  }
  auto Struct = spirv::StructType::getIdentified(Context, Name);
  (void)Struct.trySetBody(Wide ? ArrayRef(Wide) : ArrayRef<Type>());
  return Struct;
}

static std::optional<std::pair<TypeKind, Id>> parseStandIn(Type T) {
  auto Struct = dyn_cast<spirv::StructType>(T);
  if (!Struct)
    return std::nullopt;
  auto [KindName, Number] = Struct.getIdentifier().split('.');
  const StringRef *Found = llvm::find(KindNames, KindName);
  uint32_t TypeId = 0;
  if (Found == std::end(KindNames) || Number.consumeInteger(10, TypeId) ||
      !(Number.empty() || Number.starts_with(".")))
    return std::nullopt;
  auto Kind = static_cast<TypeKind>(Found - KindNames);
  if (Kind == TypeKind::Narrow && Struct.getNumElements() != 1)
    return std::nullopt;
  return std::pair(Kind, Id(TypeId));
}

Id standInId(Type T) {
  auto Parsed = parseStandIn(T);
  return Parsed ? Parsed->second : NoId;
}

bool needsExtension(Type T) {
  if (auto Pointer = dyn_cast<spirv::PointerType>(T))
    T = Pointer.getPointeeType();
  if (auto Vector = dyn_cast<mlir::VectorType>(T);
      Vector && !spirv::CompositeType::isValid(Vector))
    return true;
  auto Integer = dyn_cast<mlir::IntegerType>(mlir::getElementTypeOrSelf(T));
  return Integer &&
         !llvm::is_contained({1U, 8U, 16U, 32U, 64U}, Integer.getWidth());
}

TypeKind kindOf(Type T, FuncOp Within) {
  if (auto Parsed = parseStandIn(T))
    return Parsed->first;
  if (isa<spirv::ImageType, spirv::SampledImageType>(T))
    return TypeKind::Handle;
  auto Pointer = dyn_cast<spirv::PointerType>(T);
  if (!Pointer || Within->hasAttr(PhysicalAttribute))
    return TypeKind::Plain;
  switch (Pointer.getStorageClass()) {
  case spirv::StorageClass::PhysicalStorageBuffer:
  case spirv::StorageClass::CrossWorkgroup:
  case spirv::StorageClass::Generic:
    return TypeKind::Plain;
  case spirv::StorageClass::UniformConstant:
    return TypeKind::Resource;
  default:
    return TypeKind::Pointer;
  }
}

} // namespace structurize
