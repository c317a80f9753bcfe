// Finds threadable edges by abstract interpretation. A *walk* starts on an edge
// with the constants that are known there: those that the edge passes to phis,
// and those that the branches before it have established. It goes on through
// nodes that hold nothing but scalar arithmetic, folding that, and through each
// branch whose condition comes out constant.
//
//   A: pc = 1     B: pc = c ? 2 : 3
//           \     /
//      S: switch (pc)
//         1/  2|  3\      (no lane takes the default)
//         X    Y    Z
//
// The walk from A knows that pc is 1, so A's path skips S and ends at X. The
// walk from B is stopped by the switch, but notes that pc would be constant if
// c were. So it is repeated for each value of c, and B's path is split by c
// into one to Y and one to Z.
//
// Skipping those nodes is right because they have no effects, and because a
// walk stops where it could not supply a value of theirs that is used
// elsewhere.
//
// Walks start only from the nodes that are reachable along the paths found so
// far. In the example S is then unreachable, so its edges are never followed.

#include "passes/analysis/ThreadableEdges.h"

#include "engine/Budget.h"
#include "passes/analysis/Arithmetic.h"
#include "passes/analysis/Comparisons.h"
#include "target/spirv/ir/Jumps.h"
#include "target/spirv/ir/ValueRules.h"

#include "llvm/ADT/ImmutableMap.h"
#include "llvm/ADT/SetVector.h"

namespace structurize {
namespace {

using FlowEdge = FlowGraph::Edge;

/// The walks can take quadratic time, since many edges may lead into one long
/// row of tests. Together they get fewer steps than
///   BaseThreadingSteps + ThreadingStepsPerNode * nodes
///                      + ThreadingStepsPerEntry * (edges + phi entries),
/// where a step is a visit to a node, a phi or a value. Once they reach that
/// number, the result is marked as incomplete.
constexpr size_t BaseThreadingSteps = size_t(1) << 22;
constexpr size_t ThreadingStepsPerNode = 128;
constexpr size_t ThreadingStepsPerEntry = 8;

/// What a walk knows of a value.
struct AbstractValue : EdgeValue {
  /// If the value is not constant, another one that may have only a few cases,
  /// each of which might make this one constant.
  Value Selector;
  /// Whether the selector is the condition of a select. A branch on it then
  /// only replaces that select, and does not count as a new test.
  bool IsSelectCondition = false;
};

/// The integers and booleans that are known to be constant, by the address of
/// their value. Versions of the map share memory, so each node can keep one.
using KnownConstants = llvm::ImmutableMap<const void *, uint64_t>;

class ThreadableEdgeFinder {
public:
  ThreadableEdgeFinder(FuncOp Function, const FlowGraph &Flow,
                       const ThreadingLimits &Limits)
      : Flow(Flow), Limits(Limits), Rules(Function),
        MapFactory(/*canonicalize=*/false), Outgoing(Flow.size()),
        MaySkip(Flow.size()), Visited(Flow.size()) {
    for (Node N : Flow.nodes())
      Outgoing[N].resize(Flow.graph().successors(N).size());
    for (Node N : Flow.nodes())
      surveyNode(N);
    // What holds on a back edge is known only after the first sweep, so a
    // second one brings it to the loop's header.
    ConstantsAt =
        Table<Node, KnownConstants>(Flow.size(), MapFactory.getEmptyMap());
    for (int Sweep = 0; Sweep < 2; ++Sweep)
      for (Node N : Flow.nodes().withoutFirst())
        if (Flow.isReachable(N))
          ConstantsAt[N] = findConstantsAt(N);
  }

