// Raises a loop that runs its body first and tests afterwards, as LLVM leaves
// it. The guard before such a loop stays, and is not needed: the scf.for runs
// exactly as often as the loop does from any start, which is at least once.
//
// The test compares the numbers x, x + s, x + 2s and so on with a bound n,
// where x is the counter's start, give or take a constant. The body runs once
// more than the number of steps that it takes x to fail the test:
//
//      while x != n      (n - x) / s              if s divides the distance
//      while x < n       ceil((max(n, x) - x) / s)    if no step jumps the end
//
// It is alike for a counter that goes down. The conditions on the right hold
// for a step of one. For others they follow from the known bits of n, or from a
// flag such as nuw, since a loop that breaks it would branch on poison. Such a
// loop may still be right if it never gets that far, as when a call in it ends
// the program. So where a wrap would change the count, the flag is trusted only
// if each iteration is sure to reach its test.
//
// The scf.for counts from zero to that number, and the counter is computed from
// its induction variable. In the usual case it can keep the loop's own bounds:
//
//      i = a
//      do { body(i); i += 1 nsw }     =>     for i = a to n { body(i) }
//      while (i != n)

#include "target/scf/CountedLoops.h"
#include "target/scf/Guards.h"

namespace structurize {

/// Moves the few ops that compute V out of the loop, if V is invariant. Returns
/// whether V is then defined outside.
static bool hoistIfInvariant(Value V, scf::WhileOp Loop, unsigned Depth = 4) {
  if (Loop.isDefinedOutsideOfLoop(V))
    return true;
  Operation *Inst = V.getDefiningOp();
  if (!Inst || Depth == 0 || !isLaneLocal(*Inst) || !isSpeculatable(Inst) ||
      !llvm::all_of(Inst->getOperands(), [&](Value Operand) {
        return hoistIfInvariant(Operand, Loop, Depth - 1);
      }))
    return false;
  Inst->moveBefore(Loop);
  return true;
}

/// Returns whether control is sure to get past Inst, given that it gets past the
/// ops inside.
static bool alwaysCompletes(Operation *Inst) {
  if (isa<scf::WhileOp, cf::AssertOp, LLVM::Trap, LLVM::DebugTrap,
          LLVM::UBSanTrap>(Inst) ||
      Inst->getNumSuccessors() != 0)
    return false;
  if (isa<mlir::CallOpInterface>(Inst) || !Inst->isRegistered())
    return Inst->hasAttr("will_return") && Inst->hasAttr("no_unwind");
  return isa<mlir::MemoryEffectOpInterface>(Inst) ||
         Inst->hasTrait<mlir::OpTrait::HasRecursiveMemoryEffects>() ||
         Inst->getName().getStringRef().starts_with("llvm.intr.");
}

static bool alwaysReachesTest(scf::WhileOp Loop) {
  return !Loop.getBefore()
              .walk([](Operation *Inst) {
                return mlir::WalkResult(mlir::success(alwaysCompletes(Inst)));
              })
              .wasInterrupted();
}

namespace {

class RotatedLoopRaiser {
public:
  RotatedLoopRaiser(scf::WhileOp Loop, GlueOps &Glue)
      : Loop(Loop), Glue(Glue), Builder(Loop) {}

  bool run(const IntegerComparison &Stays) {
    if (!match(Stays) || !hoistIfInvariant(Test.Right, Loop))
      return false;
    ReachesTest = alwaysReachesTest(Loop);
    if (!createWithSameBounds(/*IsUnsigned=*/false) &&
        !createWithSameBounds(/*IsUnsigned=*/true) && !createFromTripCount())
      return false;
    replaceLoop();
    return true;
  }

private:
  /// Finds the counter behind the left side of the test.
  bool match(const IntegerComparison &Stays) {
    Test = Stays;
    Value Tested = Test.Left;
    if (Value Wide = matchTruncation(Tested))
      Tested = Wide;
    Offset = matchConstantOffset(Tested);
    Counter = dyn_cast<BlockArgument>(Offset ? Offset->Base : Tested);
    std::optional<ConstantOffset> Found = stepOf(Counter, Loop);
    if (!Found || Test.Kind == Predicate::eq)
      return false;
    Step = *Found;
    Start = Loop.getInits()[Counter.getArgNumber()];
    Stride = Step.Amount.abs().trunc(widthOf(Test.Left.getType()));
    IsTruncated = Tested != Test.Left;
    TestsNext = Offset && Offset->Amount == Step.Amount && !IsTruncated;
    if (auto Pointer = dyn_cast<LLVM::LLVMPointerType>(Counter.getType());
        Pointer && (Pointer.getAddressSpace() != 0 ||
                    (!isInequality() && !Test.isUnsigned())))
      return false;
    return Step.Amount.abs().isSignedIntN(Stride.getBitWidth()) &&
           (isInequality() || Test.isLess() == goesUp());
  }

