// The constants, comparisons and selects that lifting adds to a region, as ops
// of the arith and ub dialects. GlueInterface.h documents the overrides.

#ifndef STRUCTURIZE_TARGET_SCF_GLUEOPS_H
#define STRUCTURIZE_TARGET_SCF_GLUEOPS_H

#include "lift/GlueInterface.h"
#include "target/scf/Dialects.h"

#include "llvm/ADT/MapVector.h"

namespace structurize {

class GlueOps final : public GlueInterface {
public:
  explicit GlueOps(Region &Body) : Body(Body), At(Body.getLoc()) {}

  // Each of these values is created once, at the start of the region.
  Value constant(mlir::TypedAttr Number);
  Value boolean(bool IsTrue) override;
  /// Returns poison, until materializeUnusedValues replaces it.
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

  /// Returns all values from unused(), in the order in which they were made.
  SmallVector<Value> unusedValues() const {
    return llvm::to_vector(Poisons.values());
  }

  // Later steps change the selections and loops that lifting has made, and
  // leave those of the input alone.
  void markConstruct(Operation *Construct) { Constructs.insert(Construct); }
  bool isConstruct(Operation *Inst) const { return Constructs.contains(Inst); }
  void eraseConstruct(Operation *Construct) {
    Constructs.erase(Construct);
    Construct->erase();
  }
  /// Returns those of one kind, inner ones first.
  template <typename OpType> SmallVector<OpType> constructs() {
    SmallVector<OpType> Found;
    if (llvm::any_of(Constructs, llvm::IsaPred<OpType>))
      Body.walk([&](OpType Inst) {
        if (isConstruct(Inst))
          Found.push_back(Inst);
      });
    return Found;
  }

  /// Lets eraseUnused erase an op without side effects if it ends up unused.
  void markErasable(Operation *Inst) { Erasable.insert(Inst); }
  /// Marks the ops of the region that compute V, a few ops back, as far as they
  /// are plain arithmetic.
  void markErasableIfPure(Value V, unsigned Depth = 3);
  /// Erases the marked and the added ops that have no uses. This object keeps
  /// pointers to them, so nothing else may erase one.
  void eraseUnused();

  /// Records an op that lifting has added, and returns its result.
  Value recordAdded(Operation *Inst);

  Region &Body;
  /// The location of the added ops.
  const Location At;

private:
  Value createSelectOp(OpBuilder &Builder, Value Condition, Value IfTrue,
                       Value IfFalse) override;

  DenseMap<mlir::Attribute, Value> Constants;
  llvm::MapVector<Type, Value> Poisons;
  DenseSet<Operation *> Constructs;
  DenseSet<Operation *> Added;
  DenseSet<Operation *> Erasable;
};

} // namespace structurize

#endif