  ThreadableEdges run() {
    ThreadableEdges Result{.Reachable = BitVector(Flow.size())};
    SmallVector<Node> Worklist;
    auto Reach = [&](Node N) {
      if (!Result.Reachable[N])
        Worklist.push_back(N);
      Result.Reachable.set(N);
    };
    for (Reach(FirstNode); !Worklist.empty() && !Steps.isExceeded();)
      for (const FlowEdge *Start : Outgoing[Worklist.pop_back_val()]) {
        ThreadedPath Path =
            follow(*Start, constantsAfter(ConstantsAt[Start->From], *Start), 0);
        Path.forEachStraightPath(
            [&](const ThreadedPath &Straight) { Reach(Straight.Target); });
        Result.SavedTests += Path.SavedTests;
        if (!Path.SkippedNodes.empty() || Path.Selector)
          Result.Paths.emplace_back(Start, std::move(Path));
      }
    Result.IsComplete = !Steps.isExceeded();
    return Result;
  }

private:
  static bool isTrackedInteger(Type T) {
    return T.isInteger() && T.getIntOrFloatBitWidth() <= 64;
  }

  bool mayFold(Operation *Inst) const {
    return isScalarArithmetic(Inst) &&
           Rules.traits(Inst->getResult(0)).mayFold();
  }

  /// Indexes N's edges and cases, grants its share of the budget, and decides
  /// whether a path may skip it.
  void surveyNode(Node N) {
    for (const FlowEdge &E : Flow.incoming(N))
      Outgoing[E.From][E.Number] = &E;
    Steps.grant(ThreadingStepsPerNode + ThreadingStepsPerEntry *
                                            Flow.incoming(N).size() *
                                            (1 + Flow.arguments(N).size()));
    if (auto Switch = dyn_cast<spirv::SwitchOp>(Flow.boundary(N));
        Switch && isTrackedInteger(Switch.getSelector().getType()))
      for (auto [Index, Literal] : llvm::enumerate(caseLiterals(Switch))) {
        JumpOfLiteral.try_emplace({N, Literal}, JumpNumber(Index + 1));
        LiteralOfJump[{N, JumpNumber(Index + 1)}] = Literal.getZExtValue();
      }

    MaySkip[N] = N != 0 && !Outgoing[N].empty() &&
                 (Limits.Unskippable.empty() || !Limits.Unskippable[N]) &&
                 llvm::all_of(Flow.arguments(N),
                              [&](Value Phi) {
                                return Rules.carryRules(Phi).alwaysFitsPhi();
                              }) &&
                 llvm::all_of(Flow.ops(N), [&](Operation &Inst) {
                   return isa<LabelOp>(Inst) ||
                          debugOpOf(&Inst) != DebugOp::None || mayFold(&Inst) ||
                          (isGlobal(&Inst) && constantOf(Inst.getResult(0)));
                 });
    if (!MaySkip[N])
      return;
    auto NoteUses = [&](Value V) {
      if (llvm::any_of(V.getUsers(),
                       [&](Operation *User) { return Flow.nodeOf(User) != N; }))
        UsedElsewhere.insert(V);
    };
    llvm::for_each(Flow.arguments(N), NoteUses);
    for (Operation &Inst : Flow.ops(N))
      if (debugOpOf(&Inst) == DebugOp::None)
        llvm::for_each(Inst.getResults(), NoteUses);
  }

  KnownConstants findConstantsAt(Node N) {
    ArrayRef<FlowEdge> Incoming = Flow.incoming(N);
    if (Incoming.size() == 1)
      return constantsAfter(ConstantsAt[Incoming[0].From], Incoming[0]);
    KnownConstants Constants = ConstantsAt[Flow.dominators().parent(N)];
    if (Incoming.size() != 2 || Incoming[1].From < N)
      return Constants;
    // N is a loop's header. A phi is constant there if it starts as a constant,
    // and the back edge is taken only when it has that value again. That is so
    // for the flag in `do { ... } while (running)`.
    KnownConstants OnBackEdge =
        constantsAfter(ConstantsAt[Incoming[1].From], Incoming[1]);
    for (BlockArgument Phi : Flow.arguments(N))
      if (std::optional<APInt> Initial =
              constantOf(Incoming[0].operand(Phi).get());
          Initial && isTrackedInteger(Phi.getType()) &&
          Rules.traits(Phi).isExact())
        if (const uint64_t *Repeated = OnBackEdge.lookup(
                Incoming[1].operand(Phi).get().getAsOpaquePointer());
            Repeated && *Initial == *Repeated)
          Constants = withConstant(Constants, Phi, *Repeated);
    return Constants;
  }

