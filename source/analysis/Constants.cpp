// Finds constants by Wegman and Zadeck's conditional constant propagation
// (TOPLAS 1991), as one forward walk that settles each loop before it goes on.
// A loop is first run iteration by iteration, which finds what no fixed point
// can. If it does not end soon, its phis are widened until they are stable. A
// loop remembers that state, so in a nest it is widened once and not once for
// each iteration around it.
//
//      E --> H <--> B        i is 0, 1, 2 at H. Only the last iteration leaves,
//            |               so i is 2 at X.
//            X

#include "analysis/Constants.h"

#include "analysis/Loops.h"
#include "ir/Jumps.h"
#include "ir/ValueRules.h"

namespace structurize {
namespace {

/// A constant, or nothing for a value that varies.
using Known = std::optional<APInt>;
using State = SmallVector<Known, 2>;

constexpr unsigned MaxIterations = 64;
/// Iterations are run one by one for as long as this many visits last.
constexpr size_t BudgetPerOp = 8;
constexpr size_t BaseBudget = 16384;
/// A loop may need an iteration for each of its phis to settle, and a nest one
/// for each level. After this many steps the walk gives up on loops.
constexpr size_t StepsPerPart = 64;
constexpr size_t StepsPerPhiEntry = 4;
constexpr size_t BaseSteps = size_t(1) << 20;

void meet(Known &Into, const Known &Other) {
  if (Into != Other)
    Into.reset();
}

void meet(std::optional<State> &Into, const State &Other) {
  if (!Into)
    Into = Other;
  for (auto [Own, Theirs] : llvm::zip(*Into, Other))
    meet(Own, Theirs);
}

struct LoopRun {
  LoopView Loop;
  std::optional<TripCount> Count;
  /// The values that are defined in the loop and used after it.
  SmallVector<Value> Escaping;
  /// Set once the loop has been widened.
  std::optional<State> Widened;

  // These are of the current visit.
  State Phis;
  std::optional<State> AtExits;
  unsigned Iteration = 0;
  bool Exited = false;
};

class Propagator {
public:
  explicit Propagator(const FlowGraph &Flow)
      : Flow(Flow), Inboxes(Flow.size()), LoopAt(Flow.size()),
        Taken(Flow.size(), NeverRun) {
    for (const LoopView &Loop : findLoops(Flow)) {
      LoopAt[Loop.Header] = Loops.size();
      Loops.push_back({Loop, findTripCount(Flow, Loop)});
    }
    findEscaping();
  }

  ConstantFacts run() {
    Inboxes[0].emplace();
    for (Node N = FirstNode; N < Flow.size(); ++N) {
      if (!Active.empty() && N == Active.back()->Loop.Merge &&
          repeats(*Active.back()))
        N = Steps > MaxSteps ? giveUp() : Active.back()->Loop.Header;
      else if (LoopAt[N] && Inboxes[N])
        enter(Loops[*LoopAt[N]]);
      if (std::optional<State> Arguments = std::exchange(Inboxes[N], {}))
        visit(N, *Arguments);
    }
    for (auto &[V, Own] : Values)
      if (Own.Always)
        Facts.Values.try_emplace(V, *Own.Always);
    for (JumpNumber Jump : Taken)
      Facts.OnlyJump.push_back(Jump == NeverRun ? AnyJump : Jump);
    return std::move(Facts);
  }

private:
  static constexpr JumpNumber NeverRun = AnyJump - 1;

  struct History {
    Known Now;
    Known Always;
  };

  void findEscaping() {
    SmallVector<LoopRun *> Around;
    for (Node N : Flow.nodes()) {
      if (!Around.empty() && N == Around.back()->Loop.Merge)
        Around.pop_back();
      if (LoopAt[N])
        Around.push_back(&Loops[*LoopAt[N]]);
      auto Note = [&](Value V) {
        if (Around.empty() || !V.getType().isInteger())
          return;
        Node LastUse = FirstNode;
        for (Operation *User : V.getUsers())
          LastUse = std::max(LastUse, Flow.nodeOf(User));
        for (LoopRun *Own : llvm::reverse(Around)) {
          if (LastUse < Own->Loop.Merge)
            break;
          Own->Escaping.push_back(V);
        }
      };
      llvm::for_each(Flow.arguments(N), Note);
      MaxSteps +=
          StepsPerPart +
          Flow.arguments(N).size() *
              (StepsPerPart + StepsPerPhiEntry * Flow.incoming(N).size());
      for (Operation &Inst : Flow.ops(N)) {
        ++Facts.Ops;
        MaxSteps += StepsPerPart;
        llvm::for_each(Inst.getResults(), Note);
      }
    }
  }

  void enter(LoopRun &Run) {
    std::optional<State> &Inbox = Inboxes[Run.Loop.Header];
    if (Facts.GaveUpAt != NoNode)
      Run.Widened = State(Flow.arguments(Run.Loop.Header).size());
    if (Run.Widened)
      meet(Inbox, *Run.Widened);
    Run.Phis = Inbox.value_or(State());
    Run.AtExits.reset();
    Run.Iteration = 0;
    Active.push_back(&Run);
  }

