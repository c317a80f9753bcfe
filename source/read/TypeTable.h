// The types of a module, as MLIR's.

#ifndef STRUCTURIZE_READ_TYPETABLE_H
#define STRUCTURIZE_READ_TYPETABLE_H

#include "binary/Module.h"
#include "ir/Types.h"

namespace structurize {

/// A one-to-one map between a module's type ids and MLIR types. It depends on
/// the module's words alone, so that reading and writing agree.
class TypeTable {
public:
  TypeTable(const Module &M, MLIRContext *Context);

  Type typeOf(Id TypeId) const { return Types.lookup(TypeId); }
  /// Zero if the module does not declare the type.
  Id idOf(Type T) const;

  const Decorations &decorations() const { return Decorated; }
  const TypeClasses &classes() const { return Classes; }

private:
  Type nativeType(const Instruction &Declaration) const;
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
