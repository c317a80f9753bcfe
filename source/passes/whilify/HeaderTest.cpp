// Guesses tests for a loop's header, and keeps the first that can be proved.
// The proof is by induction, so a bad guess costs nothing but time:
//
//   1. what is known on entry  =>  test(first values)
//   2. test(this iteration)    =>  (the loop goes on  <=>  test(next values))
//
// LLVM leaves the source's test in the guard, so the guesses start from there.

#include "passes/whilify/Steps.h"

#include "llvm/ADT/SmallVectorExtras.h"

namespace structurize {
namespace {

using ExpressionKind = Expression::Kind;

/// A boolean value, and what it is known or wanted to be.
struct Condition {
  Value Of;
  bool Truth;
};

/// Splits a condition into some that all have to hold.
SmallVector<Condition> conjunctsOf(Condition Whole) {
  constexpr size_t MostSteps = 8;
  SmallVector<Condition> Found;
  SmallVector<Condition> Work{Whole};
  for (size_t Steps = 0; !Work.empty(); ++Steps) {
    auto [Of, Truth] = Work.pop_back_val();
    Operation *Inst = Of.getDefiningOp();
    Op Opcode = Inst && isScalarArithmetic(Inst) && Steps < MostSteps
                    ? opcodeOf(Inst)
                    : Op::OpNop;
    auto Gives = [&](unsigned Side) {
      return Opcode == Op::OpSelect &&
             constantOf(Inst->getOperand(Side)) == APInt(1, Truth ? 0 : 1);
    };
    if (Opcode == Op::OpLogicalNot)
      Work.push_back({Inst->getOperand(0), !Truth});
    else if (Opcode == (Truth ? Op::OpLogicalAnd : Op::OpLogicalOr))
      Work.append({{Inst->getOperand(1), Truth}, {Inst->getOperand(0), Truth}});
    else if (Gives(1) || Gives(2))
      Work.append({{Inst->getOperand(Gives(1) ? 2 : 1), Truth},
                   {Inst->getOperand(0), !Gives(1)}});
    else
      Found.push_back({Of, Truth});
  }
  return Found;
}

Expression given(Value V) { return {ExpressionKind::Given, V.getType(), V}; }

Expression constantIn(Type T, const APInt &Bits) {
  return {.Is = ExpressionKind::Constant, .Result = T, .Bits = Bits};
}

Expression computed(Op Opcode, Type T, std::vector<Expression> Operands) {
  return {.Is = ExpressionKind::Computed,
          .Result = T,
          .Opcode = Opcode,
          .Operands = std::move(Operands)};
}

class TestFinder {
public:
  TestFinder(LoopStudy &Study, const LoopView &Loop, const LoopTest &Last)
      : Study(Study), Flow(Study.Flow), Values(Study.Values), Loop(Loop),
        Last(Last), Boolean(Last.Branch->getOperand(0).getType()),
        OnEntry(Study.Known.casesAt(Loop.Entry->From)),
        AtLatch(Study.Known.at(Last.At)) {}

  std::optional<Expression> run() {
    findPhis();
    findGuards();
    std::optional<Expression> All;
    bool IsAnyProved = false;
    for (Condition Part :
         conjunctsOf({Last.Branch->getOperand(0), Last.Leaves != FirstJump})) {
      GoesOn = Part.Truth ? Values[Part.Of] : Values.negate(Values[Part.Of]);
      Guesses = 0;
      bool IsProved = guess(Part);
      if (IsProved)
        Study.Known.learn(Loop.Header, termAt(Proved, Time::Now));
      else if (!Study.Rules.traits(Part.Of).isExact())
        return std::nullopt;
      IsAnyProved |= IsProved;
      Expression Own = IsProved ? Proved : remembered(Part);
      All = All ? computed(Op::OpLogicalAnd, Boolean, {*All, Own}) : Own;
    }
    return IsAnyProved ? All : std::nullopt;
  }

private:
  enum class Time : uint8_t { First, Now, Next };

  Value first(BlockArgument Phi) const {
    return Loop.Entry->operand(Phi).get();
  }
  Value next(BlockArgument Phi) const { return Loop.Back->operand(Phi).get(); }

  /// A test such as `i < n && !found` has a part that only the body can work
  /// out. It comes round in a phi that starts as it has to.
  Expression remembered(Condition Part) const {
    Expression Phi{ExpressionKind::NewPhi, Boolean, Value(), Part.Of,
                   APInt(1, Part.Truth ? 1 : 0)};
    return Part.Truth ? Phi : computed(Op::OpLogicalNot, Boolean, {Phi});
  }

