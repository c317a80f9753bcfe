// The constants, comparisons and selects that lifting adds to a region.

#ifndef STRUCTURIZE_SCF_GLUEOPS_H
#define STRUCTURIZE_SCF_GLUEOPS_H

#include "scf/Dialects.h"

namespace structurize {

class GlueOps {
public:
  explicit GlueOps(Region &Body) : Body(Body), At(Body.getLoc()) {}

  // These stand at the start of the region, once each.
  Value constant(mlir::TypedAttr Number);
  Value boolean(bool IsTrue);
  Value poison(Type T);
  bool isPoison(Value V) const { return Poisons.lookup(V.getType()) == V; }

  /// What can stand for that select, or null.
  Value foldSelect(OpBuilder &Builder, Value Condition, Value IfTrue,
                   Value IfFalse);

  // These add no op where a value that exists will do.
  Value select(OpBuilder &Builder, Value Condition, Value IfTrue,
               Value IfFalse);
  Value negate(OpBuilder &Builder, Value Condition);
  Value isEqual(OpBuilder &Builder, Value Tested, Value Wanted);

  /// The op of that kind that defines V, if it was added here.
  template <typename OpType> OpType added(Value V) const {
    auto Found = V.getDefiningOp<OpType>();
    return Found && Added.contains(Found) ? Found : nullptr;
  }

  /// Notes an op of the input that has no effect, and may have lost its uses.
  void mayErase(Operation *Inst) { Erasable.insert(Inst); }
  /// Nothing else may erase those ops, or the added ones.
  void eraseUnused();

  Region &Body;
  const Location At;

private:
  Value note(Operation *Inst);

  DenseMap<mlir::Attribute, Value> Constants;
  DenseMap<Type, Value> Poisons;
  DenseSet<Operation *> Added;
  DenseSet<Operation *> Erasable;
};

} // namespace structurize

#endif
