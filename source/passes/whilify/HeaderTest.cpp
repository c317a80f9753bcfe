// Guesses tests for a loop's header, and keeps the first that can be proved.
// The proof is by induction over the iterations:
//
//   1. the facts on entry     =>  test(first values)
//   2. test(current values)   =>  (the latch goes on  <=>  test(next values))
//
// Together they say that the header's test fails for the first time exactly
// when the latch would have left. So the guesses need not be right; a bad one
// costs only time. LLVM leaves the source's test in the guard, so they start
// there:
//
//   if (0 < n) { i = 0; do work(i); while (++i != n); }
//
// The phi i starts as 0, so putting it into the guard gives the guess `i < n`.
// For step 1, `0 < n` is the guard itself. For step 2, if i < n, then
// `i + 1 != n` holds exactly when `i + 1 < n` does.
//
// If no guard gives a test, the latch's own condition is shifted back by one
// iteration, and after that the phis are compared with constants.

#include "passes/whilify/HeaderTest.h"

#include "engine/Budget.h"

#include "llvm/ADT/SmallVectorExtras.h"

namespace structurize {
namespace {

/// Each conjunct of the latch's condition gets this many guesses from the
/// guards, and as many again from elsewhere. Any further guess counts as wrong.
constexpr size_t MaxHeaderTestGuesses = 64;

/// A condition on a boolean value: that it equals Truth.
struct Conjunct {
  Value Condition;
  bool Truth;
};

/// Splits a condition into parts that all have to hold, looking through `not`,
/// `and`, `or` and selects. Only the first few values are taken apart.
SmallVector<Conjunct> splitIntoConjuncts(Conjunct Whole) {
  constexpr size_t MaxSplitValues = 8;
  Budget Splits(MaxSplitValues);
  SmallVector<Conjunct> Parts;
  for (SmallVector<Conjunct> Worklist{Whole}; !Worklist.empty();) {
    auto [Condition, Truth] = Worklist.pop_back_val();
    Operation *Inst = Condition.getDefiningOp();
    Op Opcode = Splits.spend() && Inst && isScalarArithmetic(Inst)
                    ? opcodeOf(Inst)
                    : Op::OpNop;
    // If one arm of a select is the wrong constant, the select has to choose
    // the other arm, and that has to have the right value.
    auto ArmContradicts = [&](unsigned Side) {
      return Opcode == Op::OpSelect &&
             constantOf(Inst->getOperand(Side)) == APInt(1, Truth ? 0 : 1);
    };
    if (Opcode == Op::OpLogicalNot)
      Worklist.push_back({Inst->getOperand(0), !Truth});
    else if (Opcode == (Truth ? Op::OpLogicalAnd : Op::OpLogicalOr))
      Worklist.append(
          {{Inst->getOperand(1), Truth}, {Inst->getOperand(0), Truth}});
    else if (ArmContradicts(1) || ArmContradicts(2))
      Worklist.append({{Inst->getOperand(ArmContradicts(1) ? 2 : 1), Truth},
                       {Inst->getOperand(0), !ArmContradicts(1)}});
    else
      Parts.push_back({Condition, Truth});
  }
  return Parts;
}

HeaderExpr existingExpr(Value V) {
  return {HeaderExprKind::Existing, V.getType(), V};
}

HeaderExpr constantExpr(Type T, const APInt &Bits) {
  return {.Kind = HeaderExprKind::Constant, .ResultType = T, .Bits = Bits};
}

HeaderExpr computedExpr(Op Opcode, Type T, std::vector<HeaderExpr> Operands) {
  return {.Kind = HeaderExprKind::Computed,
          .ResultType = T,
          .Opcode = Opcode,
          .Operands = std::move(Operands)};
}

class HeaderTestFinder {
public:
  HeaderTestFinder(LoopAnalyses &Analyses, const LoopView &Loop,
                   const LoopExitTest &LastTest)
      : Analyses(Analyses), Flow(Analyses.Flow), Terms(Analyses.Terms),
        Loop(Loop), LastTest(LastTest),
        BoolType(LastTest.Branch->getOperand(0).getType()),
        OnEntry(Analyses.Facts.caseSplitsAt(Loop.Entry->From)),
        AtLatch(Analyses.Facts.at(LastTest.At)) {}