  bool isInequality() const { return Test.Kind == Predicate::ne; }
  bool goesUp() const { return !Step.Amount.isNegative(); }
  bool isPointer() const { return !Counter.getType().isIntOrIndex(); }

  /// Whether the loop would branch on poison if the tested value wrapped.
  bool cannotWrap(bool IsUnsigned) const {
    return !IsTruncated && (Offset ? Offset->cannotWrap(IsUnsigned) : true) &&
           (TestsNext || Step.cannotWrap(IsUnsigned));
  }
  bool cannotWrap() const {
    return isInequality() ? cannotWrap(true) || cannotWrap(false)
                          : cannotWrap(Test.isUnsigned());
  }

  /// What is known of the first value that is tested.
  llvm::KnownBits knownBitsOfFirst() const {
    llvm::KnownBits First = knownBitsOf(Start);
    if (Offset)
      First = llvm::KnownBits::add(
          First, llvm::KnownBits::makeConstant(Offset->Amount));
    return First.trunc(Stride.getBitWidth());
  }
  llvm::KnownBits knownBitsOfDistance() const {
    llvm::KnownBits First = knownBitsOfFirst(), Bound = knownBitsOf(Test.Right);
    return goesUp() ? llvm::KnownBits::sub(Bound, First)
                    : llvm::KnownBits::sub(First, Bound);
  }

  bool failsBeforeWrapping() const {
    // A value that wraps has passed a strict bound, so the count is the same.
    if (cannotWrap() &&
        (ReachesTest || (!isInequality() && !Test.holdsIfEqual())))
      return true;
    if (!isInequality())
      return leavesRoomForStep(Test, Stride);
    llvm::KnownBits Distance = knownBitsOfDistance();
    if (Distance.isConstant() && Distance.getConstant().isSignedIntN(32) &&
        Distance.isNonNegative())
      return Distance.getConstant().urem(Stride).isZero();
    return Stride.isPowerOf2() &&
           Distance.countMinTrailingZeros() >= Stride.logBase2();
  }

  /// Whether the loop is sure not to run once for every number of the tested
  /// type, which is the one trip count that this type cannot hold.
  bool tripCountFits() const {
    if (!Stride.isOne() ||
        ((TestsNext || isPointer()) && cannotWrap() && ReachesTest))
      return true;
    bool IsIndex = Counter.getType().isIndex();
    if (isInequality())
      return !knownBitsOfDistance()
                  .Zero.getLoBits(IsIndex ? 32 : Stride.getBitWidth())
                  .isZero() ||
             (TestsNext &&
              isGuaranteedAt(Loop, {Predicate::ne, Start, Test.Right}));
    // It would have to go from one end of the numbers to the other.
    return leavesRoomForStep(Test, Stride + 1) ||
           (!Test.isUnsigned() && matchSignExtension(Test.Right)) ||
           (!Test.holdsIfEqual() && !IsIndex && !mayStartAtEnd());
  }

  /// Whether the first tested value may be the number that is furthest from the
  /// bound.
  bool mayStartAtEnd() const {
    unsigned Width = Stride.getBitWidth();
    APInt End = Test.isUnsigned() ? APInt::getZero(Width)
                                  : APInt::getSignedMinValue(Width);
    return llvm::KnownBits::eq(
               knownBitsOfFirst(),
               llvm::KnownBits::makeConstant(goesUp() ? End : ~End)) != false;
  }

