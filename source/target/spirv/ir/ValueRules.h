// Applies the tables of spirv/meaning to MLIR values: what a value's
// decorations say, and how it may be brought from one block to another.

#ifndef STRUCTURIZE_TARGET_SPIRV_IR_VALUERULES_H
#define STRUCTURIZE_TARGET_SPIRV_IR_VALUERULES_H

#include "target/spirv/ir/PlaceholderTypes.h"

namespace structurize {

/// Ops do not carry the decorations of their ids. So this attaches to Function
/// a table of the traits of Ids, that is, of what their decorations add up to.
/// The table lasts while the function is worked on, and is not in the stored
/// text.
void attachTraits(FuncOp Function, const Decorations &Decorated,
                  ArrayRef<Id> Ids);
/// Does the same for all values of a function that has no VerbatimOp.
void attachTraits(FuncOp Function, const Decorations &Decorated);
void removeTraits(FuncOp Function);

/// Answers questions about the values of one function, and caches the kinds of
/// their types. The function's traits must be attached before this is made.
class ValueRules {
public:
  explicit ValueRules(FuncOp Within);

  /// Returns the traits of the input id that V has or carries. If another tool
  /// made its op, the op's attributes count as decorations.
  Traits traits(Value V) const;

  TypeKind kind(Type T);
  const CarryRules &carryRules(Type T) { return carryRulesOf(kind(T)); }
  /// Returns the rules of V's type, unless a decoration of V restricts them.
  const CarryRules &carryRules(Value V);

  /// Whether V is better rematerialized at a use than carried there, and
  /// running its definition again would give the same value.
  bool canRematerialize(Value V);

  /// Replaces all uses of Old by New. If they would lose a NonUniform
  /// decoration, they get a copy of New that has it. Builder must be at Old's
  /// definition.
  void replace(Value Old, Value New, OpBuilder Builder) const;

private:
  FuncOp Within;
  /// Sorted entries, each with an id in its high half and traits in its low
  /// half.
  ArrayRef<int64_t> TraitsTable;
  /// Whether any value has a decoration that restricts how it may be carried.
  bool HasRestrictedValue = false;
  DenseMap<Type, TypeKind> Kinds;
};

} // namespace structurize

#endif
