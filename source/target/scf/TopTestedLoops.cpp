// Raises a loop that tests its counter before the body.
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

#include "target/scf/CountedLoops.h"
#include "target/scf/Guards.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

namespace structurize {
namespace {

struct CountedLoop {
  /// The loop runs while this holds. It has the counter on the left, and the
  /// bound on the right.
  IntegerComparison Test;
  BlockArgument Counter;
  Value Start;
  /// What each iteration adds to the counter.
  ConstantOffset Step;

  bool countsUp() const { return Test.isLess(); }
};

} // namespace

/// Returns whether the counter is sure to fail the test before it could wrap.
static bool neverWraps(const CountedLoop &Counted) {
  if (leavesRoomForStep(Counted.Test, Counted.Step.Amount))
    return true;
  // An scf.for would need the number after an inclusive bound as its own, and
  // the bound may be the last number of its type.
  return !Counted.Test.holdsIfEqual() && !constantValueOf(Counted.Test.Right) &&
         Counted.Step.cannotWrap(Counted.Test.isUnsigned());
}

/// The invariant ops must have been hoisted out of the loop's first region, so
/// that an invariant bound is defined outside the loop.
static std::optional<CountedLoop> matchCountedLoop(scf::WhileOp Loop) {
  std::optional<IntegerComparison> Test =
      matchComparison(Loop.getConditionOp().getCondition());
  if (!Test || Test->Kind == Predicate::eq ||
      !Test->Left.getType().isIntOrIndex())
    return std::nullopt;
  if (!Loop.isDefinedOutsideOfLoop(Test->Right))
    Test = Test->mirrored();
  auto Counter = dyn_cast<BlockArgument>(Test->Left);
  std::optional<ConstantOffset> Step = stepOf(Counter, Loop);
  if (!Step || !Loop.isDefinedOutsideOfLoop(Test->Right))
    return std::nullopt;
  CountedLoop Counted{*Test, Counter, Loop.getInits()[Counter.getArgNumber()],
                      *Step};
  if (Test->Kind == Predicate::ne) {
    // A counter that goes up from zero in steps of one, or down to zero, cannot
    // miss the bound. So != is the same as an unsigned comparison there.
    if (Step->Amount.isOne() &&
        mlir::matchPattern(Counted.Start, mlir::m_Zero()))
      Counted.Test.Kind = Predicate::ult;
    else if (Step->Amount.isAllOnes() &&
             mlir::matchPattern(Test->Right, mlir::m_Zero()))
      Counted.Test.Kind = Predicate::ugt;
    else
      return std::nullopt;
  }
  // A counter may go down only by one. With a larger step, the induction
  // variable that createFor adds beside it could wrap.
  bool ApproachesBound = Counted.countsUp() ? Step->Amount.isStrictlyPositive()
                                            : Step->Amount.isAllOnes();
  if (!ApproachesBound || !neverWraps(Counted))
    return std::nullopt;
  return Counted;
}

/// Moves the invariant ops of the first region before the loop. That region
/// runs at least once, so no op runs that would not have run. A tensor stays,
/// since the loop may update it in place.
static void hoistInvariants(scf::WhileOp Loop) {
  for (Operation &Inst :
       llvm::make_early_inc_range(Loop.getBeforeBody()->without_terminator()))
    if (llvm::all_of(Inst.getOperands(),
                     [&](Value V) { return Loop.isDefinedOutsideOfLoop(V); }) &&
        llvm::none_of(Inst.getResultTypes(), llvm::IsaPred<mlir::TensorType>))
      Inst.moveBefore(Loop);
}

/// Creates an scf.for with an empty body that runs as often as Loop. Variables
/// are the initial values of what it carries.
static scf::ForOp createFor(scf::WhileOp Loop, const CountedLoop &Counted,
                            ValueRange Variables, GlueOps &Glue) {
  OpBuilder Builder(Loop);
  Location At = Loop.getLoc();
  Type CounterType = Counted.Start.getType();
  Value Bound = Counted.Test.Right;
  if (Counted.Test.holdsIfEqual()) {
    Glue.markErasableIfPure(Bound);
    Value One = Glue.constant(Builder.getIntegerAttr(CounterType, 1));
    Bound = Counted.countsUp()
                ? Builder.createOrFold<arith::AddIOp>(At, Bound, One)
                : Builder.createOrFold<arith::SubIOp>(At, Bound, One);
  }
  Value Lower = Counted.countsUp() ? Counted.Start : Bound;
  Value Upper = Counted.countsUp() ? Bound : Counted.Start;
  bool IsUnsigned = Counted.Test.isUnsigned();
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
      Glue.constant(
          Builder.getIntegerAttr(CounterType, Counted.Step.Amount.abs())),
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

/// Returns whether the module or the pipeline has anything to do with a GPU.
/// The ops around a loop do not tell: outlining copies the plain functions that
/// a kernel calls, and a function needs no attribute to be converted.
static bool mayBecomeSpirv(MLIRContext *Context) {
  return Context->getLoadedDialect("gpu") || Context->getLoadedDialect("spirv");
}

/// MLIR 22 converts an scf.for to SPIR-V in such a way that its results are
/// undefined if it runs no iteration. This skips the loop in that case.
static void guardAgainstEmptyRange(scf::ForOp For, GlueOps &Glue) {
  IntegerComparison Runs{For.getUnsignedCmp() ? Predicate::ult : Predicate::slt,
                         For.getLowerBound(), For.getUpperBound()};
  if (For->use_empty() || !mayBecomeSpirv(For.getContext()) ||
      isGuaranteedAt(For, Runs))
    return;
  OpBuilder Builder(For);
  auto If = scf::IfOp::create(
      Builder, For.getLoc(), For.getResultTypes(),
      arith::CmpIOp::create(Builder, Glue.At, Runs.Kind, Runs.Left, Runs.Right),
      /*withElseRegion=*/true);
  For->replaceAllUsesWith(If);
  For->moveBefore(If.thenBlock(), If.thenBlock()->end());
  Builder.setInsertionPointToEnd(If.thenBlock());
  scf::YieldOp::create(Builder, Glue.At, For.getResults());
  Builder.setInsertionPointToEnd(If.elseBlock());
  scf::YieldOp::create(Builder, Glue.At, For.getInitArgs());
}

static void replaceWithFor(scf::WhileOp Loop, const CountedLoop &Counted,
                           GlueOps &Glue) {
  Block &Before = *Loop.getBeforeBody();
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
  // The step and the test are probably dead, unless the body uses them too.
  Glue.markErasableIfPure(Condition.getCondition());
  Glue.markErasableIfPure(sourceOf(
      Loop.getYieldOp().getOperand(Counted.Counter.getArgNumber()), Loop));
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
  moveLoopBody(Loop, For, Glue);
  guardAgainstEmptyRange(For, Glue);
}

bool raiseTopTestedLoop(scf::WhileOp Loop, GlueOps &Glue) {
  if (!llvm::all_of(Loop.getBeforeBody()->without_terminator(), isLaneLocal))
    return false;
  hoistInvariants(Loop);
  std::optional<CountedLoop> Counted = matchCountedLoop(Loop);
  if (Counted)
    replaceWithFor(Loop, *Counted, Glue);
  return Counted.has_value();
}

} // namespace structurize