  std::optional<HeaderExpr> run() {
    findPhis();
    findGuards();
    std::optional<HeaderExpr> Conjunction;
    bool IsAnyProved = false;
    for (Conjunct Part : splitIntoConjuncts({LastTest.Branch->getOperand(0),
                                             LastTest.ExitJump != FirstJump})) {
      LatchStays = Part.Truth ? Terms[Part.Condition]
                              : Terms.negate(Terms[Part.Condition]);
      Guesses = Budget(MaxHeaderTestGuesses);
      bool IsProved = guess(Part);
      if (IsProved)
        Analyses.Facts.addInvariant(Loop.Header,
                                    termAt(Proved, Iteration::Current));
      else if (!Analyses.Rules.traits(Part.Condition).isExact())
        return std::nullopt;
      IsAnyProved |= IsProved;
      HeaderExpr PartTest = IsProved ? Proved : carryInPhi(Part);
      Conjunction = Conjunction ? computedExpr(Op::OpLogicalAnd, BoolType,
                                               {*Conjunction, PartTest})
                                : PartTest;
    }
    return IsAnyProved ? Conjunction : std::nullopt;
  }

private:
  /// The iteration at whose start an expression is evaluated.
  enum class Iteration : uint8_t { First, Current, Next };

  Value startValue(BlockArgument Phi) const {
    return Loop.Entry->operand(Phi).get();
  }
  Value backEdgeValue(BlockArgument Phi) const {
    return Loop.Back->operand(Phi).get();
  }

  /// A test such as `i < n && !found` has a part that only the body can
  /// compute. A new phi carries that part to the header, and starts with the
  /// value that lets the loop run.
  HeaderExpr carryInPhi(Conjunct Part) const {
    HeaderExpr Phi{HeaderExprKind::NewPhi, BoolType, Value(), Part.Condition,
                   APInt(1, Part.Truth ? 1 : 0)};
    return Part.Truth ? Phi : computedExpr(Op::OpLogicalNot, BoolType, {Phi});
  }

  void findPhis() {
    for (BlockArgument Phi : Flow.arguments(Loop.Header)) {
      if (!Analyses.mayStandFor(Phi, startValue(Phi)) ||
          !Analyses.mayStandFor(Phi, backEdgeValue(Phi)))
        continue;
      Term Next = Terms[backEdgeValue(Phi)];
      PhiByNextTerm.try_emplace(Next, Phi);
      if (Next->Width <= 1)
        continue;
      IntegerPhis.push_back(Phi);
      PhiByNextBase.try_emplace(Terms.baseOf(Next), Phi);
    }
    for (const Counter &Induction : findCounters(Flow, Loop)) {
      Steps[Induction.Phi] = Induction.Step;
      auto IsStepOrTest = [&](Operation *User) {
        return User == Induction.Next.getDefiningOp() ||
               User == Loop.Back->Terminator ||
               User == LastTest.Branch->getOperand(0).getDefiningOp();
      };
      HasTestOnlyCounter |=
          llvm::all_of(Induction.Phi.getUsers(), IsStepOrTest) &&
          llvm::all_of(Induction.Next.getUsers(), IsStepOrTest);
    }
    // Counters are tried first. A running total often starts at zero too, but
    // is less likely to be what the source tested.
    std::ranges::sort(IntegerPhis, {}, [&](BlockArgument Phi) {
      return std::pair(!Steps.contains(Phi), Phi.getArgNumber());
    });
  }

