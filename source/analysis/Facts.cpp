// Proves comparisons from others, by a method of our own: by the intervals of
// their sides, or from one fact whose sides differ from theirs by constants.
//
//      i < n, so i + 1 does not wrap round, so i + 1 <= n.
//      With i + 1 != n as well, i + 1 < n.

#include "analysis/Facts.h"

namespace structurize {

/// Of the recursion into a term.
static constexpr unsigned DeepestTerm = 8;
/// The width from which LLVM widens counters.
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
    return Relation{Negates ? Kind::Unequal : Kind::Equal, false, Left, Right};
  return Negates ? Relation{Kind::AtMost, IsSigned, Right, Left}
                 : Relation{Kind::Less, IsSigned, Left, Right};
}

void Facts::assume(Term Condition, unsigned Depth) {
  if (!Known.insert(Condition).second)
    return;
  if (Condition->is(Op::OpLogicalAnd) && Depth < DeepestTerm / 2)
    for (Term Part : Condition->Operands)
      assume(Part, Depth + 1);
  if (std::optional<Relation> Own = Relation::of(Condition)) {
    Relations.push_back(*Own);
    for (auto [Side, IsLeft] :
         {std::pair(Own->Left, true), std::pair(Own->Right, false)})
      if (!Side->isConstant())
        Bounds[Values->baseOf(Side)].push_back({*Own, IsLeft});
    Ranges.clear();
  }
}

Facts Facts::with(Term Condition) const {
  Facts More = *this;
  More.assume(Condition);
  return More;
}

static const APInt &lowest(const IntegerRange &Own, bool IsSigned) {
  return IsSigned ? Own.smin() : Own.umin();
}

static const APInt &highest(const IntegerRange &Own, bool IsSigned) {
  return IsSigned ? Own.smax() : Own.umax();
}

/// Where one side of a relation other than != lies, if the other is in Other.
static IntegerRange allowedBy(const Relation &Fact, bool IsLeft,
                              const IntegerRange &Other) {
  if (!Fact.isOrder())
    return Other;
  IntegerRange Any = IntegerRange::maxRange(Fact.Left->Width);
  APInt Low = lowest(IsLeft ? Any : Other, Fact.IsSigned);
  APInt High = highest(IsLeft ? Other : Any, Fact.IsSigned);
  if (Fact.Is == Relation::Kind::Less && Low != High) {
    Low += IsLeft ? 0 : 1;
    High -= IsLeft ? 1 : 0;
  }
  return IntegerRange::range(Low, High, Fact.IsSigned);
}

IntegerRange Facts::rangeOf(Term Of, unsigned Depth) {
  if (Of->isConstant())
    return IntegerRange::constant(Of->Bits);
  IntegerRange Own = IntegerRange::maxRange(Of->Width);
  if (Depth == DeepestTerm)
    return Own;
  // Facts refer to each other, and meet what is known so far.
  if (auto [Found, IsNew] = Ranges.try_emplace(Of, Own); !IsNew)
    return Found->second;
  auto OfOperand = [&](Term Operand) { return rangeOf(Operand, Depth + 1); };
  Own = Ranges.at(Of) = narrowed(Own, inferRange(Of, OfOperand));

  SmallVector<APInt> Excluded;
  for (auto [Fact, IsLeft] : Bounds.lookup(Values->baseOf(Of))) {
    IntegerRange Other = OfOperand(IsLeft ? Fact.Right : Fact.Left);
    APInt Shift =
        Terms::offsetOf(Of) - Terms::offsetOf(IsLeft ? Fact.Left : Fact.Right);
    if (Fact.Is != Relation::Kind::Unequal)
      Own = narrowed(Own, shifted(allowedBy(Fact, IsLeft, Other), Shift));
    else if (std::optional<APInt> Bits = Other.getConstantValue())
      Excluded.push_back(*Bits + Shift);
  }
  for (const APInt &Bits : Excluded)
    Own = without(Own, Bits);
  return Ranges.at(Of) = Own;
}

