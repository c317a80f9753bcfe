// A type that the spirv dialect lacks is an identified struct named KIND.ID,
// where ID is the type's id and KIND says how its values may cross a merge.

#ifndef STRUCTURIZE_IR_TYPES_H
#define STRUCTURIZE_IR_TYPES_H

#include "ir/MLIR.h"

namespace structurize {

/// On a function whose module has physical addressing, where pointers are free.
constexpr llvm::StringLiteral PhysicalAttribute = "structurize.physical";

enum class TypeKind : uint8_t {
  /// May pass through phis and variables.
  Plain,
  /// A logical pointer: has to be recomputed.
  Pointer,
  /// A logical pointer to memory that never changes, such as a descriptor.
  Resource,
  /// A logical pointer that may pass through a phi if it is a variable pointer.
  VariablePointer,
  /// An image, a sampler or the like: has to be recomputed.
  Handle,
  /// Storage-only 8 or 16 bits: passes as the struct's one member, of 32 bits.
  Narrow,
  /// Cannot cross a merge at all.
  Fixed,
};

Type getStandIn(MLIRContext *Context, TypeKind Kind, Id TypeId, Type Wide = {});

/// The id that a stand-in is named for; zero for any other type.
Id standInId(Type T);

TypeKind kindOf(Type T, FuncOp Within);

/// Whether T is, holds or points to an integer of a width, or a vector of a
/// length, that only an extension allows. The spirv dialect's ops do not know
/// those.
bool needsExtension(Type T);

/// Remembers what kindOf says.
class TypeKinds {
public:
  explicit TypeKinds(FuncOp Within) : Within(Within) {}

  TypeKind of(Value V) { return of(V.getType()); }
  TypeKind of(Type T) {
    auto [Kind, IsNew] = Known.try_emplace(T);
    if (IsNew)
      Kind->second = kindOf(T, Within);
    return Kind->second;
  }

private:
  FuncOp Within;
  DenseMap<Type, TypeKind> Known;
};

} // namespace structurize

#endif