  /// Collects the conditions of the branches that lead to the loop, the nearest
  /// first. Those inside an earlier loop do not count: once that loop's test
  /// has moved, their values may no longer dominate this one.
  void findGuards() {
    constexpr unsigned MaxGuards = 6;
    Node Arm = Analyses.Facts.nearestArm(Loop.Header);
    for (unsigned Count = 0; Count < MaxGuards && Arm != NoNode; ++Count) {
      const FlowGraph::Edge &Taken = Flow.incoming(Arm)[0];
      auto EnclosingLoop = Taken.Terminator->getParentOfType<spirv::LoopOp>();
      if (!EnclosingLoop || EnclosingLoop->isAncestor(LastTest.Branch))
        llvm::append_range(Guards,
                           splitIntoConjuncts({Taken.Terminator->getOperand(0),
                                               Taken.Number == FirstJump}));
      Arm = Analyses.Facts.nearestArm(Taken.From);
    }
  }

  // Proving.

  Term termAt(const HeaderExpr &Expr, Iteration At) {
    auto Phi = dyn_cast_or_null<BlockArgument>(Expr.Source);
    switch (Expr.Kind) {
    case HeaderExprKind::Existing:
      if (!Phi || Phi.getOwner() != Flow.block(Loop.Header) ||
          At == Iteration::Current)
        return Terms[Expr.Source];
      return Terms[At == Iteration::First ? startValue(Phi)
                                          : backEdgeValue(Phi)];
    case HeaderExprKind::Constant:
      return Terms.constant(Expr.Bits);
    case HeaderExprKind::NewPhi:
      return termOfNewPhi(Expr, At);
    case HeaderExprKind::Computed:
      break;
    }
    auto Operands = llvm::map_to_vector(
        Expr.Operands, [&](const HeaderExpr &E) { return termAt(E, At); });
    Term Applied =
        Expr.Source
            ? Terms.apply(Expr.Source.getDefiningOp(), Operands)
            : Terms.apply(Expr.Opcode, Expr.ResultType.getIntOrFloatBitWidth(),
                          Operands);
    return Applied ? Applied : Terms.opaque(Expr.ResultType, Loop.Header);
  }

  Term termOfNewPhi(const HeaderExpr &Expr, Iteration At) {
    Term Start = Terms[Expr.Source];
    if (At == Iteration::First)
      return Start;
    if (Expr.BackEdgeValue)
      return At == Iteration::Next ? Terms[Expr.BackEdgeValue]
                                   : Terms.opaque(Expr.ResultType, Loop.Header);
    APInt One(Start->Width, 1);
    Term Current = Terms.add(
        Start, Terms.truncate(Terms.iteration(Loop.Header), Start->Width), One);
    return At == Iteration::Current
               ? Current
               : Terms.add(Current, Terms.constant(One), One);
  }

  /// Tries both steps of the induction, and keeps Test in Proved if they hold.
  bool prove(const HeaderExpr &Test) {
    if (!Guesses.spend())
      return false;
    Term First = termAt(Test, Iteration::First);
    if (llvm::none_of(OnEntry, [&](CaseSplit &Cases) {
          return llvm::all_of(Cases,
                              [&](FactSet &Case) { return Case.prove(First); });
        }))
      return false;
    Term Next = termAt(Test, Iteration::Next);
    if (Next != LatchStays) {
      FactSet Running = AtLatch.with(termAt(Test, Iteration::Current));
      if (!Running.with(LatchStays).prove(Next) ||
          !Running.with(Terms.negate(LatchStays)).prove(Terms.negate(Next)))
        return false;
    }
    Proved = Test;
    return true;
  }

  // Guessing.