/// Whether the sides of Fact are that far apart, in either direction. Those of
/// a wider one count if no bits are lost.
bool Facts::hasDifference(const Relation &Fact, Term Difference) {
  if (Fact.Left->Width < Difference->Width)
    return false;
  for (Term Own : {Values->subtract(Fact.Left, Fact.Right),
                   Values->subtract(Fact.Right, Fact.Left)}) {
    Term Narrow = Values->truncate(Own, Difference->Width);
    if ((Narrow == Difference ||
         Narrow ==
             Values->scale(Difference, APInt::getAllOnes(Narrow->Width))) &&
        (Narrow == Own || Fact.Is == Relation::Kind::Equal ||
         rangeOf(Own).umax().isIntN(Narrow->Width)))
      return true;
  }
  return false;
}

bool Facts::proveEqual(Term Left, Term Right) {
  if (Left == Right || Left->Width == 0)
    return Left == Right;
  if (Left->Width == 1)
    return (prove(Left) && prove(Right)) ||
           (prove(Values->negate(Left)) && prove(Values->negate(Right)));
  if (std::optional<APInt> Bits = rangeOf(Left).getConstantValue())
    if (Bits == rangeOf(Right).getConstantValue())
      return true;
  Term Difference = Values->subtract(Left, Right);
  return llvm::any_of(Relations, [&](const Relation &Fact) {
    return Fact.Is == Relation::Kind::Equal && hasDifference(Fact, Difference);
  });
}

/// As 2 * x + 1 does.
static bool hasFixedBit(Term Of) {
  return Of->Is == TermNode::Kind::Sum && !Of->Bits.isZero() &&
         llvm::all_of(Of->Factors, [&](const APInt &Factor) {
           return Factor.countr_zero() > Of->Bits.countr_zero();
         });
}

bool Facts::proveUnequal(Term Left, Term Right) {
  Term Difference = Values->subtract(Left, Right);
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

  // A difference is not zero if its low bits are not, or those of what it is a
  // small multiple of.
  Term Zero = Values->constant(APInt::getZero(NarrowWidth));
  if (proveUnequal(Values->truncate(Left, NarrowWidth),
                   Values->truncate(Right, NarrowWidth)))
    return true;
  if (Difference->Is != TermNode::Kind::Sum || Difference->Operands.empty())
    return false;
  APInt Unit = Difference->Factors[0].abs();
  Term Count = Values->constant(Difference->Bits.sdiv(Unit));
  for (auto [Part, Factor] :
       llvm::zip(Difference->Operands, Difference->Factors))
    Count = Values->add(Count, Part, Factor.sdiv(Unit));
  return Unit.countr_zero() <= Left->Width - NarrowWidth &&
         Values->scale(Count, Unit) == Difference &&
         proveUnequal(Values->truncate(Count, NarrowWidth), Zero);
}

/// Whether Left <= Right, as they are the sides of Fact plus constants, and
/// neither sum wraps round.
bool Facts::followsFrom(const Relation &Fact, Term Left, Term Right,
                        bool IsSigned) {
  if (!Fact.isOrder() || Fact.Left->Width != Left->Width)
    return false;
  // Two more bits hold the sums as they are.
  unsigned Width = Left->Width + 2;
  auto Widen = [&](const APInt &Bits) {
    return IsSigned ? Bits.sext(Width) : Bits.zext(Width);
  };
  IntegerRange Any = IntegerRange::maxRange(Left->Width);
  SmallVector<APInt, 2> Offsets;
  for (auto [Own, Side] :
       {std::pair(Left, Fact.Left), std::pair(Right, Fact.Right)}) {
    Term Offset = Values->subtract(Own, Side);
    if (!Offset->isConstant())
      return false;
    const APInt &By = Offsets.emplace_back(Offset->Bits.sext(Width));
    IntegerRange Before = rangeOf(Side);
    if ((Fact.IsSigned != IsSigned && Before.smin().isNegative()) ||
        (Widen(lowest(Before, IsSigned)) + By)
            .slt(Widen(lowest(Any, IsSigned))) ||
        (Widen(highest(Before, IsSigned)) + By)
            .sgt(Widen(highest(Any, IsSigned))))
      return false;
  }
  return (Offsets[0] - Offsets[1]).sle(Fact.Is == Relation::Kind::Less ? 1 : 0);
}