  /// Starts the outermost loop again. From there on the phis of each header
  /// vary, so no loop repeats.
  Node giveUp() {
    LoopRun &Outermost = *Active.front();
    Active.clear();
    Facts.GaveUpAt = Outermost.Loop.Header;
    enter(Outermost);
    return Facts.GaveUpAt;
  }

  bool isWorthRunning(const LoopRun &Run, bool Exited) const {
    bool IsShort = Run.Count ? Run.Count->Trips <= MaxIterations : !Exited;
    return IsShort && !Run.Widened && Run.Iteration <= MaxIterations &&
           Facts.Visits < BaseBudget + BudgetPerOp * Facts.Ops;
  }

  /// Ends an iteration, and leaves the next one's phis in the header's inbox.
  bool repeats(LoopRun &Run) {
    bool Exited = std::exchange(Run.Exited, false);
    if (Exited) {
      State Leaving;
      for (Value V : Run.Escaping)
        Leaving.push_back(get(V));
      meet(Run.AtExits, Leaving);
    }
    ++Run.Iteration;
    std::optional<State> &Next = Inboxes[Run.Loop.Header];
    if (Next && !isWorthRunning(Run, Exited)) {
      meet(Next, Run.Phis);
      Run.Widened = Next;
    }
    if (Next && *Next != Run.Phis) {
      Run.Phis = *Next;
      return true;
    }
    Next.reset();
    if (Run.AtExits)
      for (auto [V, Own] : llvm::zip(Run.Escaping, *Run.AtExits))
        if (auto Found = Values.find(V); Found != Values.end())
          Found->second.Now = Own;
    Active.pop_back();
    return false;
  }

  Known get(Value V) const {
    auto Found = Values.find(V);
    return Found == Values.end() ? constantOf(V) : Found->second.Now;
  }

  void set(Value V, const Known &Own) {
    auto [Found, IsNew] = Values.try_emplace(V, History{Own, Own});
    Found->second.Now = Own;
    meet(Found->second.Always, Own);
  }

  Known compute(Operation &Inst) const {
    Op Opcode = opcodeOf(&Inst);
    if (!Rules.traits(Inst.getResult(0)).mayFold())
      return std::nullopt;
    if (Opcode == Op::OpSelect) {
      if (Known Condition = get(Inst.getOperand(0)))
        return get(Inst.getOperand(Condition->isZero() ? 2 : 1));
      Known Either = get(Inst.getOperand(1));
      meet(Either, get(Inst.getOperand(2)));
      return Either;
    }
    SmallVector<APInt, 2> Operands;
    for (Value Operand : Inst.getOperands())
      if (Known Own = get(Operand)) {
        // One operand can decide these.
        if ((Opcode == Op::OpLogicalAnd && Own->isZero()) ||
            (Opcode == Op::OpLogicalOr && !Own->isZero()))
          return Own;
        Operands.push_back(*Own);
      }
    if (Operands.size() != Inst.getNumOperands())
      return std::nullopt;
    return evaluate(Opcode, Operands,
                    Inst.getResult(0).getType().getIntOrFloatBitWidth());
  }

  JumpNumber decidedJump(Operation *Terminator) const {
    if (!isa<spirv::BranchConditionalOp, spirv::SwitchOp>(Terminator))
      return AnyJump;
    Known Tested = get(Terminator->getOperand(0));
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

  void visit(Node N, const State &Arguments) {
    Steps += 1 + Arguments.size();
    for (auto [Argument, Own] : llvm::zip(Flow.arguments(N), Arguments))
      if (Argument.getType().isInteger())
        set(Argument, Own);
    for (Operation &Inst : Flow.ops(N)) {
      ++Facts.Visits;
      ++Steps;
      if (isScalarArithmetic(&Inst))
        set(Inst.getResult(0), compute(Inst));
    }

    JumpNumber Decided = decidedJump(Flow.boundary(N));
    Taken[N] = Taken[N] == NeverRun || Taken[N] == Decided ? Decided : AnyJump;
    Jumps Edges = getJumps(Flow.boundary(N));
    for (auto [Index, To] : llvm::enumerate(Flow.graph().successors(N))) {
      if (Decided != AnyJump && Decided != Index)
        continue;
      State Passed;
      if (!Edges.empty())
        for (Value Argument : Edges[Index].Arguments)
          Passed.push_back(get(Argument));
      Steps += Passed.size();
      meet(Inboxes[To], Passed);
      if (!Active.empty() && To == Active.back()->Loop.Merge)
        Active.back()->Exited = true;
    }
  }

  const FlowGraph &Flow;
  ValueRules Rules{cast<FuncOp>(Flow.block(FirstNode)->getParentOp())};
  /// For each node that has yet to run, its arguments on all edges so far.
  std::vector<std::optional<State>> Inboxes;
  std::vector<LoopRun> Loops;
  std::vector<std::optional<uint32_t>> LoopAt;
  SmallVector<LoopRun *> Active;
  DenseMap<Value, History> Values;
  std::vector<JumpNumber> Taken;
  /// Visits to nodes, arguments, phi entries and ops.
  size_t Steps = 0;
  size_t MaxSteps = BaseSteps;
  ConstantFacts Facts;
};

} // namespace

ConstantFacts findConstants(const FlowGraph &Flow) {
  return Propagator(Flow).run();
}

} // namespace structurize