  bool guess(Conjunct Part) {
    std::optional<IntegerComparison> LatchTest =
        IntegerComparison::of(Part.Condition, Part.Truth);
    if (LatchTest && Flow.nodeOf(LatchTest->Left) < Loop.Header)
      LatchTest = LatchTest->swapped();
    if (LatchTest && guessFromGuards())
      return true;
    if (guessFromLatch(Part, {}) || (LatchTest && guessFromBound(*LatchTest)) ||
        guessConstant(Op::OpINotEqual, Terms.negate(LatchStays)))
      return true;
    // The header cannot compute a value such as a load, so a new phi has to
    // carry it. A guard has probably computed that phi's first value.
    if (Guards.empty())
      return false;
    constexpr size_t MaxStartGuards = 2;
    ArrayRef<Conjunct> Nearest = ArrayRef(Guards).take_front(MaxStartGuards);
    return llvm::any_of(Nearest, [&](Conjunct Guard) {
      SmallVector<Value> Starts = inputsOf(Guard.Condition);
      return llvm::any_of(llvm::seq(Starts.size()), [&](size_t Skipped) {
        return guessFromLatch(Part, ArrayRef(Starts).drop_front(Skipped));
      });
    });
  }

  /// For `counter != bound` it first tries `<`, or `>` if the counter falls.
  /// That is what source code usually says. And unlike `!=`, it is false for a
  /// counter that starts beyond the bound, which lets the guard be dropped.
  bool guessComparison(Op Predicate, const HeaderExpr &Left,
                       const HeaderExpr &Right) {
    using enum spv::Op;
    auto Try = [&](Op Candidate) {
      return prove(computedExpr(Candidate, BoolType, {Left, Right}));
    };
    if (Left.ResultType.getIntOrFloatBitWidth() !=
        Right.ResultType.getIntOrFloatBitWidth())
      return false;
    Value Tested =
        Left.Operands.empty() ? Left.Source : Left.Operands[0].Source;
    auto Step = Steps.find(Tested);
    bool IsNewCounter =
        Left.Kind == HeaderExprKind::NewPhi && !Left.BackEdgeValue;
    if (Predicate == OpINotEqual && (IsNewCounter || Step != Steps.end())) {
      bool CountsDown = !IsNewCounter && Step->second.isNegative();
      std::array Orders{CountsDown ? OpUGreaterThan : OpULessThan,
                        CountsDown ? OpSGreaterThan : OpSLessThan};
      if (Left.ResultType.isSignedInteger())
        std::swap(Orders[0], Orders[1]);
      if (llvm::any_of(Orders, Try))
        return true;
    }
    return Try(Predicate);
  }

  /// The phis that start as V. A wider counter is truncated to V's type.
  SmallVector<HeaderExpr, 2> phisStartingAt(Value V) {
    constexpr size_t MaxCandidates = 4;
    SmallVector<HeaderExpr, 2> Candidates;
    Term Required = Terms[V];
    for (BlockArgument Phi : IntegerPhis)
      if (Term Start = Terms[startValue(Phi)];
          Candidates.size() < MaxCandidates &&
          Start->Width >= Required->Width &&
          Terms.truncate(Start, Required->Width) == Required &&
          (Start == Required || (Steps.contains(Phi) && !HasTestOnlyCounter)))
        Candidates.push_back(Start == Required
                                 ? existingExpr(Phi)
                                 : computedExpr(Op::OpSConvert, V.getType(),
                                                {existingExpr(Phi)}));
    return Candidates;
  }

  /// Tries a guard's comparison, with a phi in place of its left side.
  bool guessFromGuard(const IntegerComparison &Guard) {
    HeaderExpr Bound = existingExpr(Guard.Right);
    bool MayCountUp = predicateTraits(Guard.Predicate).holdsIfLess();
    for (const HeaderExpr &Left : phisStartingAt(Guard.Left))
      if (guessComparison(Guard.Predicate, Left, Bound))
        return true;
    // LLVM may have replaced the source's counter with one that only serves the
    // test, often counting down. Try a new one that counts up from the left
    // side.
    return HasTestOnlyCounter && MayCountUp && Terms.iteration(Loop.Header) &&
           Terms[Guard.Left]->Width <= 64 &&
           guessComparison(
               Guard.Predicate,
               {HeaderExprKind::NewPhi, Guard.Left.getType(), Guard.Left},
               Bound);
  }

