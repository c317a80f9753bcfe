// Builds the added values, and erases those that nothing came to need.

#include "target/scf/GlueOps.h"

#include "target/scf/IntegerOps.h"

namespace structurize {

Value GlueOps::recordAdded(Operation *Inst) {
  Added.insert(Inst);
  markErasable(Inst);
  return Inst->getResult(0);
}

Value GlueOps::constant(mlir::TypedAttr Number) {
  Value &Constant = Constants[Number];
  OpBuilder Builder(&Body);
  if (!Constant)
    Constant = recordAdded(arith::ConstantOp::create(Builder, At, Number));
  return Constant;
}

Value GlueOps::boolean(bool IsTrue) {
  return constant(mlir::BoolAttr::get(At.getContext(), IsTrue));
}

Value GlueOps::unused(Type T) {
  Value &Poison = Poisons[T];
  OpBuilder Builder(&Body);
  if (!Poison)
    Poison = recordAdded(ub::PoisonOp::create(Builder, At, T));
  return Poison;
}

std::optional<APInt> GlueOps::foldableConstant(Value V) {
  auto Constant = definingAddedOp<arith::ConstantOp>(V);
  if (!Constant)
    return std::nullopt;
  return cast<mlir::IntegerAttr>(Constant.getValue()).getValue();
}

bool GlueOps::isAddedEquality(Operation *Inst) {
  auto Comparison = dyn_cast<arith::CmpIOp>(Inst);
  return Comparison && Added.contains(Inst) &&
         Comparison.getPredicate() == arith::CmpIPredicate::eq;
}

Value GlueOps::createSelectOp(OpBuilder &Builder, Value Condition, Value IfTrue,
                              Value IfFalse) {
  return recordAdded(
      arith::SelectOp::create(Builder, At, Condition, IfTrue, IfFalse));
}

Value GlueOps::negate(OpBuilder &Builder, Value Condition) {
  if (auto Negation = definingAddedOp<arith::XOrIOp>(Condition))
    return Negation.getLhs();
  Operation *Compared = Condition.getDefiningOp();
  if (!isa_and_nonnull<arith::CmpIOp, LLVM::ICmpOp>(Compared) ||
      !Body.findAncestorOpInRegion(*Compared))
    return recordAdded(
        arith::XOrIOp::create(Builder, At, Condition, boolean(true)));
  // The inverse goes beside the comparison, where its operands are in scope.
  OpBuilder Beside(Compared);
  Operation *Opposite = Beside.clone(*Compared);
  Predicate Inverse = matchComparison(Condition)->inverted().Kind;
  if (auto OfLlvm = dyn_cast<LLVM::ICmpOp>(Opposite))
    OfLlvm.setPredicate(*LLVM::symbolizeICmpPredicate(stringifyEnum(Inverse)));
  else
    cast<arith::CmpIOp>(Opposite).setPredicate(Inverse);
  markErasable(Compared);
  return recordAdded(Opposite);
}

Value GlueOps::isEqual(OpBuilder &Builder, Value Left, Value Right) {
  return recordAdded(arith::CmpIOp::create(
      Builder, At, arith::CmpIPredicate::eq, Left, Right));
}

void GlueOps::markErasableIfPure(Value V, unsigned Depth) {
  Operation *Inst = V.getDefiningOp();
  if (!Inst || Depth == 0 || Inst->getNumRegions() != 0 || !isPure(Inst) ||
      !isa_and_nonnull<arith::ArithDialect, LLVM::LLVMDialect>(
          Inst->getDialect()) ||
      !Body.findAncestorOpInRegion(*Inst))
    return;
  markErasable(Inst);
  for (Value Operand : Inst->getOperands())
    markErasableIfPure(Operand, Depth - 1);
}

void GlueOps::eraseUnused() {
  SmallVector<Operation *> Worklist(Erasable.begin(), Erasable.end());
  while (!Worklist.empty()) {
    Operation *Inst = Worklist.pop_back_val();
    if (!Erasable.contains(Inst) || !Inst->use_empty())
      continue;
    for (Value Operand : Inst->getOperands())
      if (Operation *Source = Operand.getDefiningOp())
        Worklist.push_back(Source);
    Erasable.erase(Inst);
    Inst->erase();
  }
}

} // namespace structurize