  void findPhis() {
    for (BlockArgument Phi : Flow.arguments(Loop.Header)) {
      if (!Study.mayStandFor(Phi, first(Phi)) ||
          !Study.mayStandFor(Phi, next(Phi)))
        continue;
      Term Next = Values[next(Phi)];
      ByNext.try_emplace(Next, Phi);
      if (Next->Width <= 1)
        continue;
      Integers.push_back(Phi);
      ByBaseOfNext.try_emplace(Values.baseOf(Next), Phi);
    }
    for (const Counter &Own : findCounters(Flow, Loop)) {
      Steps[Own.Phi] = Own.Step;
      auto OnlyCounts = [&](Operation *User) {
        return User == Own.Next.getDefiningOp() ||
               User == Loop.Back->Terminator ||
               User == Last.Branch->getOperand(0).getDefiningOp();
      };
      HasSpareCounter |= llvm::all_of(Own.Phi.getUsers(), OnlyCounts) &&
                         llvm::all_of(Own.Next.getUsers(), OnlyCounts);
    }
    // Totals start at zero too, and are less likely to be tested.
    std::ranges::sort(Integers, {}, [&](BlockArgument Phi) {
      return std::pair(!Steps.contains(Phi), Phi.getArgNumber());
    });
  }

  /// Nearest first. The values of an earlier loop are about to change their
  /// reach, so its tests do not count.
  void findGuards() {
    constexpr unsigned Farthest = 6;
    Node Arm = Study.Known.lastArm(Loop.Header);
    for (unsigned Count = 0; Count < Farthest && Arm != NoNode; ++Count) {
      const FlowGraph::Edge &Taken = Flow.incoming(Arm)[0];
      auto Around = Taken.Terminator->getParentOfType<spirv::LoopOp>();
      if (!Around || Around->isAncestor(Last.Branch))
        llvm::append_range(Guards, conjunctsOf({Taken.Terminator->getOperand(0),
                                                Taken.Number == FirstJump}));
      Arm = Study.Known.lastArm(Taken.From);
    }
  }

  // Proving.

  Term termAt(const Expression &Own, Time When) {
    auto Phi = dyn_cast_or_null<BlockArgument>(Own.Source);
    switch (Own.Is) {
    case ExpressionKind::Given:
      if (!Phi || Phi.getOwner() != Flow.block(Loop.Header) ||
          When == Time::Now)
        return Values[Own.Source];
      return Values[When == Time::First ? first(Phi) : next(Phi)];
    case ExpressionKind::Constant:
      return Values.constant(Own.Bits);
    case ExpressionKind::NewPhi:
      return termOfNewPhi(Own, When);
    case ExpressionKind::Computed:
      break;
    }
    auto Operands = llvm::map_to_vector(
        Own.Operands, [&](const Expression &E) { return termAt(E, When); });
    Term Found =
        Own.Source ? Values.apply(Own.Source.getDefiningOp(), Operands)
                   : Values.apply(Own.Opcode,
                                  Own.Result.getIntOrFloatBitWidth(), Operands);
    return Found ? Found : Values.opaque(Own.Result, Loop.Header);
  }

  Term termOfNewPhi(const Expression &Own, Time When) {
    Term Start = Values[Own.Source];
    if (When == Time::First)
      return Start;
    if (Own.Later)
      return When == Time::Next ? Values[Own.Later]
                                : Values.opaque(Own.Result, Loop.Header);
    APInt One(Start->Width, 1);
    Term Now = Values.add(
        Start, Values.truncate(Values.iteration(Loop.Header), Start->Width),
        One);
    return When == Time::Now ? Now : Values.add(Now, Values.constant(One), One);
  }

  bool prove(const Expression &Test) {
    constexpr unsigned MostGuesses = 64;
    if (++Guesses > MostGuesses)
      return false;
    Term First = termAt(Test, Time::First);
    if (llvm::none_of(OnEntry, [&](std::vector<Facts> &Cases) {
          return llvm::all_of(Cases,
                              [&](Facts &Own) { return Own.prove(First); });
        }))
      return false;
    Term Next = termAt(Test, Time::Next);
    if (Next != GoesOn) {
      Facts Running = AtLatch.with(termAt(Test, Time::Now));
      if (!Running.with(GoesOn).prove(Next) ||
          !Running.with(Values.negate(GoesOn)).prove(Values.negate(Next)))
        return false;
    }
    Proved = Test;
    return true;
  }

  // Guessing.

  bool guess(Condition Part) {
    std::optional<Comparison> Own = Comparison::of(Part.Of, Part.Truth);
    if (Own && Flow.nodeOf(Own->Left) < Loop.Header)
      Own = Own->swapped();
    if (Own && guessFromGuards())
      return true;
    if (guessFromLatch(Part, {}) || (Own && guessFromBound(*Own)) ||
        guessConstant(Op::OpINotEqual, Values.negate(GoesOn)))
      return true;
    // What the header cannot compute, such as a load, comes round in a phi.
    if (Guards.empty())
      return false;
    return llvm::any_of(ArrayRef(Guards).take_front(2), [&](Condition Guard) {
      SmallVector<Value> Starts = inputsOf(Guard.Of);
      return llvm::any_of(llvm::seq(Starts.size()), [&](size_t Skipped) {
        return guessFromLatch(Part, ArrayRef(Starts).drop_front(Skipped));
      });
    });
  }

