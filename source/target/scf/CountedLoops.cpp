// Makes an scf.for of an scf.while that compares a counter with an invariant
// bound, and adds a constant to it in each iteration. MLIR's own
// upliftWhileToForLoop will not do: it asks neither whether the counter can
// wrap, nor whether the step is positive.
//
// An scf.for counts upwards and excludes its upper bound. It keeps the loop's
// own bounds where that is safe (see hasSafeSpan). Otherwise it counts the
// distance from zero, and the counter is computed from that:
//
//      i = a                        for k = 0 to max(n, a) - a, unsigned {
//      while (i < n) {       =>       body(a + k)
//        body(i); i += 1            }
//      }
//
// A counter that goes down stays a loop-carried value, beside an induction
// variable that goes up as many times.

#include "target/scf/Close.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

namespace structurize {
namespace {

using Predicate = arith::CmpIPredicate;

/// Describes a loop that runs while `Counter Comparison Bound` holds.
struct CountedLoop {
  BlockArgument Counter;
  Value Start;
  Value Bound;
  Predicate Comparison;
  /// The addition or subtraction that gives the counter its next value.
  Operation *StepOp = nullptr;
  /// What each iteration adds to the counter. It is signed, and not zero.
  APInt Step = APInt();

  bool isUnsigned() const {
    return llvm::is_contained(
        {Predicate::ult, Predicate::ule, Predicate::ugt, Predicate::uge},
        Comparison);
  }
  bool includesBound() const {
    return llvm::is_contained(
        {Predicate::sle, Predicate::ule, Predicate::sge, Predicate::uge},
        Comparison);
  }
  bool countsUp() const {
    return llvm::is_contained(
        {Predicate::slt, Predicate::ult, Predicate::sle, Predicate::ule},
        Comparison);
  }
};

} // namespace

/// Returns the predicate that gives the same result for swapped operands.
static Predicate mirrored(Predicate Original) {
  constexpr std::pair<Predicate, Predicate> Pairs[] = {
      {Predicate::slt, Predicate::sgt},
      {Predicate::sle, Predicate::sge},
      {Predicate::ult, Predicate::ugt},
      {Predicate::ule, Predicate::uge}};
  for (auto [Less, Greater] : Pairs)
    if (Original == Less || Original == Greater)
      return Original == Less ? Greater : Less;
  return Original;
}

static std::optional<APInt> constantOf(Value V) {
  APInt Number;
  if (!mlir::matchPattern(V, mlir::m_ConstantInt(&Number)))
    return std::nullopt;
  return Number;
}

/// If V is an argument of the loop's second region, returns the value that the
/// first region passes for it. Otherwise returns V.
static Value sourceOf(Value V, scf::WhileOp Loop) {
  auto Argument = dyn_cast<BlockArgument>(V);
  return Argument && Argument.getOwner() == Loop.getAfterBody()
             ? Loop.getConditionOp().getArgs()[Argument.getArgNumber()]
             : V;
}

/// Fills in StepOp and Step. Returns false unless each iteration adds the same
/// constant to the counter.
static bool findStep(CountedLoop &Counted, scf::WhileOp Loop) {
  Value Next = Loop.getYieldOp().getOperand(Counted.Counter.getArgNumber());
  Counted.StepOp = sourceOf(Next, Loop).getDefiningOp();
  if (!isa_and_nonnull<arith::AddIOp, arith::SubIOp>(Counted.StepOp))
    return false;
  bool IsAdd = isa<arith::AddIOp>(Counted.StepOp);
  Value Left = sourceOf(Counted.StepOp->getOperand(0), Loop);
  Value Right = sourceOf(Counted.StepOp->getOperand(1), Loop);
  if (IsAdd && Right == Counted.Counter)
    std::swap(Left, Right);
  std::optional<APInt> Step = constantOf(Right);
  if (Left != Counted.Counter || !Step || Step->isZero() ||
      Step->isMinSignedValue())
    return false;
  Counted.Step = IsAdd ? *Step : -*Step;
  return true;
}

/// Returns whether the counter is sure to fail the test before it could wrap.
static bool neverWraps(const CountedLoop &Counted) {
  // The counter's final value lies at most this far past the bound. For
  // `i < n` with a step of 3, that is n + 2.
  APInt Overshoot = Counted.Step.abs() - (Counted.includesBound() ? 0 : 1);
  if (Overshoot.isZero())
    return true;
  bool IsUp = Counted.countsUp();
  if (std::optional<APInt> Bound = constantOf(Counted.Bound)) {
    // An index may have only 32 bits.
    bool IsIndex = Counted.Bound.getType().isIndex();
    unsigned Width = IsIndex ? 32 : Bound->getBitWidth();
    unsigned Wide = Bound->getBitWidth() + 2;
    APInt Last = Counted.isUnsigned() ? Bound->zext(Wide) : Bound->sext(Wide);
    Last += IsUp ? Overshoot.zext(Wide) : -Overshoot.zext(Wide);
    return Counted.isUnsigned() ? Last.isIntN(Width) : Last.isSignedIntN(Width);
  }
  // An scf.for would need the number after an inclusive bound as its own. If
  // the bound is unknown, it may be the last number of its type.
  if (Counted.includesBound())
    return false;
  auto Flags = cast<arith::ArithIntegerOverflowFlagsInterface>(Counted.StepOp);
  return Counted.isUnsigned() ? Flags.hasNoUnsignedWrap()
                              : Flags.hasNoSignedWrap();
}

/// The invariant ops must have been hoisted out of the loop's first region, so
/// that an invariant bound is defined outside the loop.
static std::optional<CountedLoop> matchCountedLoop(scf::WhileOp Loop) {
  auto Test =
      Loop.getConditionOp().getCondition().getDefiningOp<arith::CmpIOp>();
  if (!Test || Test.getPredicate() == Predicate::eq)
    return std::nullopt;
  bool IsMirrored = !Loop.isDefinedOutsideOfLoop(Test.getRhs());
  CountedLoop Counted{
      dyn_cast<BlockArgument>(Test->getOperand(IsMirrored ? 1 : 0)),
      {},
      Test->getOperand(IsMirrored ? 0 : 1),
      IsMirrored ? mirrored(Test.getPredicate()) : Test.getPredicate()};
  if (!Counted.Counter || Counted.Counter.getOwner() != Loop.getBeforeBody() ||
      !Loop.isDefinedOutsideOfLoop(Counted.Bound) || !findStep(Counted, Loop))
    return std::nullopt;
  Counted.Start = Loop.getInits()[Counted.Counter.getArgNumber()];
  if (Counted.Comparison == Predicate::ne) {
    // A counter that goes up from zero in steps of one, or down to zero, cannot
    // miss the bound. So != is the same as an unsigned comparison there.
    if (Counted.Step.isOne() &&
        mlir::matchPattern(Counted.Start, mlir::m_Zero()))
      Counted.Comparison = Predicate::ult;
    else if (Counted.Step.isAllOnes() &&
             mlir::matchPattern(Counted.Bound, mlir::m_Zero()))
      Counted.Comparison = Predicate::ugt;
    else
      return std::nullopt;
  }
  // A counter may go down only by one. With a larger step, the induction
  // variable that createFor adds beside it could wrap.
  bool ApproachesBound = Counted.countsUp() ? Counted.Step.isStrictlyPositive()
                                            : Counted.Step.isAllOnes();
  if (!ApproachesBound || !neverWraps(Counted))
    return std::nullopt;
  return Counted;
}

/// Moves the invariant ops of the first region before the loop. That region
/// runs at least once, so no op runs that would not have run.
static void hoistInvariants(scf::WhileOp Loop) {
  for (Operation &Inst :
       llvm::make_early_inc_range(Loop.getBeforeBody()->without_terminator()))
    if (llvm::all_of(Inst.getOperands(),
                     [&](Value V) { return Loop.isDefinedOutsideOfLoop(V); }))
      Inst.moveBefore(Loop);
}

/// An scf.for frees stack memory after each iteration, while an scf.while does
/// not. So a loop that allocates any has to stay as it is.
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

/// Returns whether Upper - Lower is sure to fit the signed range of its type.
/// MLIR 22 computes a constant trip count in the counter's own width, and
/// wrongly folds the loop away if that span reads as negative. A bound that is
/// unknown here may become a constant later, so the lower one has to be a
/// constant that is not negative, unless both are constants.
static bool hasSafeSpan(Value Lower, Value Upper) {
  std::optional<APInt> LowerBits = constantOf(Lower);
  std::optional<APInt> UpperBits = constantOf(Upper);
  bool Overflows = false;
  return LowerBits &&
         (!LowerBits->isNegative() ||
          (UpperBits &&
           !UpperBits->ssub_ov(*LowerBits, Overflows).isNegative() &&
           !Overflows));
}

/// Creates an scf.for with an empty body that runs as often as Loop. Variables
/// are the initial values of what it carries.
static scf::ForOp createFor(scf::WhileOp Loop, const CountedLoop &Counted,
                            ValueRange Variables, GlueOps &Glue) {
  OpBuilder Builder(Loop);
  Location At = Loop.getLoc();
  Type CounterType = Counted.Start.getType();
  Value Bound = Counted.Bound;
  if (Counted.includesBound())
    Bound = Glue.constant(Builder.getIntegerAttr(
        CounterType,
        Counted.countsUp() ? *constantOf(Bound) + 1 : *constantOf(Bound) - 1));
  Value Lower = Counted.countsUp() ? Counted.Start : Bound;
  Value Upper = Counted.countsUp() ? Bound : Counted.Start;
  bool IsUnsigned = Counted.isUnsigned();
  if (!hasSafeSpan(Lower, Upper)) {
    Value End = IsUnsigned
                    ? Builder.createOrFold<arith::MaxUIOp>(At, Upper, Lower)
                    : Builder.createOrFold<arith::MaxSIOp>(At, Upper, Lower);
    Upper = Builder.createOrFold<arith::SubIOp>(At, End, Lower);
    Lower = Glue.constant(Builder.getIntegerAttr(CounterType, 0));
    IsUnsigned = true;
  }
  return scf::ForOp::create(
      Builder, At, Lower, Upper,
      Glue.constant(Builder.getIntegerAttr(CounterType, Counted.Step.abs())),
      Variables, [](OpBuilder &, Location, Value, ValueRange) {}, IsUnsigned);
}

/// Returns the value that replaces an upward counter in the body of For.
static Value counterOf(scf::ForOp For, const CountedLoop &Counted,
                       GlueOps &Glue) {
  if (For.getLowerBound() == Counted.Start)
    return For.getInductionVar();
  auto Builder = OpBuilder::atBlockBegin(For.getBody());
  auto Sum = arith::AddIOp::create(Builder, For.getLoc(), Counted.Start,
                                   For.getInductionVar());
  Glue.markErasable(Sum);
  return Sum;
}

static void replaceWithFor(scf::WhileOp Loop, const CountedLoop &Counted,
                           GlueOps &Glue) {
  Block &Before = *Loop.getBeforeBody();
  Block &After = *Loop.getAfterBody();
  scf::ConditionOp Condition = Loop.getConditionOp();
  // The counter has to be carried if it goes down, or if its final value is
  // needed after the loop, directly or to compute a value of the first region.
  bool CarriesCounter = !Counted.countsUp();
  bool RepeatsTest = false;
  for (auto [Passed, Result] :
       llvm::zip(Condition.getArgs(), Loop.getResults())) {
    if (Result.use_empty())
      continue;
    CarriesCounter |= Passed == Counted.Counter;
    if (Operation *Source = Passed.getDefiningOp();
        Source && Source->getBlock() == &Before) {
      CarriesCounter = RepeatsTest = true;
      Glue.markErasable(Source);
    }
  }
  auto Carried = llvm::to_vector(llvm::make_filter_range(
      Before.getArguments(), [&](BlockArgument Argument) {
        return CarriesCounter || Argument != Counted.Counter;
      }));
  auto ForCarried = [&](ValueRange Values) {
    return llvm::map_to_vector(Carried, [&](BlockArgument Argument) {
      return Values[Argument.getArgNumber()];
    });
  };

  scf::ForOp For = createFor(Loop, Counted, ForCarried(Loop.getInits()), Glue);
  copyAttributes(Loop, For);
  // An scf.while runs its first region once more, for the test that fails. If a
  // result comes from that run, a copy of the region follows the scf.for.
  mlir::IRMapping FinalValues;
  FinalValues.map(Carried, For.getResults());
  OpBuilder Builder(Loop);
  if (RepeatsTest)
    for (Operation &Inst : Before.without_terminator())
      Glue.markErasable(Builder.clone(Inst, FinalValues));
  for (auto [Passed, Result] :
       llvm::zip(Condition.getArgs(), Loop.getResults()))
    Result.replaceAllUsesWith(FinalValues.lookupOrDefault(Passed));
  Loop.getYieldOp()->setOperands(ForCarried(Loop.getYieldOp().getOperands()));
  if (Counted.countsUp())
    Value(Counted.Counter).replaceAllUsesWith(counterOf(For, Counted, Glue));
  for (auto [Old, New] : llvm::zip_equal(Carried, For.getRegionIterArgs()))
    Old.replaceAllUsesWith(New);
  for (auto [Old, New] :
       llvm::zip_equal(After.getArguments(), Condition.getArgs()))
    Old.replaceAllUsesWith(New);

  // The step and the test are probably dead, unless the body uses them too.
  Glue.markErasable(Counted.StepOp);
  for (Value Operand : Counted.StepOp->getOperands())
    if (auto Step = Operand.getDefiningOp<arith::ConstantOp>();
        Step && Glue.Body.findAncestorOpInRegion(*Step))
      Glue.markErasable(Step);
  Glue.markErasable(Condition.getCondition().getDefiningOp());
  Condition.erase();
  for (Block *Part : {&Before, &After})
    For.getBody()->getOperations().splice(For.getBody()->end(),
                                          Part->getOperations());
  Loop.erase();
}

/// Returns whether the op may be moved and repeated. It is not enough that it
/// has no memory effect, since MLIR says that of gpu.subgroup_broadcast too. So
/// it also has to be of a dialect whose ops never involve other lanes.
static bool isLaneLocal(Operation &Inst) {
  static constexpr StringRef LaneLocalDialects[] = {
      "affine", "arith",  "complex", "index", "math",
      "memref", "tensor", "ub",      "vector"};
  return Inst.getNumRegions() == 0 && isMemoryEffectFree(&Inst) &&
         llvm::is_contained(LaneLocalDialects,
                            Inst.getName().getDialectNamespace());
}

void raiseCountedLoop(scf::WhileOp Loop, GlueOps &Glue) {
  if (!llvm::all_of(Loop.getBeforeBody()->without_terminator(), isLaneLocal))
    return;
  hoistInvariants(Loop);
  if (std::optional<CountedLoop> Counted = matchCountedLoop(Loop);
      Counted && !allocatesOnStack(Loop))
    replaceWithFor(Loop, *Counted, Glue);
}

} // namespace structurize