bool Facts::proveAtMost(Term Left, Term Right, bool IsSigned) {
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
  IntegerRange Both = A.rangeUnion(B);
  auto InNarrow = [&](bool AsSigned) {
    return proveAtMost(Values->truncate(Left, NarrowWidth),
                       Values->truncate(Right, NarrowWidth), AsSigned);
  };
  // Extending by the sign keeps both orders.
  return (Both.umax().isIntN(NarrowWidth) && InNarrow(false)) ||
         (Both.smin().isSignedIntN(NarrowWidth) &&
          Both.smax().isSignedIntN(NarrowWidth) && InNarrow(IsSigned));
}

bool Facts::prove(Term Condition, unsigned Depth) {
  if (Condition->isConstant() || Known.contains(Condition))
    return !Condition->isConstant() || Condition->Bits.isOne();
  if (std::optional<Relation> Goal = Relation::of(Condition)) {
    auto [Is, IsSigned, Left, Right] = *Goal;
    if (Is == Relation::Kind::Equal)
      return proveEqual(Left, Right);
    return (!Goal->isOrder() || proveAtMost(Left, Right, IsSigned)) &&
           (!Goal->excludesEqual() || proveUnequal(Left, Right));
  }
  bool Truth = !Condition->is(Op::OpLogicalNot);
  Term Test = Truth ? Condition : Condition->Operands[0];
  if (isRealComparison(Test->Opcode) && Test->Operands.size() == 2)
    return decideReals(Test, [&](Term Of) { return rangeOf(Of); }) == Truth;
  if (!Test->is(Op::OpLogicalAnd) || Depth == DeepestTerm / 2)
    return false;
  auto Holds = [&](Term Part) {
    return prove(Truth ? Part : Values->negate(Part), Depth + 1);
  };
  return Truth ? llvm::all_of(Test->Operands, Holds)
               : llvm::any_of(Test->Operands, Holds);
}

FactFinder::FactFinder(const FlowGraph &Flow, Terms &Values)
    : Flow(Flow), Values(Values), LastArm(Flow.size(), NoNode),
      LastSource(Flow.size(), NoNode), LastOpenSource(Flow.size(), NoNode),
      LastJoin(Flow.size(), NoNode) {
  auto Inherit = [&](Table<Node, Node> &Last, auto IsOwn) {
    for (Node N : Flow.nodes().withoutFirst())
      if (Flow.isReachable(N))
        Last[N] = IsOwn(N) ? N : Last[Flow.dominators().parent(N)];
  };
  Inherit(LastArm, [&](Node N) {
    ArrayRef<FlowGraph::Edge> Incoming = Flow.incoming(N);
    if (Incoming.size() != 1 ||
        !isa_and_nonnull<spirv::BranchConditionalOp>(Incoming[0].Terminator))
      return false;
    Learnt[N].push_back(conditionOf(Incoming[0]));
    return true;
  });
  Inherit(LastJoin, [&](Node N) {
    return Flow.incoming(N).size() > 1 && Flow.incoming(N).back().From < N;
  });
  DenseMap<Node, Node> BeforeLoop;
  for (const LoopView &Loop : findLoops(Flow)) {
    Learnt.try_emplace(Loop.Header);
    boundIterations(Loop);
    BeforeLoop[Loop.Merge] = Loop.Entry->From;
  }
  Inherit(LastSource, [&](Node N) { return Learnt.contains(N); });
  for (Node N : Flow.nodes().withoutFirst())
    if (auto Entry = BeforeLoop.find(N); Entry != BeforeLoop.end())
      LastOpenSource[N] = LastOpenSource[Entry->second];
    else if (Flow.isReachable(N))
      LastOpenSource[N] =
          Learnt.contains(N) ? N : LastOpenSource[Flow.dominators().parent(N)];
}

