// Builds the added values, and erases those that nothing came to need.

#include "scf/GlueOps.h"

namespace structurize {

Value GlueOps::note(Operation *Inst) {
  Added.insert(Inst);
  mayErase(Inst);
  return Inst->getResult(0);
}

Value GlueOps::constant(mlir::TypedAttr Number) {
  Value &Known = Constants[Number];
  OpBuilder Builder(&Body);
  if (!Known)
    Known = note(arith::ConstantOp::create(Builder, At, Number));
  return Known;
}

Value GlueOps::boolean(bool IsTrue) {
  return constant(mlir::BoolAttr::get(At.getContext(), IsTrue));
}

Value GlueOps::poison(Type T) {
  Value &Known = Poisons[T];
  OpBuilder Builder(&Body);
  if (!Known)
    Known = note(ub::PoisonOp::create(Builder, At, T));
  return Known;
}

Value GlueOps::foldSelect(OpBuilder &Builder, Value Condition, Value IfTrue,
                          Value IfFalse) {
  if (IfTrue == IfFalse || isPoison(IfFalse))
    return IfTrue;
  if (isPoison(IfTrue))
    return IfFalse;
  if (IfTrue == boolean(true) && IfFalse == boolean(false))
    return Condition;
  if (IfTrue == boolean(false) && IfFalse == boolean(true))
    return negate(Builder, Condition);
  return {};
}

Value GlueOps::select(OpBuilder &Builder, Value Condition, Value IfTrue,
                      Value IfFalse) {
  if (Value Simpler = foldSelect(Builder, Condition, IfTrue, IfFalse))
    return Simpler;
  return note(arith::SelectOp::create(Builder, At, Condition, IfTrue, IfFalse));
}

Value GlueOps::negate(OpBuilder &Builder, Value Condition) {
  if (auto Negation = added<arith::XOrIOp>(Condition))
    return Negation.getLhs();
  auto Compared = Condition.getDefiningOp<arith::CmpIOp>();
  if (!Compared || !Body.findAncestorOpInRegion(*Compared))
    return note(arith::XOrIOp::create(Builder, At, Condition, boolean(true)));
  // Beside the comparison, where its operands are in scope.
  OpBuilder Beside(Compared);
  auto Opposite = cast<arith::CmpIOp>(Beside.clone(*Compared));
  Opposite.setPredicate(arith::invertPredicate(Compared.getPredicate()));
  mayErase(Compared);
  return note(Opposite);
}

Value GlueOps::isEqual(OpBuilder &Builder, Value Tested, Value Wanted) {
  return note(arith::CmpIOp::create(Builder, At, arith::CmpIPredicate::eq,
                                    Tested, Wanted));
}

void GlueOps::eraseUnused() {
  SmallVector<Operation *> Work(Erasable.begin(), Erasable.end());
  while (!Work.empty()) {
    Operation *Inst = Work.pop_back_val();
    if (!Erasable.contains(Inst) || !Inst->use_empty())
      continue;
    for (Value Operand : Inst->getOperands())
      if (Operation *Source = Operand.getDefiningOp())
        Work.push_back(Source);
    Erasable.erase(Inst);
    Inst->erase();
  }
}

} // namespace structurize