  KnownConstants withConstant(const KnownConstants &Constants, Value V,
                              uint64_t Bits) {
    return MapFactory.add(Constants, V.getAsOpaquePointer(), Bits);
  }

  /// Adds the constants that follow from a branch having taken that edge.
  KnownConstants constantsAfter(KnownConstants Constants,
                                const FlowEdge &Taken) {
    if (auto It = LiteralOfJump.find({Taken.From, Taken.Number});
        It != LiteralOfJump.end())
      return withConstant(Constants, Taken.Terminator->getOperand(0),
                          It->second);
    if (!isa_and_nonnull<spirv::BranchConditionalOp>(Taken.Terminator))
      return Constants;
    Value Condition = Taken.Terminator->getOperand(0);
    bool Truth = Taken.Number == FirstJump;
    if (auto Negation = Condition.getDefiningOp<spirv::LogicalNotOp>())
      Constants = withConstant(Constants, Negation.getOperand(), Truth ? 0 : 1);
    if (std::optional<IntegerComparison> Test =
            IntegerComparison::of(Condition, Truth);
        Test && Test->Predicate == Op::OpIEqual)
      for (const IntegerComparison &Side : {*Test, Test->swapped()})
        if (std::optional<APInt> Bits = constantOf(Side.Right);
            Bits && isTrackedInteger(Side.Left.getType()) &&
            Rules.traits(Side.Left).isExact())
          Constants =
              withConstant(Constants, Side.Left, Bits->getLimitedValue());
    return withConstant(Constants, Condition, Truth ? 1 : 0);
  }

  // Values.

  /// Folds scalar arithmetic, given a way to evaluate its operands.
  static AbstractValue fold(Operation *Inst,
                            function_ref<AbstractValue(Value)> Evaluate) {
    SmallVector<AbstractValue, 3> Operands;
    for (Value Operand : Inst->getOperands())
      Operands.push_back(Evaluate(Operand));
    auto MayBeConstant = [](const AbstractValue &Operand) {
      return Operand.Constant || Operand.Selector;
    };
    Type Result = Inst->getResult(0).getType();
    if (opcodeOf(Inst) == Op::OpSelect) {
      if (Operands[0].Constant)
        return Operands[Operands[0].Constant->isZero() ? 2 : 1];
      bool MaySplit = !Result.isInteger(1) &&
                      llvm::any_of(llvm::drop_begin(Operands), MayBeConstant);
      return {{},
              MaySplit ? Operands[0].Available : Value(),
              /*IsSelectCondition=*/true};
    }
    if (!llvm::all_of(Operands, MayBeConstant))
      return {};
    for (const AbstractValue &Operand : Operands)
      if (!Operand.Constant)
        return {{}, Operand.Selector, Operand.IsSelectCondition};
    return {{evaluate(opcodeOf(Inst),
                      {*Operands.front().Constant, *Operands.back().Constant},
                      Result.getIntOrFloatBitWidth())}};
  }

