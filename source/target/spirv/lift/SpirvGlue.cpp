// Recognizes and builds glue in the spirv dialect.

#include "target/spirv/lift/SpirvGlue.h"

#include "target/spirv/ir/Instructions.h"

namespace structurize {

bool SpirvGlue::isBoolean(Value V, bool Truth) {
  std::optional<APInt> Bits = constantOf(V);
  return V.getType().isInteger(1) && Bits && Bits->isOne() == Truth;
}

std::optional<APInt> SpirvGlue::foldableConstant(Value V) {
  return constantOf(V);
}

bool SpirvGlue::isFlag(BlockArgument Argument) {
  return isAdded(Argument.getLoc()) && Argument.getType() == Pool.flagType();
}

bool SpirvGlue::isAddedSelect(Operation *Inst) {
  return isa<spirv::SelectOp>(Inst) && isAdded(Inst->getLoc());
}

bool SpirvGlue::isAddedEquality(Operation *Inst) {
  return isa<spirv::IEqualOp>(Inst) && isAdded(Inst->getLoc());
}

Value SpirvGlue::negate(OpBuilder &Builder, Value Condition) {
  return spirv::LogicalNotOp::create(Builder, Pool.Added, Condition);
}

Value SpirvGlue::isEqual(OpBuilder &Builder, Value Left, Value Right) {
  return spirv::IEqualOp::create(Builder, Pool.Added, Left, Right);
}

Value SpirvGlue::createSelectOp(OpBuilder &Builder, Value Condition,
                                Value IfTrue, Value IfFalse) {
  return spirv::SelectOp::create(Builder, Pool.Added, Condition, IfTrue,
                                 IfFalse);
}

std::optional<Jump> SpirvGlue::selectBetween(spirv::BranchConditionalOp Branch,
                                             const Jump &IfTrue,
                                             const Jump &IfFalse) {
  assert(IfTrue.Target == IfFalse.Target && "only operands can be selected");
  auto Pairs = llvm::zip_equal(IfTrue.Arguments, IfFalse.Arguments);
  auto CanSelect = [&](auto Pair) {
    auto [True, False] = Pair;
    return isSelectable(True.getType()) || True == False || isUnused(True) ||
           isUnused(False);
  };
  if (Branch.getBranchWeights() || !llvm::all_of(Pairs, CanSelect))
    return std::nullopt;
  OpBuilder Builder(Branch);
  Jump Folded{IfTrue.Target, {}};
  for (auto [True, False] : Pairs)
    Folded.Arguments.push_back(
        select(Builder, Branch.getCondition(), True, False));
  return Folded;
}

} // namespace structurize