  bool guessFromGuards() {
    for (Conjunct Guard : Guards)
      if (std::optional<IntegerComparison> GuardTest =
              IntegerComparison::of(Guard.Condition, Guard.Truth)) {
        // Try a constant as the counter's start first. Sources count up from a
        // constant more often than down to one.
        if (constantOf(GuardTest->Right))
          GuardTest = GuardTest->swapped();
        if (guessFromGuard(*GuardTest) || guessFromGuard(GuardTest->swapped()))
          return true;
      }
    Guesses = Budget(MaxHeaderTestGuesses);
    return false;
  }

  /// Tries the latch's own test, with phis in place of their next values.
  /// Starts offers first values for any phis that have to be added.
  bool guessFromLatch(Conjunct Part, ArrayRef<Value> Starts) {
    RewriteState State{Starts};
    if (std::optional<IntegerComparison> LatchTest =
            IntegerComparison::of(Part.Condition, Part.Truth)) {
      std::optional<HeaderExpr> Left = shiftBack(LatchTest->Left, State);
      std::optional<HeaderExpr> Right = shiftBack(LatchTest->Right, State);
      if (!Left || !Right)
        return false;
      return Flow.nodeOf(LatchTest->Left) < Loop.Header
                 ? guessComparison(LatchTest->swapped().Predicate, *Right,
                                   *Left)
                 : guessComparison(LatchTest->Predicate, *Left, *Right);
    }
    std::optional<HeaderExpr> Test = shiftBack(Part.Condition, State);
    if (!Test || Part.Truth)
      return Test && prove(*Test);
    Op Opcode =
        Test->Kind == HeaderExprKind::Computed && Test->Operands.size() == 2
            ? nearestOpcode(Part.Condition.getDefiningOp())
            : Op::OpNop;
    return prove(isFloatComparison(Opcode)
                     ? computedExpr(predicateTraits(Opcode).Negated, BoolType,
                                    Test->Operands)
                     : computedExpr(Op::OpLogicalNot, BoolType, {*Test}));
  }

  /// Where the bound is a constant, LLVM tests the counter before its step:
  /// `i + 1 < 10` becomes `i < 9`. The source's bound is the value that the
  /// counter gets next when the two sides of that test are equal.
  bool guessFromBound(const IntegerComparison &LatchTest) {
    Term Left = Terms[LatchTest.Left];
    Term Right = Terms[LatchTest.Right];
    return Right->isConstant() && Left->Width == Right->Width &&
           guessConstant(LatchTest.Predicate,
                         Terms.compare(Op::OpIEqual, Left, Right));
  }

  /// Compares each phi with the constant that it would get on the back edge if
  /// Case held.
  bool guessConstant(Op Predicate, Term Case) {
    FactSet Assumed = AtLatch.with(Case);
    return llvm::any_of(IntegerPhis, [&](BlockArgument Phi) {
      std::optional<APInt> Bound =
          Assumed.rangeOf(Terms[backEdgeValue(Phi)]).getConstantValue();
      return Bound && guessComparison(Predicate, existingExpr(Phi),
                                      constantExpr(Phi.getType(), *Bound));
    });
  }

  /// The first few values from which a guard's condition is computed, in
  /// preorder.
  SmallVector<Value> inputsOf(Value Guard) const {
    constexpr size_t MaxInputs = 8;
    SmallVector<Value> Inputs;
    for (SmallVector<Value> Worklist{Guard};
         !Worklist.empty() && Inputs.size() < MaxInputs;) {
      Value V = Worklist.pop_back_val();
      Operation *Inst = V.getDefiningOp();
      if (Inst && isGlobal(Inst))
        continue;
      Inputs.push_back(V);
      if (Inst && isPure(Inst, Analyses.Globals))
        llvm::append_range(Worklist, llvm::reverse(Inst->getOperands()));
    }
    return Inputs;
  }

  /// Rewriting fails once it has visited more values than this.
  static constexpr size_t MaxRewrittenValues = 24;

  struct RewriteState {
    /// The first values for new phis, which take them in order.
    ArrayRef<Value> Starts;
    Budget Visits{MaxRewrittenValues};
  };