  template <typename OpType, typename... ArgTypes>
  Value build(ArgTypes... Args) {
    Value Built = Builder.createOrFold<OpType>(Loop.getLoc(), Args...);
    Glue.markErasableIfPure(Built);
    return Built;
  }
  Value constant(Type T, const APInt &Number) {
    return Glue.constant(
        Builder.getIntegerAttr(T, Number.sextOrTrunc(widthOf(T))));
  }
  Value add(Value V, const APInt &Amount) {
    return build<arith::AddIOp>(V, constant(V.getType(), Amount));
  }
  Value add(Value V, int64_t Amount) {
    return add(V, APInt(64, Amount, /*isSigned=*/true));
  }
  Value maximum(Value A, Value B, bool IsUnsigned) {
    return IsUnsigned ? build<arith::MaxUIOp>(A, B)
                      : build<arith::MaxSIOp>(A, B);
  }
  Value asInteger(Value V) {
    return isPointer() ? build<LLVM::PtrToIntOp>(Builder.getI64Type(), V) : V;
  }

  bool createWithSameBounds(bool IsUnsigned) {
    if (!TestsNext || !goesUp() || isPointer() || Test.holdsIfEqual() ||
        (!isInequality() && Test.isUnsigned() != IsUnsigned) ||
        (!IsUnsigned && !hasSafeSpan(Start, Test.Right)))
      return false;
    bool StartsBelow =
        isGuaranteedAt(Loop, {IsUnsigned ? Predicate::ult : Predicate::slt,
                              Start, Test.Right});
    bool CannotWrap = cannotWrap(IsUnsigned);
    bool StopsAtBound = Stride.isOne() || (CannotWrap && !isInequality());
    bool RunsAsOften =
        (CannotWrap && ReachesTest) || (StartsBelow && StopsAtBound);
    if (!RunsAsOften)
      return false;
    Lower = Start;
    Upper = isInequality() || StartsBelow
                ? Test.Right
                : maximum(Test.Right, add(Start, 1), IsUnsigned);
    ForStep = constant(Start.getType(), Stride);
    IsUnsignedFor = IsUnsigned;
    return true;
  }

  /// Returns how many steps it takes until the test fails.
  Value createStepCount() {
    Value First = asInteger(Start), Bound = asInteger(Test.Right);
    if (Offset)
      First = add(First, Offset->Amount);
    if (IsTruncated)
      First = build<arith::TruncIOp>(Bound.getType(), First);
    if (Test.holdsIfEqual())
      Bound = add(Bound, goesUp() ? 1 : -1);
    Value Low = goesUp() ? First : Bound, High = goesUp() ? Bound : First;
    if (!isInequality())
      High = maximum(High, Low, Test.isUnsigned());
    Value Distance = build<arith::SubIOp>(High, Low);
    Value Divisor = constant(Distance.getType(), Stride);
    Value Whole = build<arith::DivUIOp>(Distance, Divisor);
    if (isInequality() || Stride.isOne())
      return Whole;
    // This rounds up. SPIR-V and LLVM have no such division, and MLIR's
    // conversions to them differ in whether they expand arith's.
    return build<arith::AddIOp>(
        Whole,
        build<arith::MinUIOp>(build<arith::RemUIOp>(Distance, Divisor),
                              constant(Distance.getType(), APInt(64, 1))));
  }

  bool createFromTripCount() {
    if (!failsBeforeWrapping())
      return false;
    // Code for a GPU may have no wider integers than those it uses already.
    Type Wider;
    if (IsTruncated)
      Wider = Counter.getType();
    else if (!tripCountFits() && Stride.getBitWidth() < 64 &&
             Loop->getParentOfType<LLVM::LLVMFuncOp>())
      Wider = Builder.getI64Type();
    if (!Wider && !tripCountFits())
      return false;
    Value Steps = createStepCount();
    Upper = add(Wider ? build<arith::ExtUIOp>(Wider, Steps) : Steps, 1);
    Lower = constant(Upper.getType(), APInt(64, 0));
    ForStep = constant(Upper.getType(), APInt(64, 1));
    IsUnsignedFor = true;
    CountsFromZero = true;
    return true;
  }

