// Finds the counters of a loop, and solves its exit tests for a trip count.
//
//   for (i = 2; i < 11; i += 3)
//     work();
//
// The counter's value in iteration k is 2 + 3 * k, and the least k for which
// the test fails is 3. The test comes before the body, so there are 3 trips. If
// the loop did any work before that test, it would count as having 4, because
// the iteration that leaves has started too.
//
// Only tests that dominate the latch are solved. No iteration can get round
// those, so each gives an upper bound whatever else the loop does.

#include "passes/analysis/Loops.h"

namespace structurize {
namespace {

/// A branch that dominates a loop's latch, and one of whose edges leads to the
/// merge block through nothing but empty nodes.
struct CountingExit {
  Node At;
  spirv::BranchConditionalOp Branch;
  /// The value of the condition for which the loop goes on.
  bool StaysOn;
  /// Whether nothing stands between the branch and the next iteration.
  bool IsAtLatch;
};

} // namespace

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

/// Whether N does nothing but jump to one other node.
static bool isForwardingNode(const FlowGraph &Flow, Node N) {
  return Flow.graph().successors(N).size() == 1 &&
         llvm::all_of(Flow.ops(N), [](Operation &Inst) {
           return isa<LabelOp>(Inst) || isGlobal(&Inst) ||
                  debugOpOf(&Inst) != DebugOp::None;
         });
}

/// Splits the integer V into a block argument and an offset, if V comes from
/// one by adding and subtracting constants.
static std::optional<std::pair<Value, APInt>> splitOffset(Value V) {
  constexpr unsigned MaxChainLength = 8;
  APInt Sum = APInt::getZero(V.getType().getIntOrFloatBitWidth());
  for (unsigned Length = 0; V.getDefiningOp(); ++Length) {
    Operation *Step = V.getDefiningOp();
    if (Length == MaxChainLength || !isScalarArithmetic(Step) ||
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
  if (V.getType().getIntOrFloatBitWidth() != Sum.getBitWidth())
    return std::nullopt;
  return std::pair(V, Sum);
}

SmallVector<Counter> findCounters(const FlowGraph &Flow, const LoopView &Loop) {
  SmallVector<Counter> Counters;
  for (BlockArgument Phi : Flow.arguments(Loop.Header)) {
    Value Next = Loop.Back->operand(Phi).get();
    if (Phi.getType().isInteger())
      if (auto Step = splitOffset(Next);
          Step && Step->first == Phi && !Step->second.isZero())
        Counters.push_back(
            {Phi, Loop.Entry->operand(Phi).get(), Next, Step->second});
  }
  return Counters;
}

bool isExact(const Counter &Induction, const ValueRules &Rules) {
  for (Value Step = Induction.Next; Rules.traits(Step).isExact();) {
    if (Step == Induction.Phi)
      return true;
    Operation *Sum = Step.getDefiningOp();
    Step = Sum->getOperand(constantOf(Sum->getOperand(0)) ? 1 : 0);
  }
  return false;
}

/// Whether From leads to To through nothing but empty nodes.
static bool leadsStraightTo(const FlowGraph &Flow, Node From, Node To) {
  while (From != To && isForwardingNode(Flow, From)) {
    Node Next = Flow.graph().successors(From)[0];
    if (Next <= From && Next != To)
      return false;
    From = Next;
  }
  return From == To;
}

/// Returns them in the order in which they run.
static SmallVector<CountingExit> findCountingExits(const FlowGraph &Flow,
                                                   const LoopView &Loop) {
  SmallVector<CountingExit> Tests;
  if (!Flow.isReachable(Loop.Back->From))
    return Tests;
  for (Node N = Loop.Back->From; N >= Loop.Header;
       N = Flow.dominators().parent(N)) {
    auto Branch = dyn_cast<spirv::BranchConditionalOp>(Flow.boundary(N));
    if (!Branch)
      continue;
    ArrayRef<Node> Successors = Flow.graph().successors(N);
    for (unsigned ExitIndex : {0, 1})
      if (leadsStraightTo(Flow, Successors[ExitIndex], Loop.Merge))
        Tests.push_back(
            {N, Branch, ExitIndex == 1,
             leadsStraightTo(Flow, Successors[1 - ExitIndex], Loop.Header)});
  }
  std::reverse(Tests.begin(), Tests.end());
  return Tests;
}

/// The least k for which First + k * Step equals Bound, modulo the width. With
/// Step = odd * 2^n there is one only if 2^n divides the distance, and it is
/// found by multiplying with the inverse of the odd factor.
static std::optional<APInt>
stepsUntilEqual(const APInt &First, const APInt &Step, const APInt &Bound) {
  APInt Distance = Bound - First;
  unsigned TrailingZeros = Step.countr_zero();
  if (Distance.countr_zero() < TrailingZeros)
    return std::nullopt;
  APInt Steps = Distance.lshr(TrailingZeros) *
                Step.lshr(TrailingZeros).multiplicativeInverse();
  return Steps.getLoBits(Step.getBitWidth() - TrailingZeros);
}

/// The least k for which Predicate(First + k * Step, Bound) is false. Returns
/// nothing if the counter wraps round into values for which it is true again.
static std::optional<APInt> stepsWhile(Op Predicate, APInt First,
                                       const APInt &Step, APInt Bound) {
  assert(!Step.isZero() && "a counter has to change");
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

  // An order holds on an interval that ends at Bound on one side. Make
  // that bound inclusive, and flip the sign bits of signed numbers so that they
  // are ordered like unsigned ones.
  bool IsSigned = predicateTraits(Predicate).isSigned();
  bool IsUpperBound = predicateTraits(Predicate).holdsIfLess();
  if (!Holds(Bound))
    Bound += IsUpperBound ? APInt::getAllOnes(Width) : APInt(Width, 1);
  if (IsSigned) {
    First.flipBit(Width - 1);
    Bound.flipBit(Width - 1);
  }
  APInt DistanceToEnd =
      Step.isNegative()
          ? First - (IsUpperBound ? APInt::getZero(Width) : Bound)
          : (IsUpperBound ? Bound : APInt::getAllOnes(Width)) - First;
  APInt Steps = DistanceToEnd.udiv(Step.abs()) + 1;
  if (Holds(Start + Steps * Step))
    return std::nullopt;
  return Steps;
}

/// How many iterations get past Test before one leaves there.
static std::optional<APInt>
countIterationsPassing(const CountingExit &Test,
                       const DenseMap<Value, Counter> &CounterOfPhi) {
  std::optional<IntegerComparison> Stay =
      IntegerComparison::of(Test.Branch->getOperand(0), Test.StaysOn);
  if (Stay && constantOf(Stay->Left))
    Stay = Stay->swapped();
  std::optional<APInt> Bound = Stay ? constantOf(Stay->Right) : std::nullopt;
  if (!Stay || !Bound || !Stay->Left.getType().isInteger())
    return std::nullopt;
  auto Tested = splitOffset(Stay->Left);
  auto It = Tested ? CounterOfPhi.find(Tested->first) : CounterOfPhi.end();
  if (!Tested || It == CounterOfPhi.end())
    return std::nullopt;
  std::optional<APInt> Start = constantOf(It->second.Start);
  if (!Start || Start->getBitWidth() != Bound->getBitWidth())
    return std::nullopt;
  return stepsWhile(Stay->Predicate, *Start + Tested->second, It->second.Step,
                    *Bound);
}

/// Whether the loop does any work before Test, which is its first branch.
/// Computing the condition and stepping the counters that it reads is not work.
static bool worksBefore(const FlowGraph &Flow, const LoopView &Loop,
                        const CountingExit &Test) {
  DenseSet<Operation *> ConditionOps;
  DenseSet<Value> Visited;
  for (SmallVector<Value> Worklist{Test.Branch->getOperand(0)};
       !Worklist.empty();) {
    Value V = Worklist.pop_back_val();
    Operation *Definition = V.getDefiningOp();
    if (!Visited.insert(V).second)
      continue;
    if (Definition && Loop.contains(Flow.nodeOf(Definition))) {
      ConditionOps.insert(Definition);
      llvm::append_range(Worklist, Definition->getOperands());
    } else if (V.getParentBlock() == Flow.block(Loop.Header) && !Definition) {
      Worklist.push_back(Loop.Back->operand(cast<BlockArgument>(V)).get());
    }
  }
  for (Node N : IndexRange(Loop.Header, Test.At + 1))
    for (Operation &Inst : Flow.ops(N))
      if (!ConditionOps.contains(&Inst) && !isa<LabelOp>(Inst) &&
          !isGlobal(&Inst) && !isNonSemantic(&Inst) &&
          !Inst.hasTrait<mlir::OpTrait::ConstantLike>())
        return true;
  return false;
}

std::optional<TripCount> findTripCount(const FlowGraph &Flow,
                                       const LoopView &Loop) {
  DenseMap<Value, Counter> CounterOfPhi;
  for (const Counter &Induction : findCounters(Flow, Loop))
    CounterOfPhi.try_emplace(Induction.Phi, Induction);
  if (CounterOfPhi.empty())
    return std::nullopt;
  Node FirstBranch = Loop.Header;
  while (Flow.graph().successors(FirstBranch).size() == 1 &&
         Loop.contains(FirstBranch + 1))
    ++FirstBranch;

  std::optional<TripCount> Smallest;
  for (const CountingExit &Test : findCountingExits(Flow, Loop)) {
    std::optional<APInt> Passes = countIterationsPassing(Test, CounterOfPhi);
    if (!Passes || Passes->getZExtValue() == UINT64_MAX)
      continue;
    bool IsBeforeBody = Test.At == FirstBranch && !Test.IsAtLatch &&
                        !worksBefore(Flow, Loop, Test);
    uint64_t Trips = Passes->getZExtValue() + (IsBeforeBody ? 0 : 1);
    if (!Smallest || Trips < Smallest->Trips)
      Smallest = TripCount{Trips, /*IsExact=*/true};
  }
  auto EndsFunction = [&](Node N) {
    return Flow.graph().successors(N).empty() && Flow.isReachable(N);
  };
  if (Smallest)
    Smallest->IsExact =
        Flow.incoming(Loop.Merge).size() == 1 &&
        llvm::none_of(IndexRange(Loop.Header, Loop.Merge), EndsFunction);
  return Smallest;
}

} // namespace structurize