  /// With != for a counter, an order is tried first: it is what sources say,
  /// and it also fails where the bound has been passed before the start.
  bool guessComparison(Op Predicate, const Expression &Left,
                       const Expression &Right) {
    using enum spv::Op;
    auto Try = [&](Op Own) {
      return prove(computed(Own, Boolean, {Left, Right}));
    };
    if (Left.Result.getIntOrFloatBitWidth() !=
        Right.Result.getIntOrFloatBitWidth())
      return false;
    Value Tested =
        Left.Operands.empty() ? Left.Source : Left.Operands[0].Source;
    auto Step = Steps.find(Tested);
    bool IsNew = Left.Is == ExpressionKind::NewPhi && !Left.Later;
    if (Predicate == OpINotEqual && (IsNew || Step != Steps.end())) {
      bool CountsDown = !IsNew && Step->second.isNegative();
      std::array Orders{CountsDown ? OpUGreaterThan : OpULessThan,
                        CountsDown ? OpSGreaterThan : OpSLessThan};
      if (Left.Result.isSignedInteger())
        std::swap(Orders[0], Orders[1]);
      if (llvm::any_of(Orders, Try))
        return true;
    }
    return Try(Predicate);
  }

  /// The phis that start at V, cut to its width.
  SmallVector<Expression, 2> startingAt(Value V) {
    constexpr size_t Most = 4;
    SmallVector<Expression, 2> Found;
    Term Wanted = Values[V];
    for (BlockArgument Phi : Integers)
      if (Term Start = Values[first(Phi)];
          Found.size() < Most && Start->Width >= Wanted->Width &&
          Values.truncate(Start, Wanted->Width) == Wanted &&
          (Start == Wanted || (Steps.contains(Phi) && !HasSpareCounter)))
        Found.push_back(Start == Wanted ? given(Phi)
                                        : computed(Op::OpSConvert, V.getType(),
                                                   {given(Phi)}));
    return Found;
  }

  /// A guard's comparison, with phis in place of their first values.
  bool guessFromGuard(const Comparison &Guard) {
    Expression Bound = given(Guard.Right);
    bool MayCountUp = Guard.Predicate == Op::OpINotEqual ||
                      opcodeName(Guard.Predicate).contains("Less");
    for (const Expression &Left : startingAt(Guard.Left))
      if (guessComparison(Guard.Predicate, Left, Bound))
        return true;
    // A counter that serves nothing else gives way to the source's.
    return HasSpareCounter && MayCountUp && Values.iteration(Loop.Header) &&
           Values[Guard.Left]->Width <= 64 &&
           guessComparison(
               Guard.Predicate,
               {ExpressionKind::NewPhi, Guard.Left.getType(), Guard.Left},
               Bound);
  }

  bool guessFromGuards() {
    for (Condition Guard : Guards)
      if (std::optional<Comparison> Own =
              Comparison::of(Guard.Of, Guard.Truth)) {
        // Sources count up from a constant more often than down to one.
        if (constantOf(Own->Right))
          Own = Own->swapped();
        if (guessFromGuard(*Own) || guessFromGuard(Own->swapped()))
          return true;
      }
    // The other guesses have an allowance of their own.
    Guesses = 0;
    return false;
  }

  /// The latch's own test, with phis in place of their next values.
  bool guessFromLatch(Condition Part, ArrayRef<Value> Starts) {
    Rewriting State{Starts};
    if (std::optional<Comparison> Own = Comparison::of(Part.Of, Part.Truth)) {
      std::optional<Expression> Left = rewrite(Own->Left, State);
      std::optional<Expression> Right = rewrite(Own->Right, State);
      if (!Left || !Right)
        return false;
      return Flow.nodeOf(Own->Left) < Loop.Header
                 ? guessComparison(Own->swapped().Predicate, *Right, *Left)
                 : guessComparison(Own->Predicate, *Left, *Right);
    }
    std::optional<Expression> Test = rewrite(Part.Of, State);
    if (!Test || Part.Truth)
      return Test && prove(*Test);
    Op Opcode =
        Test->Is == ExpressionKind::Computed && Test->Operands.size() == 2
            ? nearestOpcode(Part.Of.getDefiningOp())
            : Op::OpNop;
    return prove(isRealComparison(Opcode)
                     ? computed(oppositeOf(Opcode), Boolean, Test->Operands)
                     : computed(Op::OpLogicalNot, Boolean, {*Test}));
  }

