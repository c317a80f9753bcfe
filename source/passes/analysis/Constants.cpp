// Finds constants by Wegman and Zadeck's conditional constant propagation
// (TOPLAS 1991). Instead of their worklist there is one forward walk over the
// nodes in the order of the text, which settles each loop before it goes on. A
// node is visited only if an edge into it has been taken, and its phis are the
// meet of what those edges passed.
//
// A loop is first *unrolled*: it is interpreted one iteration at a time,
// without meeting the phis of one iteration with those of the last. That finds
// constants which no fixed point can:
//
//   c = 0;
//   for (i = 0; i < 3; i++)     At the header, (i, c) is (0, 0), (1, 0), (2, 7)
//     if (i == 1) c = 7;        and (3, 7). Only the last of those leaves, so c
//   use(c);                     is 7 after the loop, although it varies inside.
//
// If the loop does not end soon it is *widened*: the phis of each iteration are
// met with those of the last until they are stable, as in the usual algorithm.
// A loop remembers its widened state, so an inner loop is widened once, and not
// once for each iteration of the loops around it.
//
// Either way the walk covers every iteration that can really run. So a value is
// a constant if all visits gave it the same one.

#include "passes/analysis/Constants.h"

#include "engine/Budget.h"
#include "passes/analysis/Loops.h"
#include "target/spirv/ir/Jumps.h"
#include "target/spirv/ir/ValueRules.h"

namespace structurize {
namespace {

/// A constant, or nothing for a value that varies.
using LatticeValue = std::optional<APInt>;
using LatticeValues = SmallVector<LatticeValue, 2>;

constexpr unsigned MaxUnrolledIterations = 64;

/// Loops are unrolled while ops have been visited fewer than
///   BaseUnrollVisits + UnrollVisitsPerOp * ops
/// times in all. After that they are widened at once, which is no cause for a
/// warning.
constexpr size_t BaseUnrollVisits = 16384;
constexpr size_t UnrollVisitsPerOp = 8;

/// Widening can take quadratic time too: a loop may need an iteration for each
/// of its phis to settle, and a nest one for each level. So the walk may take
///   BaseWalkSteps + WalkStepsPerElement * (nodes + phis + ops)
///                 + WalkStepsPerPhiEntry * phi entries
/// steps, where a step is a visit to one of those. After that it takes the phis
/// of all further loop headers to vary.
constexpr size_t BaseWalkSteps = size_t(1) << 20;
constexpr size_t WalkStepsPerElement = 64;
constexpr size_t WalkStepsPerPhiEntry = 4;

void meet(LatticeValue &Into, const LatticeValue &Other) {
  if (Into != Other)
    Into.reset();
}

/// An empty Into stands for no edge yet, and takes Other as it is.
void meet(std::optional<LatticeValues> &Into, const LatticeValues &Other) {
  if (!Into)
    Into = Other;
  for (auto [Accumulated, Incoming] : llvm::zip(*Into, Other))
    meet(Accumulated, Incoming);
}

struct LoopState {
  LoopView Loop;
  std::optional<TripCount> Count;
  /// The values that are defined in the loop and used after it.
  SmallVector<Value> Escaping;
  /// The header's phis as they were last widened, if they have been.
  std::optional<LatticeValues> Widened;

  // The rest describes the walk's current pass through the loop.

  /// The header's phis in the current iteration.
  LatticeValues Phis;
  /// The meet of the escaping values over the iterations that could leave.
  std::optional<LatticeValues> AtExits;
  unsigned Iteration = 0;
  /// Whether the current iteration has taken an edge to the merge block.
  bool Exited = false;
};

class ConstantPropagator {
public:
  explicit ConstantPropagator(const FlowGraph &Flow)
      : Flow(Flow), PendingArguments(Flow.size()), LoopIndexAt(Flow.size()),
        TakenJump(Flow.size(), NeverRun) {
    for (const LoopView &Loop : findLoops(Flow)) {
      LoopIndexAt[Loop.Header] = Loops.size();
      Loops.push_back({Loop, findTripCount(Flow, Loop)});
    }
    surveyFunction();
  }

  ConstantAnalysis run() {
    PendingArguments[0].emplace();
    for (Node N = FirstNode; N < Flow.size(); ++N) {
      if (!ActiveLoops.empty() && N == ActiveLoops.back()->Loop.Merge &&
          finishIteration(*ActiveLoops.back()))
        N = WalkBudget.isExceeded() ? giveUp()
                                    : ActiveLoops.back()->Loop.Header;
      else if (LoopIndexAt[N] && PendingArguments[N])
        enter(Loops[*LoopIndexAt[N]]);
      if (std::optional<LatticeValues> Arguments =
              std::exchange(PendingArguments[N], {}))
        visit(N, *Arguments);
    }
    for (auto &[V, State] : Values)
      if (State.OverAllVisits)
        Analysis.Values.try_emplace(V, *State.OverAllVisits);
    for (JumpNumber Jump : TakenJump)
      Analysis.OnlyJump.push_back(Jump == NeverRun ? AnyJump : Jump);
    return std::move(Analysis);
  }

private:
  static constexpr JumpNumber NeverRun = AnyJump - 1;

