// Asks the tables of meaning/ about the values of a function.

#ifndef STRUCTURIZE_IR_VALUERULES_H
#define STRUCTURIZE_IR_VALUERULES_H

#include "ir/Types.h"

namespace structurize {

/// The IR has no decorations, so a function that is being worked on notes the
/// traits of its ids. The note is not part of the text that users store.
void noteTraits(FuncOp Function, const Decorations &Decorated,
                ArrayRef<Id> Ids);
/// For a function that has an op for each instruction.
void noteTraits(FuncOp Function, const Decorations &Decorated);
void forgetTraits(FuncOp Function);

/// Remembers what it has looked up.
class ValueRules {
public:
  explicit ValueRules(FuncOp Within);

  /// Those of the id that V has or stands in for; for an op of the spirv
  /// dialect that a host made, those of its attributes.
  Traits traits(Value V) const;

  TypeKind kind(Type T);
  const Passage &passage(Type T) { return passageOf(kind(T)); }
  /// That of its type, unless a decoration narrows it.
  const Passage &passage(Value V);

  /// Whether V is to be made anew rather than carried, and its definition would
  /// give it again.
  bool canRecompute(Value V);

  /// Gives the uses of Old to New, through a copy if they would lose a
  /// decoration that they need. Builder is where Old is defined.
  void replace(Value Old, Value New, OpBuilder Builder) const;

private:
  FuncOp Within;
  /// An id in the high half of each and its traits in the low one, sorted.
  ArrayRef<int64_t> Noted;
  /// Whether a decoration narrows the passage of any value.
  bool AnyTied = false;
  DenseMap<Type, TypeKind> Kinds;
};

} // namespace structurize

#endif
