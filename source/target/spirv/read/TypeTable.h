// Maps between the types of a module and MLIR types.

#ifndef STRUCTURIZE_TARGET_SPIRV_READ_TYPETABLE_H
#define STRUCTURIZE_TARGET_SPIRV_READ_TYPETABLE_H

#include "spirv/binary/Module.h"
#include "target/spirv/ir/PlaceholderTypes.h"

namespace structurize {

/// A one-to-one map between a module's type ids and MLIR types. A type that has
/// no native form gets a placeholder; see target/spirv/ir/PlaceholderTypes.h.
/// The map depends on the module's words alone, so that reading and writing
/// agree even if the IR was stored as text in between.
class TypeTable {
public:
  TypeTable(const Module &M, MLIRContext *Context);

  Type typeOf(Id TypeId) const { return Types.lookup(TypeId); }
  /// Returns NoId if the module does not declare the type.
  Id idOf(Type T) const;

  const Decorations &decorations() const { return Decorated; }
  const TypeClasses &classes() const { return Classes; }

private:
  /// Returns the builtin or spirv dialect type for a declaration, or null.
  Type nativeType(const Instruction &Declaration) const;
  /// Returns the 32-bit type in which a storage-only type is carried.
  Type wideType(const Instruction &Narrow) const;

  const Module &M;
  MLIRContext *Context;
  Decorations Decorated;
  TypeClasses Classes;
  DenseMap<uint64_t, Type> Types;
  DenseMap<Type, Id> Ids;
};

} // namespace structurize

#endif