  /// Rewrites V into an expression which has, at the start of an iteration, the
  /// value that V had in the iteration before. For example, `i + 1` becomes
  /// `i`.
  std::optional<HeaderExpr> shiftBack(Value V, RewriteState &State) {
    if (!State.Visits.spend())
      return std::nullopt;
    if (Flow.nodeOf(V) < Loop.Header)
      return existingExpr(V);
    if (std::optional<APInt> Bits = constantOf(V))
      return constantExpr(V.getType(), *Bits);
    Term ValueTerm = Terms[V];
    if (BlockArgument Phi = PhiByNextTerm.lookup(ValueTerm);
        Phi && Phi.getType() == V.getType())
      return existingExpr(Phi);
    if (ValueTerm->Width > 1)
      if (BlockArgument Phi = PhiByNextBase.lookup(Terms.baseOf(ValueTerm)))
        return computedExpr(
            Op::OpIAdd, V.getType(),
            {existingExpr(Phi),
             constantExpr(V.getType(),
                          TermTable::offsetOf(ValueTerm) -
                              TermTable::offsetOf(Terms[backEdgeValue(Phi)]))});

    Operation *Inst = V.getDefiningOp();
    if (Inst && isPure(Inst, Analyses.Globals) &&
        Analyses.Rules.traits(V).isExact() &&
        (isScalarArithmetic(Inst) || Analyses.isSafeToSpeculate(Inst))) {
      HeaderExpr Copy{HeaderExprKind::Computed, V.getType(), V};
      for (Value Operand : Inst->getOperands()) {
        std::optional<HeaderExpr> Part = shiftBack(Operand, State);
        if (!Part)
          return std::nullopt;
        Copy.Operands.push_back(std::move(*Part));
      }
      return Copy;
    }
    State.Starts = State.Starts.drop_until(
        [&](Value Start) { return Start.getType() == V.getType(); });
    if (State.Starts.empty() || !Analyses.Rules.carryRules(V).alwaysFitsPhi())
      return std::nullopt;
    return HeaderExpr{HeaderExprKind::NewPhi, V.getType(),
                      State.Starts.consume_front(), V};
  }

  LoopAnalyses &Analyses;
  const FlowGraph &Flow;
  TermTable &Terms;
  const LoopView &Loop;
  const LoopExitTest &LastTest;
  Type BoolType;
  /// What holds on the loop's entry edge, and just before its last test.
  std::vector<CaseSplit> OnEntry;
  FactSet AtLatch;

  /// The header's integer phis that a test may use, with the counters first.
  SmallVector<BlockArgument> IntegerPhis;
  /// The phis by the term that they get on the back edge, and by its base.
  DenseMap<Term, BlockArgument> PhiByNextTerm;
  DenseMap<Term, BlockArgument> PhiByNextBase;
  /// The step of each counter, by its phi.
  DenseMap<Value, APInt> Steps;
  /// Whether a counter is used for nothing but the latch's test.
  bool HasTestOnlyCounter = false;
  SmallVector<Conjunct> Guards;

  // The rest belongs to the conjunct of the latch's test that is being tried.

  /// That conjunct, which is true if the loop goes on.
  Term LatchStays = nullptr;
  Budget Guesses{MaxHeaderTestGuesses};
  /// The guess that prove() has accepted.
  HeaderExpr Proved{};
};

} // namespace

std::optional<HeaderExpr> findHeaderTest(LoopAnalyses &Analyses,
                                         const LoopView &Loop,
                                         const LoopExitTest &LastTest) {
  // The header will run once more than before. A phi whose decorations promise
  // something of its value might break that promise in the extra round.
  if (!llvm::all_of(Analyses.Flow.arguments(Loop.Header), [&](Value Phi) {
        return Analyses.Rules.traits(Phi).maySpeculate();
      }))
    return std::nullopt;
  return HeaderTestFinder(Analyses, Loop, LastTest).run();
}

} // namespace structurize
