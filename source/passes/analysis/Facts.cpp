// Proves a comparison of integers from other comparisons. A strict order is
// proved in two halves, as `<=` and as `!=`, and each half by one of two rules:
//
// - By ranges. Every term has an interval, which comes from its operands and is
//   narrowed by the facts about it. If the intervals of the two sides do not
//   overlap, they decide the comparison.
// - From a single fact whose sides differ from those of the goal by constants.
//   The ranges then only have to show that adding those does not wrap round.
//
// The typical goal is that a loop's test holds again in the next iteration:
//
//   facts: i < n, i + 1 != n
//   goal:  i + 1 < n
//
// Since i < n, the range of i lacks the largest integer, so i + 1 does not wrap
// round, and the first fact gives i + 1 <= n. The second fact is the other
// half.
//
// Facts are never chained, other than through ranges: `a < b` and `b < c` do
// not in general give `a < c`. That keeps a query cheap.

#include "passes/analysis/Facts.h"

namespace structurize {

/// How many levels of a term's operands and facts go into its range.
static constexpr unsigned MaxRangeDepth = 8;
/// How many levels of `and` are taken apart in a fact or a goal.
static constexpr unsigned MaxConjunctionDepth = 4;
/// LLVM widens 32-bit counters to 64 bits, while their guards stay narrow. So a
/// wider goal is also tried at this width.
static constexpr unsigned NarrowWidth = 32;

std::optional<Relation> Relation::of(Term Condition) {
  bool Negates = Condition->is(Op::OpLogicalNot);
  Term Test = Negates ? Condition->Operands[0] : Condition;
  bool IsSigned = Test->is(Op::OpSLessThan);
  if (!(IsSigned || Test->is(Op::OpULessThan) || Test->is(Op::OpIEqual)) ||
      Test->Operands[0]->Width <= 1)
    return std::nullopt;
  Term Left = Test->Operands[0];
  Term Right = Test->Operands[1];
  if (Test->is(Op::OpIEqual))
    return Relation{Negates ? RelationKind::NotEqual : RelationKind::Equal,
                    /*IsSigned=*/false, Left, Right};
  return Negates ? Relation{RelationKind::LessOrEqual, IsSigned, Right, Left}
                 : Relation{RelationKind::Less, IsSigned, Left, Right};
}

void FactSet::assume(Term Condition, unsigned Depth) {
  if (!Assumed.insert(Condition).second)
    return;
  if (Condition->is(Op::OpLogicalAnd) && Depth < MaxConjunctionDepth)
    for (Term Part : Condition->Operands)
      assume(Part, Depth + 1);
  if (std::optional<Relation> Fact = Relation::of(Condition)) {
    Relations.push_back(*Fact);
    for (auto [Side, IsLeft] : {std::pair(Fact->Left, /*IsLeft=*/true),
                                std::pair(Fact->Right, /*IsLeft=*/false)})
      if (!Side->isConstant())
        ConstraintsByBase[Terms->baseOf(Side)].push_back({*Fact, IsLeft});
    RangeCache.clear();
  }
}

FactSet FactSet::with(Term Condition) const {
  FactSet Extended = *this;
  Extended.assume(Condition);
  return Extended;
}

static const APInt &lowerBound(const IntegerRange &Range, bool IsSigned) {
  return IsSigned ? Range.smin() : Range.umin();
}

static const APInt &upperBound(const IntegerRange &Range, bool IsSigned) {
  return IsSigned ? Range.smax() : Range.umax();
}

/// The range that Fact allows for one of its sides, if the opposite side is in
/// OppositeRange. Fact must not be a `!=`, which allows no single interval.
static IntegerRange allowedBy(const Relation &Fact, bool IsLeft,
                              const IntegerRange &OppositeRange) {
  assert(Fact.Kind != RelationKind::NotEqual && "expected an order or `==`");
  if (!Fact.isOrder())
    return OppositeRange;
  IntegerRange FullRange = IntegerRange::maxRange(Fact.Left->Width);
  APInt Low = lowerBound(IsLeft ? FullRange : OppositeRange, Fact.IsSigned);
  APInt High = upperBound(IsLeft ? OppositeRange : FullRange, Fact.IsSigned);
  if (Fact.Kind == RelationKind::Less && Low != High) {
    Low += IsLeft ? 0 : 1;
    High -= IsLeft ? 1 : 0;
  }
  return IntegerRange::range(Low, High, Fact.IsSigned);
}

IntegerRange FactSet::rangeOf(Term Integer, unsigned Depth) {
  if (Integer->isConstant())
    return IntegerRange::constant(Integer->Bits);
  IntegerRange Range = IntegerRange::maxRange(Integer->Width);
  if (Depth == MaxRangeDepth)
    return Range;
  // A fact makes the range of each side depend on that of the other. Caching
  // the range so far ends that recursion, and is right because it is only ever
  // narrowed.
  if (auto [It, IsNew] = RangeCache.try_emplace(Integer, Range); !IsNew)
    return It->second;
  auto RangeOfOperand = [&](Term Operand) {
    return rangeOf(Operand, Depth + 1);
  };
  Range = RangeCache.at(Integer) =
      narrowRange(Range, inferRange(Integer, RangeOfOperand));

  SmallVector<APInt> Excluded;
  for (auto [Fact, IsLeft] : ConstraintsByBase.lookup(Terms->baseOf(Integer))) {
    IntegerRange OppositeRange =
        RangeOfOperand(IsLeft ? Fact.Right : Fact.Left);
    APInt Shift = TermTable::offsetOf(Integer) -
                  TermTable::offsetOf(IsLeft ? Fact.Left : Fact.Right);
    if (Fact.Kind != RelationKind::NotEqual)
      Range = narrowRange(
          Range, shiftRange(allowedBy(Fact, IsLeft, OppositeRange), Shift));
    else if (std::optional<APInt> Bits = OppositeRange.getConstantValue())
      Excluded.push_back(*Bits + Shift);
  }
  for (const APInt &Bits : Excluded)
    Range = excludeFromRange(Range, Bits);
  return RangeCache.at(Integer) = Range;
}

/// Whether the two sides of Fact differ by Difference or by its negation, so
/// that Fact tells whether Difference is zero. A fact about wider terms counts
/// if truncating cannot turn a difference into zero.
bool FactSet::hasDifference(const Relation &Fact, Term Difference) {
  if (Fact.Left->Width < Difference->Width)
    return false;
  for (Term FactDifference : {Terms->subtract(Fact.Left, Fact.Right),
                              Terms->subtract(Fact.Right, Fact.Left)}) {
    Term Narrow = Terms->truncate(FactDifference, Difference->Width);
    if ((Narrow == Difference ||
         Narrow ==
             Terms->scale(Difference, APInt::getAllOnes(Narrow->Width))) &&
        (Narrow == FactDifference || Fact.Kind == RelationKind::Equal ||
         rangeOf(FactDifference).umax().isIntN(Narrow->Width)))
      return true;
  }
  return false;
}

bool FactSet::proveEqual(Term Left, Term Right) {
  if (Left == Right || Left->Width == 0)
    return Left == Right;
  if (Left->Width == 1)
    return (prove(Left) && prove(Right)) ||
           (prove(Terms->negate(Left)) && prove(Terms->negate(Right)));
  if (std::optional<APInt> Bits = rangeOf(Left).getConstantValue())
    if (Bits == rangeOf(Right).getConstantValue())
      return true;
  Term Difference = Terms->subtract(Left, Right);
  return llvm::any_of(Relations, [&](const Relation &Fact) {
    return Fact.Kind == RelationKind::Equal && hasDifference(Fact, Difference);
  });
}

/// Whether some bit is set whatever the operands are, as in `2 * x + 1`.
static bool hasFixedBit(Term Integer) {
  return Integer->Kind == TermKind::Sum && !Integer->Bits.isZero() &&
         llvm::all_of(Integer->Factors, [&](const APInt &Factor) {
           return Factor.countr_zero() > Integer->Bits.countr_zero();
         });
}

bool FactSet::proveNotEqual(Term Left, Term Right) {
  Term Difference = Terms->subtract(Left, Right);
  IntegerRange A = rangeOf(Left);
  IntegerRange B = rangeOf(Right);
  if (A.umax().ult(B.umin()) || B.umax().ult(A.umin()) ||
      A.smax().slt(B.smin()) || B.smax().slt(A.smin()) ||
      !rangeOf(Difference).umin().isZero() || hasFixedBit(Difference) ||
      llvm::any_of(Relations, [&](const Relation &Fact) {
        return Fact.excludesEqual() && hasDifference(Fact, Difference);
      }))
    return true;
  if (Left->Width <= NarrowWidth)
    return false;

  // A wide difference is not zero if its low half is not. Nor is it if it is
  // Unit * Count, where the low half of Count is not zero and Unit is too small
  // to shift all of that half out.
  Term Zero = Terms->constant(APInt::getZero(NarrowWidth));
  if (proveNotEqual(Terms->truncate(Left, NarrowWidth),
                    Terms->truncate(Right, NarrowWidth)))
    return true;
  if (Difference->Kind != TermKind::Sum || Difference->Operands.empty())
    return false;
  APInt Unit = Difference->Factors[0].abs();
  Term Count = Terms->constant(Difference->Bits.sdiv(Unit));
  for (auto [Part, Factor] :
       llvm::zip(Difference->Operands, Difference->Factors))
    Count = Terms->add(Count, Part, Factor.sdiv(Unit));
  return Unit.countr_zero() <= Left->Width - NarrowWidth &&
         Terms->scale(Count, Unit) == Difference &&
         proveNotEqual(Terms->truncate(Count, NarrowWidth), Zero);
}

/// Whether Fact implies Left <= Right. It does if Left and Right are its sides
/// plus constants, neither sum wraps round, and the constants keep the order. A
/// fact of the other signedness counts if both its sides are not negative.
bool FactSet::followsFrom(const Relation &Fact, Term Left, Term Right,
                          bool IsSigned) {
  if (!Fact.isOrder() || Fact.Left->Width != Left->Width)
    return false;
  // With two more bits the sums cannot overflow, and all compare as signed.
  unsigned Width = Left->Width + 2;
  auto Widen = [&](const APInt &Bits) {
    return IsSigned ? Bits.sext(Width) : Bits.zext(Width);
  };
  IntegerRange FullRange = IntegerRange::maxRange(Left->Width);
  SmallVector<APInt, 2> Offsets;
  for (auto [GoalSide, FactSide] :
       {std::pair(Left, Fact.Left), std::pair(Right, Fact.Right)}) {
    Term Offset = Terms->subtract(GoalSide, FactSide);
    if (!Offset->isConstant())
      return false;
    const APInt &WideOffset = Offsets.emplace_back(Offset->Bits.sext(Width));
    IntegerRange FactRange = rangeOf(FactSide);
    if ((Fact.IsSigned != IsSigned && FactRange.smin().isNegative()) ||
        (Widen(lowerBound(FactRange, IsSigned)) + WideOffset)
            .slt(Widen(lowerBound(FullRange, IsSigned))) ||
        (Widen(upperBound(FactRange, IsSigned)) + WideOffset)
            .sgt(Widen(upperBound(FullRange, IsSigned))))
      return false;
  }
  return (Offsets[0] - Offsets[1]).sle(Fact.Kind == RelationKind::Less ? 1 : 0);
}

bool FactSet::proveLessOrEqual(Term Left, Term Right, bool IsSigned) {
  IntegerRange A = rangeOf(Left);
  IntegerRange B = rangeOf(Right);
  if ((IsSigned ? A.smax().sle(B.smin()) : A.umax().ule(B.umin())) ||
      proveEqual(Left, Right) ||
      llvm::any_of(Relations, [&](const Relation &Fact) {
        return followsFrom(Fact, Left, Right, IsSigned);
      }))
    return true;
  if (Left->Width <= NarrowWidth)
    return false;
  IntegerRange Union = A.rangeUnion(B);
  auto ProveTruncated = [&](bool AsSigned) {
    return proveLessOrEqual(Terms->truncate(Left, NarrowWidth),
                            Terms->truncate(Right, NarrowWidth), AsSigned);
  };
  // If both sides are extensions of their low halves, those decide. Extending
  // with zeros turns their unsigned order into both orders of the wide values,
  // and extending with the sign keeps each order as it is.
  return (Union.umax().isIntN(NarrowWidth) &&
          ProveTruncated(/*AsSigned=*/false)) ||
         (Union.smin().isSignedIntN(NarrowWidth) &&
          Union.smax().isSignedIntN(NarrowWidth) && ProveTruncated(IsSigned));
}

bool FactSet::prove(Term Condition, unsigned Depth) {
  if (Condition->isConstant() || Assumed.contains(Condition))
    return !Condition->isConstant() || Condition->Bits.isOne();
  if (std::optional<Relation> Goal = Relation::of(Condition)) {
    auto [Kind, IsSigned, Left, Right] = *Goal;
    if (Kind == RelationKind::Equal)
      return proveEqual(Left, Right);
    return (!Goal->isOrder() || proveLessOrEqual(Left, Right, IsSigned)) &&
           (!Goal->excludesEqual() || proveNotEqual(Left, Right));
  }
  bool Truth = !Condition->is(Op::OpLogicalNot);
  Term Test = Truth ? Condition : Condition->Operands[0];
  if (isFloatComparison(Test->Opcode) && Test->Operands.size() == 2)
    return decideFloatComparison(
               Test, [&](Term Integer) { return rangeOf(Integer); }) == Truth;
  if (!Test->is(Op::OpLogicalAnd) || Depth == MaxConjunctionDepth)
    return false;
  auto Holds = [&](Term Part) {
    return prove(Truth ? Part : Terms->negate(Part), Depth + 1);
  };
  return Truth ? llvm::all_of(Test->Operands, Holds)
               : llvm::any_of(Test->Operands, Holds);
}

FactFinder::FactFinder(const FlowGraph &Flow, TermTable &Terms)
    : Flow(Flow), Terms(Terms), NearestArm(Flow.size(), NoNode),
      NearestSource(Flow.size(), NoNode),
      NearestSourceSkippingLoops(Flow.size(), NoNode),
      NearestJoin(Flow.size(), NoNode) {
  auto Inherit = [&](Table<Node, Node> &Nearest, auto Qualifies) {
    for (Node N : Flow.nodes().withoutFirst())
      if (Flow.isReachable(N))
        Nearest[N] = Qualifies(N) ? N : Nearest[Flow.dominators().parent(N)];
  };
  Inherit(NearestArm, [&](Node N) {
    ArrayRef<FlowGraph::Edge> Incoming = Flow.incoming(N);
    if (Incoming.size() != 1 ||
        !isa_and_nonnull<spirv::BranchConditionalOp>(Incoming[0].Terminator))
      return false;
    FactsOfSource[N].push_back(conditionOf(Incoming[0]));
    return true;
  });
  Inherit(NearestJoin, [&](Node N) {
    return Flow.incoming(N).size() > 1 && Flow.incoming(N).back().From < N;
  });
  DenseMap<Node, Node> BeforeLoop;
  for (const LoopView &Loop : findLoops(Flow)) {
    FactsOfSource.try_emplace(Loop.Header);
    boundIterations(Loop);
    BeforeLoop[Loop.Merge] = Loop.Entry->From;
  }
  Inherit(NearestSource, [&](Node N) { return FactsOfSource.contains(N); });
  for (Node N : Flow.nodes().withoutFirst())
    if (auto Entry = BeforeLoop.find(N); Entry != BeforeLoop.end())
      NearestSourceSkippingLoops[N] = NearestSourceSkippingLoops[Entry->second];
    else if (Flow.isReachable(N))
      NearestSourceSkippingLoops[N] =
          FactsOfSource.contains(N)
              ? N
              : NearestSourceSkippingLoops[Flow.dominators().parent(N)];
}

Term FactFinder::conditionOf(const FlowGraph::Edge &Taken) const {
  Term Condition = Terms[Taken.Terminator->getOperand(0)];
  return Taken.Number == FirstJump ? Condition : Terms.negate(Condition);
}

/// Adds the invariants that follow from a test for inequality. If a loop goes
/// round only while `Total - iteration` is not zero, and Total does not change
/// in the loop, then the iteration never passes Total. For a constant total the
/// step may be larger: `12 - 4 * iteration` keeps the iteration at most 3.
void FactFinder::boundIterations(const LoopView &Loop) {
  constexpr unsigned MaxTests = 4;
  Term Iteration = Terms.iteration(Loop.Header);
  if (!Iteration || !Flow.isReachable(Loop.Back->From))
    return;
  FactSet OnBackEdge(Terms);
  if (isa<spirv::BranchConditionalOp>(Loop.Back->Terminator))
    OnBackEdge.assume(conditionOf(*Loop.Back));
  Node Arm = NearestArm[Loop.Back->From];
  for (unsigned Count = 0; Count < MaxTests && Loop.contains(Arm); ++Count) {
    OnBackEdge.assume(FactsOfSource[Arm].front());
    Arm = NearestArm[Flow.incoming(Arm)[0].From];
  }
  for (const Relation &Test : OnBackEdge.relations()) {
    if (!Test.excludesEqual() || Test.Left->Width > Iteration->Width)
      continue;
    Term Elapsed = Terms.truncate(Iteration, Test.Left->Width);
    auto AddBound = [&](Term Low, Term High) {
      FactsOfSource[Loop.Header].push_back(
          Terms.compare(Op::OpULessThanEqual, Low, High));
    };
    for (Term Remaining : {Terms.subtract(Test.Left, Test.Right),
                           Terms.subtract(Test.Right, Test.Left)})
      if (Term Total = Terms.add(Remaining, Elapsed, APInt(Elapsed->Width, 1));
          Total->LastDefinition < Loop.Header) {
        AddBound(Elapsed, Total);
        AddBound(Remaining, Total);
      } else if (Remaining->Kind == TermKind::Sum &&
                 ArrayRef(Remaining->Operands) == ArrayRef(Elapsed) &&
                 Remaining->Bits.urem(-Remaining->Factors[0]).isZero()) {
        AddBound(Elapsed,
                 Terms.constant(Remaining->Bits.udiv(-Remaining->Factors[0])));
      }
  }
}

void FactFinder::collect(Node N, FactSet &Facts) const {
  assert(Flow.isReachable(N) && "only a reachable node has dominators");
  constexpr size_t MaxSources = 48;
  // Past this many sources, those in loops that have ended are passed over. A
  // long row of loops would otherwise hide the one test that guards them all.
  constexpr size_t NearSources = 8;
  SmallVector<Node> Sources;
  for (Node At = NearestSource[N]; At != NoNode && Sources.size() < MaxSources;
       At = (Sources.size() < NearSources
                 ? NearestSource
                 : NearestSourceSkippingLoops)[Flow.dominators().parent(At)])
    Sources.push_back(At);
  for (Node At : llvm::reverse(Sources))
    for (Term Condition : FactsOfSource.at(At))
      Facts.assume(Condition);
}

FactSet FactFinder::at(Node N) const {
  FactSet Facts(Terms);
  collect(N, Facts);
  return Facts;
}

std::vector<CaseSplit> FactFinder::caseSplitsAt(Node N) const {
  constexpr size_t MaxJoins = 2;
  constexpr size_t MaxEdges = 4;
  constexpr size_t MaxPhis = 16;
  FactSet Common = at(N);
  std::vector<CaseSplit> Splits{{Common}};
  for (Node Join = NearestJoin[N];
       Join != NoNode && Splits.size() <= MaxJoins &&
       Flow.incoming(Join).size() <= MaxEdges;
       Join = NearestJoin[Flow.dominators().parent(Join)]) {
    Splits.emplace_back();
    for (const FlowGraph::Edge &E : Flow.incoming(Join)) {
      if (!Flow.isReachable(E.From))
        continue;
      FactSet &Case = Splits.back().emplace_back(Common);
      collect(E.From, Case);
      if (isa<spirv::BranchConditionalOp>(E.Terminator))
        Case.assume(conditionOf(E));
      for (BlockArgument Phi : Flow.arguments(Join).take_front(MaxPhis))
        if (Terms[Phi]->Width > 1 && Terms.isExact(Phi))
          Case.assume(Terms.compare(Op::OpIEqual, Terms[Phi],
                                    Terms[E.operand(Phi).get()]));
    }
  }
  return Splits;
}

} // namespace structurize
