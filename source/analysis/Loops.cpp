// Finds counters and exit tests, and solves them for a trip count.

#include "analysis/Loops.h"

namespace structurize {

std::vector<LoopView> findLoops(const FlowGraph &Flow) {
  std::vector<LoopView> Loops;
  for (ConstructOpInterface Construct : constructsOf(Flow)) {
    if (!Construct.isLoop())
      continue;
    Node Header = Flow.nodeOf(Construct.getHeader());
    ArrayRef<FlowGraph::Edge> Incoming = Flow.incoming(Header);
    Loops.push_back({Header, Flow.nodeOf(Construct.getMerge()),
                     &Incoming.front(), &Incoming.back()});
  }
  return Loops;
}

bool onlyPassesOn(const FlowGraph &Flow, Node N) {
  return Flow.graph().successors(N).size() == 1 &&
         llvm::all_of(Flow.ops(N), [](Operation &Inst) {
           return isa<LabelOp>(Inst) || isGlobal(&Inst) ||
                  debugOpOf(&Inst) != DebugOp::None;
         });
}

/// What V adds to Phi, if it is Phi plus or minus constants.
static std::optional<APInt> offsetFrom(Value Phi, Value V) {
  constexpr unsigned LongestChain = 8;
  APInt Sum = APInt::getZero(Phi.getType().getIntOrFloatBitWidth());
  for (unsigned Length = 0; V != Phi; ++Length) {
    Operation *Step = V.getDefiningOp();
    if (!Step || Length == LongestChain || !isScalarArithmetic(Step) ||
        (opcodeOf(Step) != Op::OpIAdd && opcodeOf(Step) != Op::OpISub))
      return std::nullopt;
    bool Adds = opcodeOf(Step) == Op::OpIAdd;
    unsigned Varying = Adds && constantOf(Step->getOperand(0)) ? 1 : 0;
    std::optional<APInt> Amount = constantOf(Step->getOperand(1 - Varying));
    if (!Amount || Amount->getBitWidth() != Sum.getBitWidth())
      return std::nullopt;
    Sum += Adds ? *Amount : -*Amount;
    V = Step->getOperand(Varying);
  }
  return Sum;
}

SmallVector<Counter> findCounters(const FlowGraph &Flow, const LoopView &Loop) {
  SmallVector<Counter> Counters;
  for (BlockArgument Phi : Flow.arguments(Loop.Header)) {
    Value Next = Loop.Back->operand(Phi).get();
    if (Phi.getType().isInteger())
      if (std::optional<APInt> Step = offsetFrom(Phi, Next);
          Step && !Step->isZero())
        Counters.push_back({Phi, Loop.Entry->operand(Phi).get(), Next, *Step});
  }
  return Counters;
}

bool isExact(const Counter &Own, const ValueRules &Rules) {
  for (Value Step = Own.Next; Rules.traits(Step).isExact();) {
    if (Step == Own.Phi)
      return true;
    Operation *Sum = Step.getDefiningOp();
    Step = Sum->getOperand(constantOf(Sum->getOperand(0)) ? 1 : 0);
  }
  return false;
}

/// Whether From leads to To through nothing but empty nodes.
static bool leadsStraightTo(const FlowGraph &Flow, Node From, Node To) {
  while (From != To && onlyPassesOn(Flow, From)) {
    Node Next = Flow.graph().successors(From)[0];
    if (Next <= From && Next != To)
      return false;
    From = Next;
  }
  return From == To;
}

SmallVector<ExitTest> findExitTests(const FlowGraph &Flow,
                                    const LoopView &Loop) {
  SmallVector<ExitTest> Tests;
  if (!Flow.isReachable(Loop.Back->From))
    return Tests;
  for (Node N = Loop.Back->From; N >= Loop.Header;
       N = Flow.dominators().parent(N)) {
    auto Branch = dyn_cast<spirv::BranchConditionalOp>(Flow.boundary(N));
    if (!Branch)
      continue;
    ArrayRef<Node> Next = Flow.graph().successors(N);
    for (unsigned Out : {0, 1})
      if (leadsStraightTo(Flow, Next[Out], Loop.Merge))
        Tests.push_back({N, Branch, Out == 1,
                         leadsStraightTo(Flow, Next[1 - Out], Loop.Header)});
  }
  std::reverse(Tests.begin(), Tests.end());
  return Tests;
}

/// The least k for which First + k * Step equals Bound, modulo the width.
static std::optional<APInt>
stepsUntilEqual(const APInt &First, const APInt &Step, const APInt &Bound) {
  APInt Distance = Bound - First;
  unsigned Twos = Step.countr_zero();
  if (Distance.countr_zero() < Twos)
    return std::nullopt;
  APInt Steps = Distance.lshr(Twos) * Step.lshr(Twos).multiplicativeInverse();
  return Steps.getLoBits(Step.getBitWidth() - Twos);
}

/// The least k for which the predicate fails on First + k * Step and Bound.
static std::optional<APInt> stepsWhile(Op Predicate, APInt First,
                                       const APInt &Step, APInt Bound) {
  auto Holds = [&, Bound](const APInt &V) {
    return evaluate(Predicate, {V, Bound}, 1) == APInt(1, 1);
  };
  APInt Start = First;
  unsigned Width = Step.getBitWidth();
  if (!Holds(First))
    return APInt::getZero(Width);
  if (Predicate == Op::OpIEqual)
    return APInt(Width, 1);
  if (Predicate == Op::OpINotEqual)
    return stepsUntilEqual(First, Step, Bound);

  // It holds on an interval. Bias signed numbers, so that they order as
  // unsigned.
  bool IsSigned = opcodeName(Predicate).starts_with("S");
  bool IsUpper = opcodeName(Predicate).contains("Less");
  if (!Holds(Bound))
    Bound += IsUpper ? APInt::getAllOnes(Width) : APInt(Width, 1);
  if (IsSigned) {
    First.flipBit(Width - 1);
    Bound.flipBit(Width - 1);
  }
  APInt Room = Step.isNegative()
                   ? First - (IsUpper ? APInt::getZero(Width) : Bound)
                   : (IsUpper ? Bound : APInt::getAllOnes(Width)) - First;
  APInt Steps = Room.udiv(Step.abs()) + 1;
  if (Holds(Start + Steps * Step))
    return std::nullopt;
  return Steps;
}

static std::optional<APInt> passesOf(const ExitTest &Test,
                                     ArrayRef<Counter> Counters) {
  std::optional<Comparison> Stay =
      Comparison::of(Test.Branch->getOperand(0), Test.StaysOn);
  if (Stay && constantOf(Stay->Left))
    Stay = Stay->swapped();
  std::optional<APInt> Bound = Stay ? constantOf(Stay->Right) : std::nullopt;
  if (!Stay || !Bound)
    return std::nullopt;
  for (const Counter &Own : Counters) {
    std::optional<APInt> Start = constantOf(Own.Start);
    std::optional<APInt> Offset = offsetFrom(Own.Phi, Stay->Left);
    if (Start && Offset && Start->getBitWidth() == Bound->getBitWidth())
      return stepsWhile(Stay->Predicate, *Start + *Offset, Own.Step, *Bound);
  }
  return std::nullopt;
}

/// Whether the loop does any work before a test in its first branch: anything
/// but compute that test, and step the counter in it.
static bool worksBefore(const FlowGraph &Flow, const LoopView &Loop,
                        const ExitTest &Test) {
  DenseSet<Operation *> OfTest;
  DenseSet<Value> Seen;
  for (SmallVector<Value> Work{Test.Branch->getOperand(0)}; !Work.empty();) {
    Value Next = Work.pop_back_val();
    Operation *Source = Next.getDefiningOp();
    if (!Seen.insert(Next).second)
      continue;
    if (Source && Loop.contains(Flow.nodeOf(Source))) {
      OfTest.insert(Source);
      llvm::append_range(Work, Source->getOperands());
    } else if (Next.getParentBlock() == Flow.block(Loop.Header) && !Source) {
      Work.push_back(Loop.Back->operand(cast<BlockArgument>(Next)).get());
    }
  }
  for (Node N : IndexRange(Loop.Header, Test.At + 1))
    for (Operation &Inst : Flow.ops(N))
      if (!OfTest.contains(&Inst) && !isa<LabelOp>(Inst) && !isGlobal(&Inst) &&
          !isNonSemantic(&Inst) &&
          !Inst.hasTrait<mlir::OpTrait::ConstantLike>())
        return true;
  return false;
}

std::optional<TripCount> findTripCount(const FlowGraph &Flow,
                                       const LoopView &Loop) {
  SmallVector<Counter> Counters = findCounters(Flow, Loop);
  if (Counters.empty())
    return std::nullopt;
  Node FirstBranch = Loop.Header;
  while (Flow.graph().successors(FirstBranch).size() == 1 &&
         Loop.contains(FirstBranch + 1))
    ++FirstBranch;

  std::optional<TripCount> Least;
  for (const ExitTest &Test : findExitTests(Flow, Loop)) {
    std::optional<APInt> Passes = passesOf(Test, Counters);
    if (!Passes || Passes->getZExtValue() == UINT64_MAX)
      continue;
    bool IsBeforeBody = Test.At == FirstBranch && !Test.IsAtLatch &&
                        !worksBefore(Flow, Loop, Test);
    uint64_t Trips = Passes->getZExtValue() + (IsBeforeBody ? 0 : 1);
    if (!Least || Trips < Least->Trips)
      Least = TripCount{Trips, true};
  }
  auto EndsFunction = [&](Node N) {
    return Flow.graph().successors(N).empty() && Flow.isReachable(N);
  };
  if (Least)
    Least->IsExact =
        Flow.incoming(Loop.Merge).size() == 1 &&
        llvm::none_of(IndexRange(Loop.Header, Loop.Merge), EndsFunction);
  return Least;
}

} // namespace structurize