Term FactFinder::conditionOf(const FlowGraph::Edge &Taken) const {
  Term Condition = Values[Taken.Terminator->getOperand(0)];
  return Taken.Number == FirstJump ? Condition : Values.negate(Condition);
}

/// If a loop goes round only while All - step * iteration is not zero, the
/// iteration never passes All / step.
void FactFinder::boundIterations(const LoopView &Loop) {
  constexpr unsigned LastTests = 4;
  Term Iteration = Values.iteration(Loop.Header);
  if (!Iteration || !Flow.isReachable(Loop.Back->From))
    return;
  Facts Passed(Values);
  if (isa<spirv::BranchConditionalOp>(Loop.Back->Terminator))
    Passed.assume(conditionOf(*Loop.Back));
  Node Arm = LastArm[Loop.Back->From];
  for (unsigned Count = 0; Count < LastTests && Loop.contains(Arm); ++Count) {
    Passed.assume(Learnt[Arm].front());
    Arm = LastArm[Flow.incoming(Arm)[0].From];
  }
  for (const Relation &Test : Passed.relations()) {
    if (!Test.excludesEqual() || Test.Left->Width > Iteration->Width)
      continue;
    Term Done = Values.truncate(Iteration, Test.Left->Width);
    auto Learn = [&](Term Low, Term High) {
      Learnt[Loop.Header].push_back(
          Values.compare(Op::OpULessThanEqual, Low, High));
    };
    for (Term Rest : {Values.subtract(Test.Left, Test.Right),
                      Values.subtract(Test.Right, Test.Left)})
      if (Term All = Values.add(Rest, Done, APInt(Done->Width, 1));
          All->Latest < Loop.Header) {
        Learn(Done, All);
        Learn(Rest, All);
      } else if (Rest->Is == TermNode::Kind::Sum &&
                 ArrayRef(Rest->Operands) == ArrayRef(Done) &&
                 Rest->Bits.urem(-Rest->Factors[0]).isZero()) {
        Learn(Done, Values.constant(Rest->Bits.udiv(-Rest->Factors[0])));
      }
  }
}

void FactFinder::collect(Node N, Facts &Into) const {
  constexpr size_t MostSources = 48;
  // Beyond these, loops that have ended would crowd out a guard over them all.
  constexpr size_t Nearest = 8;
  SmallVector<Node> Sources;
  for (Node At = LastSource[N]; At != NoNode && Sources.size() < MostSources;
       At = (Sources.size() < Nearest
                 ? LastSource
                 : LastOpenSource)[Flow.dominators().parent(At)])
    Sources.push_back(At);
  for (Node At : llvm::reverse(Sources))
    for (Term Condition : Learnt.at(At))
      Into.assume(Condition);
}

Facts FactFinder::at(Node N) const {
  Facts Found(Values);
  collect(N, Found);
  return Found;
}

std::vector<std::vector<Facts>> FactFinder::casesAt(Node N) const {
  constexpr size_t MostJoins = 2;
  constexpr size_t MostEdges = 4;
  constexpr size_t MostPhis = 16;
  Facts Common = at(N);
  std::vector<std::vector<Facts>> Found{{Common}};
  for (Node Join = LastJoin[N]; Join != NoNode && Found.size() <= MostJoins &&
                                Flow.incoming(Join).size() <= MostEdges;
       Join = LastJoin[Flow.dominators().parent(Join)]) {
    Found.emplace_back();
    for (const FlowGraph::Edge &E : Flow.incoming(Join)) {
      if (!Flow.isReachable(E.From))
        continue;
      Facts &Own = Found.back().emplace_back(Common);
      collect(E.From, Own);
      if (isa<spirv::BranchConditionalOp>(E.Terminator))
        Own.assume(conditionOf(E));
      for (BlockArgument Phi : Flow.arguments(Join).take_front(MostPhis))
        if (Values[Phi]->Width > 1 && Values.isExact(Phi))
          Own.assume(Values.compare(Op::OpIEqual, Values[Phi],
                                    Values[E.operand(Phi).get()]));
    }
  }
  return Found;
}

} // namespace structurize
