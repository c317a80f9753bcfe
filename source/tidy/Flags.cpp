// Makes flags and their tests cheaper, and builds selects.

#include "tidy/Tidy.h"

#include "ir/Instructions.h"

namespace structurize {

static bool isFlag(Value V) {
  return isa<BlockArgument>(V) && isAdded(V.getLoc()) &&
         V.getType().isInteger(32);
}

/// The constant that every use of Flag compares it with, or null.
static Value soleComparand(Value Flag) {
  Value Comparand;
  for (Operation *User : Flag.getUsers()) {
    if (!isa<spirv::IEqualOp>(User) || !isAdded(User->getLoc()) ||
        (Comparand && Comparand != User->getOperand(1)))
      return {};
    Comparand = User->getOperand(1);
  }
  return Comparand && constantOf(Comparand) ? Comparand : Value();
}

static spirv::SelectOp selectOfConstants(Value V) {
  auto Select = V.getDefiningOp<spirv::SelectOp>();
  return Select && isAdded(Select.getLoc()) &&
                 constantOf(Select.getTrueValue()) &&
                 constantOf(Select.getFalseValue())
             ? Select
             : nullptr;
}

/// Whether one of the two does for both.
static bool isEither(Value IfTrue, Value IfFalse) {
  return IfTrue == IfFalse || ValuePool::isUnused(IfTrue) ||
         ValuePool::isUnused(IfFalse);
}

static bool isBoolean(Value V, bool Truth) {
  std::optional<APInt> Bits = constantOf(V);
  return V.getType().isInteger(1) && Bits && Bits->isOne() == Truth;
}

bool canSelect(Value IfTrue, Value IfFalse) {
  return isSelectable(IfTrue.getType()) || isEither(IfTrue, IfFalse);
}

bool needsSelect(Value IfTrue, Value IfFalse) {
  return !isEither(IfTrue, IfFalse) &&
         !(isBoolean(IfTrue, true) && isBoolean(IfFalse, false));
}

Value createSelect(OpBuilder &Builder, Location At, Value Condition,
                   Value IfTrue, Value IfFalse) {
  if (isEither(IfTrue, IfFalse))
    return ValuePool::isUnused(IfFalse) ? IfTrue : IfFalse;
  if (!needsSelect(IfTrue, IfFalse))
    return Condition;
  if (isBoolean(IfTrue, false) && isBoolean(IfFalse, true))
    return spirv::LogicalNotOp::create(Builder, At, Condition);
  return spirv::SelectOp::create(Builder, At, Condition, IfTrue, IfFalse);
}

static Value compare(OpBuilder Builder, Value Flag, Value Comparand,
                     ValuePool &Pool) {
  auto Fold = [&](Value Constant) {
    return Pool.boolean(constantOf(Constant) == constantOf(Comparand));
  };
  if (ValuePool::isUnused(Flag))
    return Pool.unused(Builder.getI1Type());
  if (constantOf(Flag))
    return Fold(Flag);
  if (spirv::SelectOp Select = selectOfConstants(Flag))
    return createSelect(Builder, Pool.Added, Select.getCondition(),
                        Fold(Select.getTrueValue()),
                        Fold(Select.getFalseValue()));
  return spirv::IEqualOp::create(Builder, Pool.Added, Flag, Comparand);
}

void narrowFlags(const FlowGraph &Flow, ValuePool &Pool) {
  // Going backwards, a comparison moves up a chain of flags to the constants.
  for (Node N : Flow.nodes().backwards())
    for (BlockArgument Flag : Flow.arguments(N)) {
      Value Comparand = isFlag(Flag) ? soleComparand(Flag) : Value();
      auto Folds = [&](const FlowGraph::Edge &E) {
        Value Passed = E.operand(Flag).get();
        return constantOf(Passed) || ValuePool::isUnused(Passed) ||
               selectOfConstants(Passed) ||
               (isFlag(Passed) && Passed.hasOneUse() && E.From < N);
      };
      if (!Comparand || !llvm::all_of(Flow.incoming(N), Folds))
        continue;
      for (const FlowGraph::Edge &E : Flow.incoming(N))
        E.operand(Flag).set(compare(OpBuilder(E.Terminator),
                                    E.operand(Flag).get(), Comparand, Pool));
      Flag.setType(mlir::IntegerType::get(Flag.getContext(), 1));
      for (Operation *Test : llvm::to_vector(Flag.getUsers())) {
        Test->getResult(0).replaceAllUsesWith(Flag);
        Test->erase();
      }
    }
}

void testConditionsDirectly(const FlowGraph &Flow, ValuePool &Pool) {
  for (Node N : Flow.nodes()) {
    if (Flow.graph().successors(N).size() != 2)
      continue;
    auto Branch = dyn_cast<spirv::BranchConditionalOp>(Flow.boundary(N));
    Operation *Test = Branch ? Branch.getCondition().getDefiningOp() : nullptr;
    if (isa_and_nonnull<spirv::IEqualOp>(Test) && isAdded(Test->getLoc()) &&
        selectOfConstants(Test->getOperand(0)) &&
        constantOf(Test->getOperand(1)))
      Branch->setOperand(0, compare(OpBuilder(Branch), Test->getOperand(0),
                                    Test->getOperand(1), Pool));
  }
}

std::optional<Jump> selectBetween(spirv::BranchConditionalOp Branch,
                                  const Jump &IfTrue, const Jump &IfFalse) {
  auto Pairs = llvm::zip(IfTrue.Arguments, IfFalse.Arguments);
  auto CanSelect = [](auto Pair) { return std::apply(canSelect, Pair); };
  if (Branch.getBranchWeights() || !llvm::all_of(Pairs, CanSelect))
    return std::nullopt;
  OpBuilder Builder(Branch);
  Location At = addedLocation(Builder.getContext());
  Jump Both{IfTrue.Target, {}};
  for (auto [True, False] : Pairs)
    Both.Arguments.push_back(
        createSelect(Builder, At, Branch.getCondition(), True, False));
  return Both;
}

} // namespace structurize