  struct ValueState {
    /// The value in the iteration that is being interpreted.
    LatticeValue Current;
    /// The meet of all the values that it has had.
    LatticeValue OverAllVisits;
  };

  /// Finds the values that escape from each loop, and sizes the two budgets.
  void surveyFunction() {
    SmallVector<LoopState *> Enclosing;
    for (Node N : Flow.nodes()) {
      if (!Enclosing.empty() && N == Enclosing.back()->Loop.Merge)
        Enclosing.pop_back();
      if (LoopIndexAt[N])
        Enclosing.push_back(&Loops[*LoopIndexAt[N]]);
      auto NoteIfEscaping = [&](Value V) {
        if (Enclosing.empty() || !V.getType().isInteger())
          return;
        Node LastUse = FirstNode;
        for (Operation *User : V.getUsers())
          LastUse = std::max(LastUse, Flow.nodeOf(User));
        for (LoopState *State : llvm::reverse(Enclosing)) {
          if (LastUse < State->Loop.Merge)
            break;
          State->Escaping.push_back(V);
        }
      };
      llvm::for_each(Flow.arguments(N), NoteIfEscaping);
      WalkBudget.grant(WalkStepsPerElement +
                       Flow.arguments(N).size() *
                           (WalkStepsPerElement +
                            WalkStepsPerPhiEntry * Flow.incoming(N).size()));
      for (Operation &Inst : Flow.ops(N)) {
        ++Analysis.NumOps;
        WalkBudget.grant(WalkStepsPerElement);
        UnrollBudget.grant(UnrollVisitsPerOp);
        llvm::for_each(Inst.getResults(), NoteIfEscaping);
      }
    }
  }

  void enter(LoopState &State) {
    std::optional<LatticeValues> &Pending = PendingArguments[State.Loop.Header];
    if (Analysis.GaveUpAt != NoNode)
      State.Widened = LatticeValues(Flow.arguments(State.Loop.Header).size());
    if (State.Widened)
      meet(Pending, *State.Widened);
    State.Phis = Pending.value_or(LatticeValues());
    State.AtExits.reset();
    State.Iteration = 0;
    ActiveLoops.push_back(&State);
  }

  /// Starts the outermost active loop again, and returns its header. From there
  /// on the phis of each header vary, so no loop needs a second iteration.
  Node giveUp() {
    LoopState &Outermost = *ActiveLoops.front();
    ActiveLoops.clear();
    Analysis.GaveUpAt = Outermost.Loop.Header;
    enter(Outermost);
    return Analysis.GaveUpAt;
  }

  /// A loop without a trip count is unrolled only until it may have been left.
  bool shouldUnrollFurther(const LoopState &State, bool Exited) const {
    bool IsShort =
        State.Count ? State.Count->Trips <= MaxUnrolledIterations : !Exited;
    return IsShort && !State.Widened &&
           State.Iteration <= MaxUnrolledIterations &&
           !UnrollBudget.isExceeded();
  }

  /// Returns whether the loop needs another iteration, whose phis are then
  /// pending at the header. Otherwise it leaves the loop, and gives the
  /// escaping values what they had at its exits.
  bool finishIteration(LoopState &State) {
    bool Exited = std::exchange(State.Exited, false);
    if (Exited) {
      LatticeValues Leaving;
      for (Value V : State.Escaping)
        Leaving.push_back(get(V));
      meet(State.AtExits, Leaving);
    }
    ++State.Iteration;
    std::optional<LatticeValues> &NextPhis =
        PendingArguments[State.Loop.Header];
    if (NextPhis && !shouldUnrollFurther(State, Exited)) {
      meet(NextPhis, State.Phis);
      State.Widened = NextPhis;
    }
    if (NextPhis && *NextPhis != State.Phis) {
      State.Phis = *NextPhis;
      return true;
    }
    NextPhis.reset();
    if (State.AtExits)
      for (auto [V, AtExit] : llvm::zip(State.Escaping, *State.AtExits))
        if (auto It = Values.find(V); It != Values.end())
          It->second.Current = AtExit;
    ActiveLoops.pop_back();
    return false;
  }

  LatticeValue get(Value V) const {
    auto It = Values.find(V);
    return It == Values.end() ? constantOf(V) : It->second.Current;
  }

