// The constants, comparisons and selects that lifting adds to a region, as ops
// of the arith and ub dialects. GlueInterface.h documents the overrides.

#ifndef STRUCTURIZE_TARGET_SCF_GLUEOPS_H
#define STRUCTURIZE_TARGET_SCF_GLUEOPS_H

#include "lift/GlueInterface.h"
#include "target/scf/Dialects.h"

namespace structurize {

class GlueOps final : public GlueInterface {
public:
  explicit GlueOps(Region &Body) : Body(Body), At(Body.getLoc()) {}

  // Each of these values is created once, at the start of the region.
  Value constant(mlir::TypedAttr Number);
  Value boolean(bool IsTrue) override;
  /// Returns poison.
  Value unused(Type T) override;

  bool isUnused(Value V) override { return Poisons.lookup(V.getType()) == V; }
  bool isBoolean(Value V, bool Truth) override { return V == boolean(Truth); }
  /// Knows only the added constants, so that the input's are left alone.
  std::optional<APInt> foldableConstant(Value V) override;
  /// A flag is narrowed only if nothing but added constants flows into it. That
  /// rules out the input's arguments, so they need not be told apart here.
  bool isFlag(BlockArgument) override { return true; }
  bool isAddedSelect(Operation *Inst) override {
    return isa<arith::SelectOp>(Inst) && Added.contains(Inst);
  }
  bool isAddedEquality(Operation *Inst) override;

  /// Undoes a negation, or inverts a comparison, where it can.
  Value negate(OpBuilder &Builder, Value Condition) override;
  Value isEqual(OpBuilder &Builder, Value Left, Value Right) override;
  /// The op itself stays until eraseUnused.
  void discardEquality(Operation *Equality) override {
    Equality->setOperand(0, Equality->getOperand(1));
  }

  /// Returns the op that defines V if it is an added OpType, and otherwise
  /// null.
  template <typename OpType> OpType definingAddedOp(Value V) const {
    auto Definition = V.getDefiningOp<OpType>();
    return Definition && Added.contains(Definition) ? Definition : nullptr;
  }

  /// Lets eraseUnused erase an op without side effects if it ends up unused.
  void markErasable(Operation *Inst) { Erasable.insert(Inst); }
  /// Erases the marked and the added ops that have no uses. This object keeps
  /// pointers to them, so nothing else may erase one.
  void eraseUnused();

  Region &Body;
  /// The location of the added ops.
  const Location At;

private:
  Value createSelectOp(OpBuilder &Builder, Value Condition, Value IfTrue,
                       Value IfFalse) override;
  Value recordAdded(Operation *Inst);

  DenseMap<mlir::Attribute, Value> Constants;
  DenseMap<Type, Value> Poisons;
  DenseSet<Operation *> Added;
  DenseSet<Operation *> Erasable;
};

} // namespace structurize

#endif
