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
// It is alike for a counter that goes down. If n is a second counter that comes
// towards the first, s is the sum of their steps.
//
// The conditions on the right hold for a step of one. For others they follow
// from the known bits of n, or from a flag such as nuw, since a loop that
// breaks it would branch on poison. Such a loop may still be right if it never
// gets that far, as when a call in it ends the program. So where a wrap would
// change the count, the flag is trusted only if each iteration is sure to reach
// its test.
//
// The scf.for counts from zero to that number, and the counter is computed from
// its induction variable. In the usual case it can keep the loop's own bounds:
//
//      i = a
//      do { body(i); i += 1 nsw }     =>     for i = a to n { body(i) }
//      while (i != n)

#include "target/scf/Guards.h"
#include "target/scf/RotatedFor.h"

namespace structurize {

/// Returns the type in which to count the iterations of a loop that may have
/// one for each number of the given width. Returns null where wider integers
/// may not exist, which is anywhere but in LLVM's code for a processor.
static Type widerTypeFor(scf::WhileOp Loop, unsigned Width) {
  if (!Loop->getParentOfType<LLVM::LLVMFuncOp>())
    return {};
  for (Operation *Around = Loop; Around; Around = Around->getParentOp())
    if (auto Triple = Around->getAttrOfType<mlir::StringAttr>(
            LLVM::LLVMDialect::getTargetTripleAttrName());
        Triple && (Triple.strref().starts_with("spir") ||
                   Triple.strref().starts_with("dxil")))
      return {};
  return mlir::IntegerType::get(Loop.getContext(), Width < 64 ? 64 : 2 * Width);
}

namespace {

/// One side of the test: a counter, give or take a constant.
struct TestedCounter {
  BlockArgument Counter;
  Value Start;
  ConstantOffset Step;
  std::optional<ConstantOffset> Offset;

  static std::optional<TestedCounter> match(Value Tested, scf::WhileOp Loop) {
    std::optional<ConstantOffset> Offset = matchConstantOffset(Tested);
    auto Counter = dyn_cast<BlockArgument>(Offset ? Offset->Base : Tested);
    std::optional<ConstantOffset> Step = stepOf(Counter, Loop);
    if (!Step)
      return std::nullopt;
    return {{Counter, Loop.getInits()[Counter.getArgNumber()], *Step, Offset}};
  }

  /// Whether it is the value that the counter takes next.
  bool isNext() const { return Offset && Offset->Amount == Step.Amount; }
  /// Whether it is poison once it has wrapped.
  bool cannotWrap(bool IsUnsigned) const {
    return (!Offset || Offset->cannotWrap(IsUnsigned)) &&
           (isNext() || Step.cannotWrap(IsUnsigned));
  }
};

class RotatedLoopRaiser {
public:
  RotatedLoopRaiser(scf::WhileOp Loop, const IntegerComparison &Stays,
                    GlueOps &Glue)
      : Loop(Loop), For(Loop, Glue), Test(Stays) {}

  bool run() {
    if (!matchCounter() ||
        (!hoistIfInvariant(Test.Right, Loop) && !matchOncomingCounter()))
      return false;
    ReachesTest = alwaysReachesTest(Loop);
    return raiseWithSameBounds(/*IsUnsigned=*/false) ||
           raiseWithSameBounds(/*IsUnsigned=*/true) || raiseWithTripCount();
  }

private:
  bool matchCounter() {
    Value Wide = matchTruncation(Test.Left);
    IsTruncated = Wide != nullptr;
    std::optional<TestedCounter> Found =
        TestedCounter::match(Wide ? Wide : Test.Left, Loop);
    if (!Found || Test.Kind == Predicate::eq)
      return false;
    Left = *Found;
    Stride = Left.Step.Amount.abs().trunc(widthOf(Test.Left.getType()));
    if (auto Pointer = dyn_cast<LLVM::LLVMPointerType>(Left.Start.getType());
        Pointer && (Pointer.getAddressSpace() != 0 ||
                    (!isInequality() && !Test.isUnsigned())))
      return false;
    return Left.Step.Amount.abs().isSignedIntN(Stride.getBitWidth()) &&
           (isInequality() || Test.isLess() == goesUp());
  }

