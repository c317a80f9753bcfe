// "Glue" is the constants, comparisons and selects that lifting adds. This
// interface lets the simplifications in this folder read and build a dialect's
// glue. They never touch an op of the input.

#ifndef STRUCTURIZE_LIFT_GLUEINTERFACE_H
#define STRUCTURIZE_LIFT_GLUEINTERFACE_H

#include "support/CoreMLIR.h"

namespace structurize {

class GlueInterface {
public:
  virtual ~GlueInterface() = default;

  // Values that are usable in the whole region.

  virtual Value boolean(bool IsTrue) = 0;
  /// An operand for a path on which it is never read.
  virtual Value unused(Type T) = 0;

  // Queries about values and ops.

  virtual bool isUnused(Value V) = 0;
  virtual bool isBoolean(Value V, bool Truth) = 0;
  /// The value of an integer constant, or nothing if V may not be folded.
  virtual std::optional<APInt> foldableConstant(Value V) = 0;
  /// Whether Argument could be a flag, whose type may be narrowed.
  virtual bool isFlag(BlockArgument Argument) = 0;
  /// Whether Inst is an added select of its second and third operand.
  virtual bool isAddedSelect(Operation *Inst) = 0;
  /// Whether Inst is an added test that its two operands are equal.
  virtual bool isAddedEquality(Operation *Inst) = 0;

  // Building and discarding ops.

  virtual Value negate(OpBuilder &Builder, Value Condition) = 0;
  virtual Value isEqual(OpBuilder &Builder, Value Left, Value Right) = 0;
  /// Takes an added equality that has no uses, and drops its use of a flag.
  virtual void discardEquality(Operation *Equality) = 0;

  /// Returns a value that does what this select would, or null if only a select
  /// will do.
  Value foldSelect(OpBuilder &Builder, Value Condition, Value IfTrue,
                   Value IfFalse) {
    if (IfTrue == IfFalse || isUnused(IfFalse))
      return IfTrue;
    if (isUnused(IfTrue))
      return IfFalse;
    if (isBoolean(IfTrue, true) && isBoolean(IfFalse, false))
      return Condition;
    if (isBoolean(IfTrue, false) && isBoolean(IfFalse, true))
      return negate(Builder, Condition);
    return {};
  }

  /// Creates a select unless it folds.
  Value select(OpBuilder &Builder, Value Condition, Value IfTrue,
               Value IfFalse) {
    if (Value Folded = foldSelect(Builder, Condition, IfTrue, IfFalse))
      return Folded;
    return createSelectOp(Builder, Condition, IfTrue, IfFalse);
  }

private:
  virtual Value createSelectOp(OpBuilder &Builder, Value Condition,
                               Value IfTrue, Value IfFalse) = 0;
};

} // namespace structurize

#endif