  /// What is known of V at the end of Source, where the walk's edge starts. An
  /// integer phi or parameter is offered as its own selector.
  AbstractValue evaluateAtEdge(Value V, Node Source,
                               const KnownConstants &Constants,
                               unsigned Depth = 0) {
    constexpr unsigned MaxDepth = 4;
    Steps.spend();
    if (std::optional<APInt> Bits = constantOf(V))
      return {{Bits, V}};
    if (const uint64_t *Bits = Constants.lookup(V.getAsOpaquePointer()))
      return {
          {APInt(V.getType().getIntOrFloatBitWidth(), *Bits, /*isSigned=*/false,
                 /*implicitTrunc=*/true),
           V}};
    Operation *Inst = V.getDefiningOp();
    if (!Inst)
      return {{{}, V},
              isTrackedInteger(V.getType()) && !V.getType().isInteger(1)
                  ? V
                  : Value()};
    if (Depth == MaxDepth || !mayFold(Inst))
      return {{{}, V}};
    AbstractValue Folded = fold(Inst, [&](Value Operand) {
      return evaluateAtEdge(Operand, Source, Constants, Depth + 1);
    });
    // If other paths may skip the node that defines V, its operands need not be
    // available here. So only V itself, or its constant, may be used.
    if (Node Defining = Flow.nodeOf(Inst);
        MaySkip[Defining] && Defining != Source)
      return {{Folded.Constant, V}};
    // Folding a select may have given one of its arms, which would lack any
    // decorations of V.
    if (!Folded.Available || Rules.traits(V).Bits != 0)
      Folded.Available = V;
    return Folded;
  }

  /// All values that Selector can have, found by looking back through phis and
  /// selects. Empty unless those are a few constants.
  SmallVector<APInt, 2> casesOf(Value Selector) const {
    constexpr size_t MaxSources = 16;
    if (Selector.getType().isInteger(1))
      return {APInt(1, 1), APInt(1, 0)};
    llvm::SmallSetVector<APInt, 4> Cases;
    llvm::SmallSetVector<Value, MaxSources> Sources;
    Sources.insert(Selector);
    for (size_t Next = 0; Next < Sources.size(); ++Next) {
      auto Phi = dyn_cast<BlockArgument>(Sources[Next]);
      Node Join = Phi ? Flow.nodeOf(Phi.getOwner()) : FirstNode;
      if (std::optional<APInt> Bits = constantOf(Sources[Next]))
        Cases.insert(*Bits);
      else if (auto Select = Sources[Next].getDefiningOp<spirv::SelectOp>())
        Sources.insert_range(Select->getOperands().drop_front());
      else if (Join == 0 ||
               Sources.size() + Flow.incoming(Join).size() > MaxSources)
        return {};
      else
        for (const FlowEdge &E : Flow.incoming(Join))
          Sources.insert(E.operand(Phi).get());
      if (Sources.size() > MaxSources)
        return {};
    }
    return SmallVector<APInt, 2>(Cases.getArrayRef());
  }

  // Walks.

  struct WalkResult {
    /// The longest straight path that the walk found.
    ThreadedPath Path;
    /// The condition or selector of the last branch that it came to.
    AbstractValue BlockingValue;
    bool IsBlockedBySwitch = false;
  };

  /// Finds the path of an edge. It is the straight one, unless splitting it
  /// gets every arm past the branch that stopped the walk.
  ThreadedPath follow(const FlowEdge &Start, const KnownConstants &Constants,
                      unsigned SplitDepth) {
    constexpr unsigned MaxSplitDepth = 3;
    auto [Path, BlockingValue, IsBlockedBySwitch] = walk(Start, Constants);
    if (!BlockingValue.Selector || SplitDepth == MaxSplitDepth)
      return Path;
    ThreadedPath Split{BlockingValue.Selector, casesOf(BlockingValue.Selector)};
    // A split that adds a test pays only if an arm then skips at least two more
    // tests, or a switch.
    bool AddsTest = !BlockingValue.IsSelectCondition;
    bool IsProfitable = false;
    for (const APInt &Case : Split.Cases) {
      const ThreadedPath &Arm = Split.Arms.emplace_back(follow(
          Start, withConstant(Constants, Split.Selector, Case.getZExtValue()),
          SplitDepth + 1));
      // If an arm got no further, its lanes would take the new branch and then
      // the old one as well.
      if (!Arm.Selector && Arm.SavedTests <= Path.SavedTests)
        return Path;
      IsProfitable |= !AddsTest || IsBlockedBySwitch || Arm.Selector ||
                      Arm.SavedTests > Path.SavedTests + 1;
      Split.SavedTests +=
          Arm.SavedTests - (AddsTest && Arm.SavedTests != 0 ? 1 : 0);
    }
    return IsProfitable ? Split : Path;
  }