  void set(Value V, const LatticeValue &Computed) {
    auto [It, IsNew] = Values.try_emplace(V, ValueState{Computed, Computed});
    It->second.Current = Computed;
    meet(It->second.OverAllVisits, Computed);
  }

  LatticeValue compute(Operation &Inst) const {
    Op Opcode = opcodeOf(&Inst);
    if (!Rules.traits(Inst.getResult(0)).mayFold())
      return std::nullopt;
    if (Opcode == Op::OpSelect) {
      if (LatticeValue Condition = get(Inst.getOperand(0)))
        return get(Inst.getOperand(Condition->isZero() ? 2 : 1));
      LatticeValue Arms = get(Inst.getOperand(1));
      meet(Arms, get(Inst.getOperand(2)));
      return Arms;
    }
    SmallVector<APInt, 2> Operands;
    for (Value Operand : Inst.getOperands())
      if (LatticeValue Constant = get(Operand)) {
        // False decides an `and`, and true an `or`, whatever the other side is.
        if ((Opcode == Op::OpLogicalAnd && Constant->isZero()) ||
            (Opcode == Op::OpLogicalOr && !Constant->isZero()))
          return Constant;
        Operands.push_back(*Constant);
      }
    if (Operands.size() != Inst.getNumOperands())
      return std::nullopt;
    return evaluate(Opcode, Operands,
                    Inst.getResult(0).getType().getIntOrFloatBitWidth());
  }

  JumpNumber decidedJump(Operation *Terminator) const {
    if (!isa<spirv::BranchConditionalOp, spirv::SwitchOp>(Terminator))
      return AnyJump;
    LatticeValue Tested = get(Terminator->getOperand(0));
    if (!Tested)
      return AnyJump;
    auto Switch = dyn_cast<spirv::SwitchOp>(Terminator);
    if (!Switch)
      return JumpNumber(Tested->isZero() ? 1 : 0);
    for (auto [Index, Literal] : llvm::enumerate(caseLiterals(Switch)))
      if (APInt::isSameValue(Literal, *Tested))
        return JumpNumber(Index + 1);
    return JumpNumber(0);
  }

  void visit(Node N, const LatticeValues &Arguments) {
    WalkBudget.spend(1 + Arguments.size());
    for (auto [Argument, Incoming] : llvm::zip(Flow.arguments(N), Arguments))
      if (Argument.getType().isInteger())
        set(Argument, Incoming);
    for (Operation &Inst : Flow.ops(N)) {
      ++Analysis.NumOpVisits;
      UnrollBudget.spend();
      WalkBudget.spend();
      if (isScalarArithmetic(&Inst))
        set(Inst.getResult(0), compute(Inst));
    }

    JumpNumber Decided = decidedJump(Flow.boundary(N));
    TakenJump[N] =
        TakenJump[N] == NeverRun || TakenJump[N] == Decided ? Decided : AnyJump;
    Jumps Edges = getJumps(Flow.boundary(N));
    for (auto [Index, To] : llvm::enumerate(Flow.graph().successors(N))) {
      if (Decided != AnyJump && Decided != Index)
        continue;
      LatticeValues Passed;
      if (!Edges.empty())
        for (Value Argument : Edges[Index].Arguments)
          Passed.push_back(get(Argument));
      WalkBudget.spend(Passed.size());
      meet(PendingArguments[To], Passed);
      if (!ActiveLoops.empty() && To == ActiveLoops.back()->Loop.Merge)
        ActiveLoops.back()->Exited = true;
    }
  }

  const FlowGraph &Flow;
  ValueRules Rules{cast<FuncOp>(Flow.block(FirstNode)->getParentOp())};
  /// For each node that has yet to run, the meet of its arguments over the
  /// edges that have been taken. Empty if none has.
  std::vector<std::optional<LatticeValues>> PendingArguments;
  std::vector<LoopState> Loops;
  /// For a header, the index of its loop in Loops.
  std::vector<std::optional<uint32_t>> LoopIndexAt;
  /// The loops around the current node, outermost first.
  SmallVector<LoopState *> ActiveLoops;
  DenseMap<Value, ValueState> Values;
  /// For each node, the one jump that it has taken so far, AnyJump or NeverRun.
  std::vector<JumpNumber> TakenJump;
  Budget WalkBudget{BaseWalkSteps};
  /// It starts one short, because unrolling stops on reaching the limit.
  Budget UnrollBudget{BaseUnrollVisits - 1};
  ConstantAnalysis Analysis;
};

} // namespace

ConstantAnalysis findConstants(const FlowGraph &Flow) {
  return ConstantPropagator(Flow).run();
}

} // namespace structurize
