// Builds the scf.for that takes the place of a rotated loop.

#ifndef STRUCTURIZE_TARGET_SCF_ROTATEDFOR_H
#define STRUCTURIZE_TARGET_SCF_ROTATEDFOR_H

#include "target/scf/CountedLoops.h"

namespace structurize {

/// Returns whether Inst may run where it would not have run.
bool isSafeToSpeculate(Operation &Inst);

/// Moves the few ops that compute V out of the loop, if V is invariant. Returns
/// whether V is then defined outside.
bool hoistIfInvariant(Value V, scf::WhileOp Loop);

/// Returns whether each iteration is sure to get to the loop's test. If it is
/// not, the loop may be right even though its counter would wrap to poison.
bool alwaysReachesTest(scf::WhileOp Loop);

/// The operands of an scf.for.
struct ForRange {
  Value Lower;
  Value Upper;
  Value Step;
  bool IsUnsigned;
};

/// Computes a range before Loop, and then replaces Loop. What it computes is
/// folded, and erased in the end if nothing uses it.
class RotatedForBuilder {
public:
  RotatedForBuilder(scf::WhileOp Loop, GlueOps &Glue)
      : Loop(Loop), Glue(Glue), Builder(Loop) {}

  template <typename OpType, typename... ArgTypes>
  Value create(ArgTypes... Args) {
    Value Created = Builder.createOrFold<OpType>(Loop.getLoc(), Args...);
    Glue.markErasableIfPure(Created);
    return Created;
  }
  Value constant(Type T, const APInt &Number) {
    return Glue.constant(
        Builder.getIntegerAttr(T, Number.sextOrTrunc(widthOf(T))));
  }
  Value constant(Type T, int64_t Number) {
    return constant(T, APInt(64, Number, /*isSigned=*/true));
  }
  template <typename Number> Value add(Value V, const Number &Amount) {
    return create<arith::AddIOp>(V, constant(V.getType(), Amount));
  }
  Value maximum(Value A, Value B, bool IsUnsigned) {
    return IsUnsigned ? create<arith::MaxUIOp>(A, B)
                      : create<arith::MaxSIOp>(A, B);
  }

  /// Range must have as many iterations as the loop. CounterOf computes Counter
  /// from the induction variable. If Counter is null, all values are carried.
  void replaceLoop(const ForRange &Range, BlockArgument Counter,
                   function_ref<Value(Value)> CounterOf);

private:
  scf::WhileOp Loop;
  GlueOps &Glue;
  OpBuilder Builder;
};

/// Raises a rotated loop whose step is invariant but no constant, and that goes
/// on while Stays holds. Returns whether it could.
bool raiseStridedLoop(scf::WhileOp Loop, const IntegerComparison &Stays,
                      GlueOps &Glue);

} // namespace structurize

#endif