  /// Takes a bound that comes towards the counter. The distance between the two
  /// then shrinks by the sum of their steps.
  bool matchOncomingCounter() {
    Oncoming = TestedCounter::match(Test.Right, Loop);
    if (!Oncoming || isInequality() || !cannotWrap() ||
        !Oncoming->cannotWrap(Test.isUnsigned()) ||
        Oncoming->Step.Amount.isNegative() != goesUp())
      return false;
    // An inclusive bound is moved by one, for which only a value that has moved
    // already is sure to leave room.
    if (Test.holdsIfEqual() && !Oncoming->isNext())
      return false;
    Stride += Oncoming->Step.Amount.abs();
    return !Stride.isNegative();
  }

  bool testsNext() const { return Left.isNext() && !IsTruncated; }
  bool isInequality() const { return Test.Kind == Predicate::ne; }
  bool goesUp() const { return !Left.Step.Amount.isNegative(); }
  bool isPointer() const { return !Left.Counter.getType().isIntOrIndex(); }

  /// Whether the loop would branch on poison if the tested value wrapped.
  bool cannotWrap(bool IsUnsigned) const {
    return !IsTruncated && Left.cannotWrap(IsUnsigned);
  }
  bool cannotWrap() const {
    return isInequality() ? cannotWrap(true) || cannotWrap(false)
                          : cannotWrap(Test.isUnsigned());
  }

  /// What is known of the first value that is tested.
  llvm::KnownBits knownBitsOfFirst() const {
    llvm::KnownBits First = knownBitsOf(Left.Start);
    if (Left.Offset)
      First = llvm::KnownBits::add(
          First, llvm::KnownBits::makeConstant(Left.Offset->Amount));
    return First.trunc(Stride.getBitWidth());
  }
  llvm::KnownBits knownBitsOfDistance() const {
    llvm::KnownBits First = knownBitsOfFirst(), Bound = knownBitsOf(Test.Right);
    return goesUp() ? llvm::KnownBits::sub(Bound, First)
                    : llvm::KnownBits::sub(First, Bound);
  }

  bool failsBeforeWrapping() const {
    // Under a strict test, a value that wraps would have passed the bound. So
    // the loop ends there, or branches on poison.
    if (cannotWrap() &&
        (ReachesTest || (!isInequality() && !Test.holdsIfEqual())))
      return true;
    if (!isInequality())
      return !Oncoming && leavesRoomForStep(Test, Stride);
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
        ((testsNext() || isPointer()) && cannotWrap() && ReachesTest))
      return true;
    bool IsIndex = Left.Counter.getType().isIndex();
    if (isInequality())
      return !knownBitsOfDistance()
                  .Zero.getLoBits(IsIndex ? 32 : Stride.getBitWidth())
                  .isZero() ||
             (testsNext() &&
              isGuaranteedAt(Loop, {Predicate::ne, Left.Start, Test.Right}));
    // It would have to go from one end of the numbers to the other.
    if (testsNext() && !Test.holdsIfEqual()) {
      IntegerComparison Enters{Test.Kind, Left.Start, Test.Right};
      if (isGuaranteedAt(Loop, goesUp() ? Enters : Enters.mirrored()))
        return true;
    }
    // With three bits or more, a sign-extended bound is at least two away from
    // the least and the greatest number.
    return leavesRoomForStep(Test, Stride + 1) ||
           (!Test.isUnsigned() && matchSignExtension(Test.Right) &&
            Stride.getBitWidth() > 2) ||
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

  Value asInteger(Value V) {
    if (!isPointer())
      return V;
    return For.create<LLVM::PtrToIntOp>(
        mlir::IntegerType::get(V.getContext(), 64), V);
  }
  Value firstValueOf(const TestedCounter &Side) {
    Value Start = asInteger(Side.Start);
    return Side.Offset ? For.add(Start, Side.Offset->Amount) : Start;
  }

  bool raiseWithSameBounds(bool IsUnsigned) {
    if (!testsNext() || !goesUp() || isPointer() || Oncoming ||
        Test.holdsIfEqual() ||
        (!isInequality() && Test.isUnsigned() != IsUnsigned) ||
        (!IsUnsigned && !hasSafeSpan(Left.Start, Test.Right)))
      return false;
    bool StartsBelow =
        isGuaranteedAt(Loop, {IsUnsigned ? Predicate::ult : Predicate::slt,
                              Left.Start, Test.Right});
    bool CannotWrap = cannotWrap(IsUnsigned);
    bool StopsAtBound = Stride.isOne() || (CannotWrap && !isInequality());
    bool RunsAsOften =
        (CannotWrap && ReachesTest) || (StartsBelow && StopsAtBound);
    if (!RunsAsOften)
      return false;
    Value Upper =
        isInequality() || StartsBelow
            ? Test.Right
            : For.maximum(Test.Right, For.add(Left.Start, 1), IsUnsigned);
    For.replaceLoop(
        {Left.Start, Upper, For.constant(Upper.getType(), Stride), IsUnsigned},
        Left.Counter, [](Value Induction) { return Induction; });
    return true;
  }