  /// Follows an edge as far as the constants decide the branches. Trail records
  /// all that the walk passes. The result is cut back to the last node at which
  /// a path may end.
  WalkResult walk(const FlowEdge &Start, const KnownConstants &Constants) {
    WalkResult Outcome;
    ThreadedPath Trail;
    DenseMap<Value, AbstractValue> PathValues;
    auto Evaluate = [&](Value V) {
      auto It = PathValues.find(V);
      return It != PathValues.end() ? It->second
                                    : evaluateAtEdge(V, Start.From, Constants);
    };
    // Returns false if V is used elsewhere, and the edge cannot supply it.
    auto Define = [&](Value V, const AbstractValue &Evaluated) {
      PathValues[V] = Evaluated;
      if (UsedElsewhere.contains(V))
        Trail.SkippedValues.emplace_back(V, Evaluated);
      return !UsedElsewhere.contains(V) || Evaluated.Constant ||
             Evaluated.Available;
    };
    // How much of the trail belongs to the path.
    size_t NumSkippedNodes = 0;
    size_t NumSkippedValues = 0;
    // After skipping the header of a loop that stays, this is its merge block.
    Node EarliestEnd = FirstNode;
    // A path may end only where nothing but empty nodes have followed the last
    // test that it saves. Skipping arithmetic alone would gain nothing.
    bool MayEnd = true;
    ++NumWalks;
    for (const FlowEdge *Taken = &Start; Taken;) {
      Node N = Taken->To;
      // A walk may pass a node twice. That happens in a dispatch loop, on the
      // way through a state that only clears the loop's flag. The path must not
      // end at such a node, which would keep alive the very join that it has
      // skipped.
      VisitCount &NodeVisits = Visited[N];
      NodeVisits.Count = std::exchange(NodeVisits.Walk, NumWalks) == NumWalks
                             ? NodeVisits.Count + 1
                             : 1;
      if (NodeVisits.Count > 2)
        break;
      MayEnd &= NodeVisits.Count == 1;
      SmallVector<AbstractValue> PhiValues;
      for (BlockArgument Phi : Flow.arguments(N))
        PhiValues.push_back(Evaluate(Taken->operand(Phi).get()));
      if (!llvm::all_of(PhiValues, [](AbstractValue &V) {
            return V.Constant || V.Available;
          }))
        break;
      if (N >= EarliestEnd)
        EarliestEnd = FirstNode;
      bool IsHeader = Flow.incoming(N).back().From >= N;
      // A path must not become a second entry edge of a loop. If it closed a
      // new cycle, two loops would share that header.
      MayEnd &= !IsHeader || Taken->From >= N;
      if (Taken == &Start || (MayEnd && EarliestEnd == 0)) {
        Outcome.Path.Target = N;
        Outcome.Path.TargetOperands.assign(PhiValues.begin(), PhiValues.end());
        Outcome.Path.SavedTests = Trail.SavedTests;
        NumSkippedNodes = Trail.SkippedNodes.size();
        NumSkippedValues = Trail.SkippedValues.size();
      }
      if (!Steps.spend(1 + PhiValues.size()) || !MaySkip[N])
        break;

      Trail.SkippedNodes.push_back(N);
      EarliestEnd =
          std::max(EarliestEnd, Limits.KeptLoops.lookup_or(N, FirstNode));
      MayEnd &= !IsHeader &&
                (Trail.SavedTests != 0 || Limits.EagerlySkipped.contains(N));
      for (auto [Phi, Evaluated] : llvm::zip(Flow.arguments(N), PhiValues)) {
        // A boolean has only two cases, so it can be its own selector.
        if (Phi.getType().isInteger(1) && !Evaluated.Constant &&
            !Evaluated.Selector)
          Evaluated = {{{}, Evaluated.Available}, Evaluated.Available};
        Define(Phi, Evaluated);
      }
      if (!llvm::all_of(Flow.ops(N), [&](Operation &Inst) {
            if (!isScalarArithmetic(&Inst) && !isGlobal(&Inst))
              return true;
            MayEnd = false;
            Value Result = Inst.getResult(0);
            return Steps.spend() &&
                   Define(Result, isGlobal(&Inst)
                                      ? AbstractValue{{constantOf(Result)}}
                                      : fold(&Inst, Evaluate));
          }))
        break;

      if (Outgoing[N].size() == 1) {
        Taken = Outgoing[N][0];
        continue;
      }
      Value Tested = Flow.boundary(N)->getOperand(0);
      Outcome.BlockingValue = Evaluate(Tested);
      Outcome.IsBlockedBySwitch = isa<spirv::SwitchOp>(Flow.boundary(N));
      Taken = Outcome.BlockingValue.Constant
                  ? edgeFor(N, *Outcome.BlockingValue.Constant)
                  : nullptr;
      // A branch on a literal constant does not count as a saved test. Folding
      // it is left to --sccp.
      if (Taken && !constantOf(Tested)) {
        ++Trail.SavedTests;
        MayEnd = true;
      }
    }
    Outcome.Path.SkippedNodes.assign(
        ArrayRef(Trail.SkippedNodes).take_front(NumSkippedNodes));
    // If a node was passed twice, its values from the second time count.
    llvm::SmallDenseSet<Value> Listed;
    for (const auto &Definition : llvm::reverse(
             ArrayRef(Trail.SkippedValues).take_front(NumSkippedValues)))
      if (Listed.insert(Definition.first).second)
        Outcome.Path.SkippedValues.push_back(Definition);
    std::ranges::reverse(Outcome.Path.SkippedValues);
    return Outcome;
  }

