// Makes an scf.for of an scf.while that compares a counter with a fixed bound
// and adds a constant to it. Upstream's upliftWhileToForLoop does not ask
// whether the counter can wrap, or whether the step is positive.

#include "scf/Close.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

namespace structurize {
namespace {

using Predicate = arith::CmpIPredicate;

/// A loop runs while `Counter Holds Bound`.
struct Count {
  BlockArgument Counter;
  Value Start;
  Value Bound;
  Predicate Holds;
  Operation *Stepper = nullptr;
  /// Signed, and not zero.
  APInt Step = APInt();

  bool isUnsigned() const {
    return llvm::is_contained(
        {Predicate::ult, Predicate::ule, Predicate::ugt, Predicate::uge},
        Holds);
  }
  bool includesBound() const {
    return llvm::is_contained(
        {Predicate::sle, Predicate::ule, Predicate::sge, Predicate::uge},
        Holds);
  }
  bool looksUp() const {
    return llvm::is_contained(
        {Predicate::slt, Predicate::ult, Predicate::sle, Predicate::ule},
        Holds);
  }
};

} // namespace

static Predicate mirrored(Predicate Own) {
  constexpr std::pair<Predicate, Predicate> Pairs[] = {
      {Predicate::slt, Predicate::sgt},
      {Predicate::sle, Predicate::sge},
      {Predicate::ult, Predicate::ugt},
      {Predicate::ule, Predicate::uge}};
  for (auto [Less, Greater] : Pairs)
    if (Own == Less || Own == Greater)
      return Own == Less ? Greater : Less;
  return Own;
}

static std::optional<APInt> constantOf(Value V) {
  APInt Number;
  if (!mlir::matchPattern(V, mlir::m_ConstantInt(&Number)))
    return std::nullopt;
  return Number;
}

/// The value of the first region that V of the second stands for, or else V.
static Value sourceOf(Value V, scf::WhileOp Loop) {
  auto Argument = dyn_cast<BlockArgument>(V);
  return Argument && Argument.getOwner() == Loop.getAfterBody()
             ? Loop.getConditionOp().getArgs()[Argument.getArgNumber()]
             : V;
}

/// Fills in the step, if each iteration adds the same constant to the counter.
static bool findStep(Count &Own, scf::WhileOp Loop) {
  Value Next = Loop.getYieldOp().getOperand(Own.Counter.getArgNumber());
  Own.Stepper = sourceOf(Next, Loop).getDefiningOp();
  if (!isa_and_nonnull<arith::AddIOp, arith::SubIOp>(Own.Stepper))
    return false;
  bool Adds = isa<arith::AddIOp>(Own.Stepper);
  Value Left = sourceOf(Own.Stepper->getOperand(0), Loop);
  Value Right = sourceOf(Own.Stepper->getOperand(1), Loop);
  if (Adds && Right == Own.Counter)
    std::swap(Left, Right);
  std::optional<APInt> Step = constantOf(Right);
  if (Left != Own.Counter || !Step || Step->isZero() ||
      Step->isMinSignedValue())
    return false;
  Own.Step = Adds ? *Step : -*Step;
  return true;
}

/// Whether the counter fails the test before it could wrap.
static bool neverWraps(const Count &Own) {
  // How far it may get past the bound.
  APInt Overshoot = Own.Step.abs() - (Own.includesBound() ? 0 : 1);
  if (Overshoot.isZero())
    return true;
  bool IsUp = Own.looksUp();
  if (std::optional<APInt> Bound = constantOf(Own.Bound)) {
    // An index may have only 32 bits.
    bool IsIndex = Own.Bound.getType().isIndex();
    unsigned Width = IsIndex ? 32 : Bound->getBitWidth();
    unsigned Wide = Bound->getBitWidth() + 2;
    APInt Last = Own.isUnsigned() ? Bound->zext(Wide) : Bound->sext(Wide);
    Last += IsUp ? Overshoot.zext(Wide) : -Overshoot.zext(Wide);
    return Own.isUnsigned() ? Last.isIntN(Width) : Last.isSignedIntN(Width);
  }
  // scf.for would need the number after the bound, and there may be none.
  if (Own.includesBound())
    return false;
  auto Flags = cast<arith::ArithIntegerOverflowFlagsInterface>(Own.Stepper);
  return Own.isUnsigned() ? Flags.hasNoUnsignedWrap() : Flags.hasNoSignedWrap();
}

/// Takes a loop whose first region has only ops that depend on its arguments.
static std::optional<Count> findCount(scf::WhileOp Loop) {
  auto Test =
      Loop.getConditionOp().getCondition().getDefiningOp<arith::CmpIOp>();
  if (!Test || Test.getPredicate() == Predicate::eq)
    return std::nullopt;
  bool IsMirrored = !Loop.isDefinedOutsideOfLoop(Test.getRhs());
  Count Own{dyn_cast<BlockArgument>(Test->getOperand(IsMirrored ? 1 : 0)),
            {},
            Test->getOperand(IsMirrored ? 0 : 1),
            IsMirrored ? mirrored(Test.getPredicate()) : Test.getPredicate()};
  if (!Own.Counter || Own.Counter.getOwner() != Loop.getBeforeBody() ||
      !Loop.isDefinedOutsideOfLoop(Own.Bound) || !findStep(Own, Loop))
    return std::nullopt;
  Own.Start = Loop.getInits()[Own.Counter.getArgNumber()];
  if (Own.Holds == Predicate::ne) {
    // From zero upwards, or down to it, every other number is on the way.
    if (Own.Step.isOne() && mlir::matchPattern(Own.Start, mlir::m_Zero()))
      Own.Holds = Predicate::ult;
    else if (Own.Step.isAllOnes() &&
             mlir::matchPattern(Own.Bound, mlir::m_Zero()))
      Own.Holds = Predicate::ugt;
    else
      return std::nullopt;
  }
  // With a larger step down, the counter that createFor adds could wrap.
  bool NearsBound =
      Own.looksUp() ? Own.Step.isStrictlyPositive() : Own.Step.isAllOnes();
  if (!NearsBound || !neverWraps(Own))
    return std::nullopt;
  return Own;
}

/// The first region runs at least once, so this adds no work.
static void hoistInvariants(scf::WhileOp Loop) {
  for (Operation &Inst :
       llvm::make_early_inc_range(Loop.getBeforeBody()->without_terminator()))
    if (llvm::all_of(Inst.getOperands(),
                     [&](Value V) { return Loop.isDefinedOutsideOfLoop(V); }))
      Inst.moveBefore(Loop);
}

/// scf.for frees such memory after each iteration, and scf.while does not.
static bool allocatesOnStack(scf::WhileOp Loop) {
  auto Search = Loop->walk([](mlir::MemoryEffectOpInterface Inst) {
    SmallVector<mlir::MemoryEffects::EffectInstance> Effects;
    Inst.getEffectsOnResource(
        mlir::SideEffects::AutomaticAllocationScopeResource::get(), Effects);
    return Effects.empty() ? mlir::WalkResult::advance()
                           : mlir::WalkResult::interrupt();
  });
  return Search.wasInterrupted();
}

/// MLIR 22 works out a constant trip count in the counter's own width, and
/// folds a loop away if the span between its bounds reads as negative. Bounds
/// may become constants at any later time. From a constant of zero or more,
/// that span fits.
static bool isCountedRight(Value Lower, Value Upper) {
  std::optional<APInt> Least = constantOf(Lower);
  std::optional<APInt> Most = constantOf(Upper);
  bool Overflows = false;
  return Least && (!Least->isNegative() ||
                   (Most && !Most->ssub_ov(*Least, Overflows).isNegative() &&
                    !Overflows));
}

/// A counter that goes down stays a variable, beside one that goes up as often.
static scf::ForOp createFor(scf::WhileOp Loop, const Count &Own,
                            ValueRange Variables, GlueOps &Glue) {
  OpBuilder Builder(Loop);
  Location At = Loop.getLoc();
  Type Counted = Own.Start.getType();
  Value Bound = Own.Bound;
  if (Own.includesBound())
    Bound = Glue.constant(Builder.getIntegerAttr(
        Counted,
        Own.looksUp() ? *constantOf(Bound) + 1 : *constantOf(Bound) - 1));
  Value Lower = Own.looksUp() ? Own.Start : Bound;
  Value Upper = Own.looksUp() ? Bound : Own.Start;
  bool IsUnsigned = Own.isUnsigned();
  // Any other loop counts its span from zero, without a sign.
  if (!isCountedRight(Lower, Upper)) {
    Value End = IsUnsigned
                    ? Builder.createOrFold<arith::MaxUIOp>(At, Upper, Lower)
                    : Builder.createOrFold<arith::MaxSIOp>(At, Upper, Lower);
    Upper = Builder.createOrFold<arith::SubIOp>(At, End, Lower);
    Lower = Glue.constant(Builder.getIntegerAttr(Counted, 0));
    IsUnsigned = true;
  }
  return scf::ForOp::create(
      Builder, At, Lower, Upper,
      Glue.constant(Builder.getIntegerAttr(Counted, Own.Step.abs())), Variables,
      [](OpBuilder &, Location, Value, ValueRange) {}, IsUnsigned);
}

/// What stands for a counter that goes up.
static Value counterOf(scf::ForOp For, const Count &Own, GlueOps &Glue) {
  if (For.getLowerBound() == Own.Start)
    return For.getInductionVar();
  auto Builder = OpBuilder::atBlockBegin(For.getBody());
  auto Sum = arith::AddIOp::create(Builder, For.getLoc(), Own.Start,
                                   For.getInductionVar());
  Glue.mayErase(Sum);
  return Sum;
}

static void replaceWithFor(scf::WhileOp Loop, const Count &Own, GlueOps &Glue) {
  Block &Before = *Loop.getBeforeBody();
  Block &After = *Loop.getAfterBody();
  scf::ConditionOp Condition = Loop.getConditionOp();
  bool CarriesCounter = !Own.looksUp();
  bool RepeatsTest = false;
  for (auto [Passed, Result] :
       llvm::zip(Condition.getArgs(), Loop.getResults())) {
    if (Result.use_empty())
      continue;
    CarriesCounter |= Passed == Own.Counter;
    if (Operation *Source = Passed.getDefiningOp();
        Source && Source->getBlock() == &Before) {
      CarriesCounter = RepeatsTest = true;
      Glue.mayErase(Source);
    }
  }
  auto Carried = llvm::to_vector(
      llvm::make_filter_range(Before.getArguments(), [&](BlockArgument Each) {
        return CarriesCounter || Each != Own.Counter;
      }));
  auto ForCarried = [&](ValueRange All) {
    return llvm::map_to_vector(
        Carried, [&](BlockArgument Each) { return All[Each.getArgNumber()]; });
  };

  scf::ForOp For = createFor(Loop, Own, ForCarried(Loop.getInits()), Glue);
  copyAttributes(Loop, For);
  // scf.for does not run the first region for the last, failing test.
  mlir::IRMapping Last;
  Last.map(Carried, For.getResults());
  OpBuilder Builder(Loop);
  if (RepeatsTest)
    for (Operation &Inst : Before.without_terminator())
      Glue.mayErase(Builder.clone(Inst, Last));
  for (auto [Passed, Result] :
       llvm::zip(Condition.getArgs(), Loop.getResults()))
    Result.replaceAllUsesWith(Last.lookupOrDefault(Passed));
  Loop.getYieldOp()->setOperands(ForCarried(Loop.getYieldOp().getOperands()));
  if (Own.looksUp())
    Value(Own.Counter).replaceAllUsesWith(counterOf(For, Own, Glue));
  for (auto [Old, New] : llvm::zip_equal(Carried, For.getRegionIterArgs()))
    Old.replaceAllUsesWith(New);
  for (auto [Old, New] :
       llvm::zip_equal(After.getArguments(), Condition.getArgs()))
    Old.replaceAllUsesWith(New);

  Glue.mayErase(Own.Stepper);
  for (Value Operand : Own.Stepper->getOperands())
    if (auto Step = Operand.getDefiningOp<arith::ConstantOp>();
        Step && Glue.Body.findAncestorOpInRegion(*Step))
      Glue.mayErase(Step);
  Glue.mayErase(Condition.getCondition().getDefiningOp());
  Condition.erase();
  for (Block *Part : {&Before, &After})
    For.getBody()->getOperations().splice(For.getBody()->end(),
                                          Part->getOperations());
  Loop.erase();
}

/// Whether the op may be moved and repeated. Having no effect is not enough:
/// MLIR says that of gpu.subgroup_broadcast too.
static bool isLaneLocal(Operation &Inst) {
  return Inst.getNumRegions() == 0 && isMemoryEffectFree(&Inst) &&
         llvm::is_contained({"affine", "arith", "complex", "index", "math",
                             "memref", "tensor", "ub", "vector"},
                            Inst.getName().getDialectNamespace());
}

void raiseCountedLoop(scf::WhileOp Loop, GlueOps &Glue) {
  if (!llvm::all_of(Loop.getBeforeBody()->without_terminator(), isLaneLocal))
    return;
  hoistInvariants(Loop);
  if (std::optional<Count> Own = findCount(Loop);
      Own && !allocatesOnStack(Loop))
    replaceWithFor(Loop, *Own, Glue);
}

} // namespace structurize