  /// Returns the counter's value in the body of For.
  Value createCounter(scf::ForOp For) {
    Value Number = For.getInductionVar();
    if (!CountsFromZero)
      return Number;
    Builder.setInsertionPointToStart(For.getBody());
    if (Number.getType() != Start.getType())
      Number = build<arith::TruncIOp>(Start.getType(), Number);
    Value Moved = build<arith::MulIOp>(
        Number, constant(Start.getType(), Step.Amount.abs()));
    return goesUp() ? build<arith::AddIOp>(Moved, Start)
                    : build<arith::SubIOp>(Start, Moved);
  }

  void replaceLoop() {
    scf::YieldOp Yield = Loop.getYieldOp();
    Glue.markErasableIfPure(Loop.getConditionOp().getCondition());
    SmallVector<BlockArgument> Carried;
    SmallVector<Value> Initial, Next;
    llvm::SmallDenseMap<Value, unsigned> ResultOf;
    auto Carry = [&](Value First, Value Later) {
      ResultOf.try_emplace(Later, Next.size());
      Initial.push_back(First);
      Next.push_back(Later);
    };
    for (auto [Argument, First, Later] : llvm::zip_equal(
             Loop.getBeforeArguments(), Loop.getInits(), Yield.getOperands())) {
      if (Argument == Counter && !isPointer()) {
        Glue.markErasableIfPure(sourceOf(Later, Loop));
        continue;
      }
      Carried.push_back(Argument);
      Carry(First, sourceOf(Later, Loop));
    }
    // Any other value of the last iteration can leave only by being carried.
    auto Results =
        llvm::zip_equal(Loop.getResults(), Loop.getConditionOp().getArgs());
    for (auto [Result, Passed] : Results)
      if (!Result.use_empty() && !ResultOf.contains(Passed))
        Carry(Passed.getType() == Start.getType()
                  ? Start
                  : Glue.unused(Passed.getType()),
              Passed);

    auto For = scf::ForOp::create(
        Builder, Loop.getLoc(), Lower, Upper, ForStep, Initial,
        [](OpBuilder &, Location, Value, ValueRange) {}, IsUnsignedFor);
    for (auto [Result, Passed] : Results)
      if (!Result.use_empty())
        Result.replaceAllUsesWith(For.getResult(ResultOf.at(Passed)));
    Yield->setOperands(Next);
    for (auto [Old, New] : llvm::zip(Carried, For.getRegionIterArgs()))
      Old.replaceAllUsesWith(New);
    if (!isPointer())
      Counter.replaceAllUsesWith(createCounter(For));
    moveLoopBody(Loop, For, Glue);
  }

  scf::WhileOp Loop;
  GlueOps &Glue;
  OpBuilder Builder;

  /// The loop goes on while this holds. Its right side is the bound.
  IntegerComparison Test{};
  BlockArgument Counter;
  Value Start;
  ConstantOffset Step{};
  /// The size of the step, in the width of the test.
  APInt Stride;
  /// What is added to the counter for the test, before it may be truncated.
  std::optional<ConstantOffset> Offset;
  bool IsTruncated = false;
  /// Whether the test is of the value that the counter takes next.
  bool TestsNext = false;
  bool ReachesTest = false;

  // The operands of the scf.for.
  Value Lower;
  Value Upper;
  Value ForStep;
  bool IsUnsignedFor = false;
  bool CountsFromZero = false;
};

} // namespace

bool raiseRotatedLoop(scf::WhileOp Loop, GlueOps &Glue) {
  // The second region will also run in the last iteration, to no effect.
  auto IsHarmless = [](Operation &Inst) {
    return isLaneLocal(Inst) && isSpeculatable(&Inst) &&
           llvm::none_of(Inst.getResultTypes(),
                         llvm::IsaPred<mlir::TensorType>);
  };
  std::optional<IntegerComparison> Stays =
      matchComparison(Loop.getConditionOp().getCondition());
  return Stays &&
         llvm::all_of(Loop.getAfterBody()->without_terminator(), IsHarmless) &&
         (RotatedLoopRaiser(Loop, Glue).run(*Stays) ||
          RotatedLoopRaiser(Loop, Glue).run(Stays->mirrored()));
}

} // namespace structurize