  /// The edge that N's branch takes for that condition or selector.
  const FlowEdge *edgeFor(Node N, const APInt &Tested) const {
    if (!isa<spirv::SwitchOp>(Flow.boundary(N)))
      return Outgoing[N][Tested.isZero() ? 1 : 0];
    return Tested.getBitWidth() <= 64
               ? Outgoing[N][JumpOfLiteral.lookup_or({N, Tested}, FirstJump)]
               : nullptr;
  }

  const FlowGraph &Flow;
  const ThreadingLimits &Limits;
  ValueRules Rules;
  KnownConstants::Factory MapFactory;
  /// The constants that hold at the start of each node.
  Table<Node, KnownConstants> ConstantsAt;
  Table<Node, SmallVector<const FlowEdge *, 2>> Outgoing;
  /// These two translate between the literals of a switch and its jumps.
  DenseMap<std::pair<Node, APInt>, JumpNumber> JumpOfLiteral;
  DenseMap<std::pair<Node, JumpNumber>, uint64_t> LiteralOfJump;
  BitVector MaySkip;
  /// The values of skippable nodes that have a use in another node.
  DenseSet<Value> UsedElsewhere;
  /// The latest walk that came to a node, and how often it did. Numbering the
  /// walks saves clearing the table between them.
  struct VisitCount {
    size_t Walk = 0;
    unsigned Count = 0;
  };
  Table<Node, VisitCount> Visited;
  size_t NumWalks = 0;
  /// It starts one short, because the walks stop on reaching the limit.
  Budget Steps{BaseThreadingSteps - 1};
};

} // namespace

ThreadableEdges findThreadableEdges(FuncOp Function, const FlowGraph &Flow,
                                    const ThreadingLimits &Limits) {
  return ThreadableEdgeFinder(Function, Flow, Limits).run();
}

} // namespace structurize