  /// Returns how many steps it takes until the test fails.
  Value createStepCount() {
    Value First = firstValueOf(Left);
    Value Bound = Oncoming ? firstValueOf(*Oncoming) : asInteger(Test.Right);
    if (IsTruncated)
      First = For.create<arith::TruncIOp>(Bound.getType(), First);
    if (Test.holdsIfEqual())
      Bound = For.add(Bound, goesUp() ? 1 : -1);
    Value Low = goesUp() ? First : Bound, High = goesUp() ? Bound : First;
    if (!isInequality())
      High = For.maximum(High, Low, Test.isUnsigned());
    Value Distance = For.create<arith::SubIOp>(High, Low);
    Value Divisor = For.constant(Distance.getType(), Stride);
    Value Whole = For.create<arith::DivUIOp>(Distance, Divisor);
    if (isInequality() || Stride.isOne())
      return Whole;
    // This rounds up. SPIR-V and LLVM have no such division, and MLIR's
    // conversions to them differ in whether they expand arith's.
    return For.create<arith::AddIOp>(
        Whole, For.create<arith::MinUIOp>(
                   For.create<arith::RemUIOp>(Distance, Divisor),
                   For.constant(Distance.getType(), 1)));
  }

  bool raiseWithTripCount() {
    if (!failsBeforeWrapping())
      return false;
    Type Wider;
    if (IsTruncated) {
      Wider = Left.Start.getType();
    } else if (!tripCountFits()) {
      Wider = widerTypeFor(Loop, Stride.getBitWidth());
      if (!Wider || Left.Start.getType().isIndex())
        return false;
    }
    Value Steps = createStepCount();
    Value Count =
        For.add(Wider ? For.create<arith::ExtUIOp>(Wider, Steps) : Steps, 1);
    Type T = Count.getType();
    For.replaceLoop(
        {For.constant(T, 0), Count, For.constant(T, 1), /*IsUnsigned=*/true},
        isPointer() ? BlockArgument() : Left.Counter,
        [&](Value Induction) { return counterAfter(Induction); });
    return true;
  }

  Value counterAfter(Value Steps) {
    Type T = Left.Start.getType();
    if (Steps.getType() != T)
      Steps = For.create<arith::TruncIOp>(T, Steps);
    Value Moved = For.create<arith::MulIOp>(
        Steps, For.constant(T, Left.Step.Amount.abs()));
    return goesUp() ? For.create<arith::AddIOp>(Moved, Left.Start)
                    : For.create<arith::SubIOp>(Left.Start, Moved);
  }

  scf::WhileOp Loop;
  RotatedForBuilder For;
  /// The loop goes on while this holds. Its right side is the bound.
  IntegerComparison Test;
  /// Its left side, before that may be truncated.
  TestedCounter Left{};
  bool IsTruncated = false;
  /// Its right side, if that is not invariant.
  std::optional<TestedCounter> Oncoming;
  /// How much closer each iteration brings the two sides.
  APInt Stride;
  bool ReachesTest = false;
};

} // namespace

bool raiseRotatedLoop(scf::WhileOp Loop, GlueOps &Glue) {
  // The scf.for also runs the second region after the last test, so its ops
  // must be safe on any operands.
  auto IsHarmless = [](Operation &Inst) {
    return isSafeToSpeculate(Inst) &&
           llvm::none_of(Inst.getResultTypes(),
                         llvm::IsaPred<mlir::TensorType>);
  };
  std::optional<IntegerComparison> Stays =
      matchComparison(Loop.getConditionOp().getCondition());
  if (!Stays ||
      !llvm::all_of(Loop.getAfterBody()->without_terminator(), IsHarmless))
    return false;
  return llvm::any_of(std::array{*Stays, Stays->mirrored()},
                      [&](const IntegerComparison &Test) {
                        return RotatedLoopRaiser(Loop, Test, Glue).run() ||
                               raiseStridedLoop(Loop, Test, Glue);
                      });
}

} // namespace structurize
