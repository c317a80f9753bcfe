// Builds the names of placeholder types, and parses them.

#include "target/spirv/ir/PlaceholderTypes.h"

namespace structurize {

/// These are in the order of TypeKind, and are part of the MLIR text.
static constexpr StringRef KindNames[] = {
    "plain",           "pointer",       "resource",       "variable_pointer",
    "handle",          "narrow",        "fixed",          "laid_out",
    "strided_pointer", "kernel_handle", "bindless_handle"};

Type getPlaceholderType(MLIRContext *Context, TypeKind Kind, Id TypeId,
                        Type Wide) {
  std::string Name =
      (KindNames[static_cast<size_t>(Kind)] + "." + Twine(TypeId)).str();
  // An identified struct keeps its body as long as the context lives, and the
  // next module may use this id for another type. So the name includes the
  // body.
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

static std::optional<std::pair<TypeKind, Id>> parsePlaceholder(Type T) {
  auto Struct = dyn_cast<spirv::StructType>(T);
  if (!Struct)
    return std::nullopt;
  auto [KindName, Number] = Struct.getIdentifier().split('.');
  const StringRef *It = llvm::find(KindNames, KindName);
  uint32_t TypeId = 0;
  if (It == std::end(KindNames) || Number.consumeInteger(10, TypeId) ||
      !(Number.empty() || Number.starts_with(".")))
    return std::nullopt;
  auto Kind = static_cast<TypeKind>(It - KindNames);
  if (Kind == TypeKind::Narrow && Struct.getNumElements() != 1)
    return std::nullopt;
  return std::pair(Kind, Id(TypeId));
}

Id placeholderId(Type T) {
  auto Parsed = parsePlaceholder(T);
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
  if (auto Parsed = parsePlaceholder(T))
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