  /// LLVM compares the value before the step with a constant where it can. The
  /// step, taken from that constant, gives the source's.
  bool guessFromBound(const Comparison &Own) {
    Term Left = Values[Own.Left];
    Term Right = Values[Own.Right];
    return Right->isConstant() && Left->Width == Right->Width &&
           guessConstant(Own.Predicate,
                         Values.compare(Op::OpIEqual, Left, Right));
  }

  /// Compares each phi with the constant that it would get if Case held.
  bool guessConstant(Op Predicate, Term Case) {
    Facts Assumed = AtLatch.with(Case);
    return llvm::any_of(Integers, [&](BlockArgument Phi) {
      std::optional<APInt> Bound =
          Assumed.rangeOf(Values[next(Phi)]).getConstantValue();
      return Bound && guessComparison(Predicate, given(Phi),
                                      constantIn(Phi.getType(), *Bound));
    });
  }

  /// What a guard's condition is computed from, left to right.
  SmallVector<Value> inputsOf(Value Guard) const {
    constexpr size_t Most = 8;
    SmallVector<Value> Found;
    for (SmallVector<Value> Work{Guard};
         !Work.empty() && Found.size() < Most;) {
      Value V = Work.pop_back_val();
      Operation *Inst = V.getDefiningOp();
      if (Inst && isGlobal(Inst))
        continue;
      Found.push_back(V);
      if (Inst && isPure(Inst, Study.Globals))
        llvm::append_range(Work, llvm::reverse(Inst->getOperands()));
    }
    return Found;
  }

  struct Rewriting {
    /// The first values for new phis, which take them in order.
    ArrayRef<Value> Starts;
    unsigned Room = 24;
  };

  /// What has, at the start of an iteration, V's value from the one before.
  std::optional<Expression> rewrite(Value V, Rewriting &State) {
    if (State.Room == 0)
      return std::nullopt;
    --State.Room;
    if (Flow.nodeOf(V) < Loop.Header)
      return given(V);
    if (std::optional<APInt> Bits = constantOf(V))
      return constantIn(V.getType(), *Bits);
    Term Own = Values[V];
    if (BlockArgument Phi = ByNext.lookup(Own);
        Phi && Phi.getType() == V.getType())
      return given(Phi);
    if (Own->Width > 1)
      if (BlockArgument Phi = ByBaseOfNext.lookup(Values.baseOf(Own)))
        return computed(
            Op::OpIAdd, V.getType(),
            {given(Phi),
             constantIn(V.getType(), Terms::offsetOf(Own) -
                                         Terms::offsetOf(Values[next(Phi)]))});

    Operation *Inst = V.getDefiningOp();
    if (Inst && isPure(Inst, Study.Globals) &&
        Study.Rules.traits(V).isExact() &&
        (isScalarArithmetic(Inst) || Study.mayRunEarly(Inst))) {
      Expression Again{ExpressionKind::Computed, V.getType(), V};
      for (Value Operand : Inst->getOperands()) {
        std::optional<Expression> Part = rewrite(Operand, State);
        if (!Part)
          return std::nullopt;
        Again.Operands.push_back(std::move(*Part));
      }
      return Again;
    }
    State.Starts = State.Starts.drop_until(
        [&](Value Start) { return Start.getType() == V.getType(); });
    if (State.Starts.empty() || !Study.Rules.passage(V).isFree())
      return std::nullopt;
    return Expression{ExpressionKind::NewPhi, V.getType(),
                      State.Starts.consume_front(), V};
  }

  LoopStudy &Study;
  const FlowGraph &Flow;
  Terms &Values;
  const LoopView &Loop;
  const LoopTest &Last;
  Type Boolean;
  std::vector<std::vector<Facts>> OnEntry;
  Facts AtLatch;

  SmallVector<BlockArgument> Integers;
  DenseMap<Term, BlockArgument> ByNext;
  DenseMap<Term, BlockArgument> ByBaseOfNext;
  DenseMap<Value, APInt> Steps;
  /// Whether a counter is used for nothing but the latch's test.
  bool HasSpareCounter = false;
  SmallVector<Condition> Guards;

  // For one of the conditions that all have to hold.
  Term GoesOn = nullptr;
  unsigned Guesses = 0;
  Expression Proved{};
};

} // namespace

std::optional<Expression> findHeaderTest(LoopStudy &Study, const LoopView &Loop,
                                         const LoopTest &Last) {
  // The header will run once more, with values that it has promised nothing of.
  if (!llvm::all_of(Study.Flow.arguments(Loop.Header), [&](Value Phi) {
        return Study.Rules.traits(Phi).maySpeculate();
      }))
    return std::nullopt;
  return TestFinder(Study, Loop, Last).run();
}

} // namespace structurize
