// Follows each edge through the nodes that only compute a test, with the
// constants that the edge passes and that the branches before it have shown.
// Only the edges that lanes would still take are followed.
//
//      A: pc = 1     B: pc = c ? 2 : 3      A goes to X. B's edge becomes a
//              \     /                      choice on c, between Y and Z.
//            switch (pc) --> X, Y, Z

#include "analysis/Threads.h"

#include "analysis/Arithmetic.h"
#include "ir/Jumps.h"
#include "ir/ValueRules.h"

#include "llvm/ADT/ImmutableMap.h"
#include "llvm/ADT/SetVector.h"

namespace structurize {
namespace {

using FlowEdge = FlowGraph::Edge;

/// What a walk knows of a value.
struct Seen : EdgeValue {
  /// A value of few cases, each of which might make this one constant.
  Value Choice;
  /// Whether a select makes that choice now, so that a branch is no new test.
  bool IsSelected = false;
};

/// The integers and booleans that are known, by their value's address.
using Shown = llvm::ImmutableMap<const void *, uint64_t>;

class ThreadFinder {
public:
  ThreadFinder(FuncOp Function, const FlowGraph &Flow,
               const ThreadLimits &Limits)
      : Flow(Flow), Limits(Limits), Rules(Function), Maps(false),
        Outgoing(Flow.size()), MaySkip(Flow.size()), Visited(Flow.size()) {
    for (Node N : Flow.nodes())
      Outgoing[N].resize(Flow.graph().successors(N).size());
    for (Node N : Flow.nodes())
      survey(N);
    // The second sweep knows what the back edges show.
    AtNode = Table<Node, Shown>(Flow.size(), Maps.getEmptyMap());
    for (int Sweep = 0; Sweep < 2; ++Sweep)
      for (Node N : Flow.nodes().withoutFirst())
        if (Flow.isReachable(N))
          AtNode[N] = findKnownAt(N);
  }

  Threads run() {
    Threads Result{.Reached = BitVector(Flow.size())};
    SmallVector<Node> Work;
    auto Reach = [&](Node N) {
      if (!Result.Reached[N])
        Work.push_back(N);
      Result.Reached.set(N);
    };
    for (Reach(FirstNode); !Work.empty() && Budget > 0;)
      for (const FlowEdge *Start : Outgoing[Work.pop_back_val()]) {
        Thread Own = follow(*Start, learn(AtNode[Start->From], *Start), 0);
        Own.forEachLanding([&](const Thread &Part) { Reach(Part.Lands); });
        Result.Tests += Own.Tests;
        if (!Own.Skipped.empty() || Own.Choice)
          Result.Found.emplace_back(Start, std::move(Own));
      }
    Result.IsComplete = Budget > 0;
    return Result;
  }

private:
  static bool isNumber(Type T) {
    return T.isInteger() && T.getIntOrFloatBitWidth() <= 64;
  }

  bool mayFold(Operation *Inst) const {
    return isScalarArithmetic(Inst) &&
           Rules.traits(Inst->getResult(0)).mayFold();
  }

  void survey(Node N) {
    constexpr int64_t StepsPerNode = 128;
    constexpr int64_t StepsPerEntry = 8;
    for (const FlowEdge &E : Flow.incoming(N))
      Outgoing[E.From][E.Number] = &E;
    Budget += StepsPerNode + StepsPerEntry * int64_t(Flow.incoming(N).size()) *
                                 (1 + int64_t(Flow.arguments(N).size()));
    if (auto Switch = dyn_cast<spirv::SwitchOp>(Flow.boundary(N));
        Switch && isNumber(Switch.getSelector().getType()))
      for (auto [Index, Literal] : llvm::enumerate(caseLiterals(Switch))) {
        CaseOf.try_emplace({N, Literal}, JumpNumber(Index + 1));
        LiteralOf[{N, JumpNumber(Index + 1)}] = Literal.getZExtValue();
      }

    MaySkip[N] =
        N != 0 && !Outgoing[N].empty() &&
        (Limits.Fixed.empty() || !Limits.Fixed[N]) &&
        llvm::all_of(Flow.arguments(N),
                     [&](Value Phi) { return Rules.passage(Phi).isFree(); }) &&
        llvm::all_of(Flow.ops(N), [&](Operation &Inst) {
          return isa<LabelOp>(Inst) || debugOpOf(&Inst) != DebugOp::None ||
                 mayFold(&Inst) ||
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

  Shown findKnownAt(Node N) {
    ArrayRef<FlowEdge> Incoming = Flow.incoming(N);
    if (Incoming.size() == 1)
      return learn(AtNode[Incoming[0].From], Incoming[0]);
    Shown Known = AtNode[Flow.dominators().parent(N)];
    if (Incoming.size() != 2 || Incoming[1].From < N)
      return Known;
    // The flag of a loop that tests it at its end has one value in the header.
    Shown GoingRound = learn(AtNode[Incoming[1].From], Incoming[1]);
    for (BlockArgument Phi : Flow.arguments(N))
      if (std::optional<APInt> First =
              constantOf(Incoming[0].operand(Phi).get());
          First && isNumber(Phi.getType()) && Rules.traits(Phi).isExact())
        if (const uint64_t *Later = GoingRound.lookup(
                Incoming[1].operand(Phi).get().getAsOpaquePointer());
            Later && *First == *Later)
          Known = with(Known, Phi, *Later);
    return Known;
  }

  Shown with(const Shown &Known, Value V, uint64_t Bits) {
    return Maps.add(Known, V.getAsOpaquePointer(), Bits);
  }

  /// Adds what taking the edge shows.
  Shown learn(Shown Known, const FlowEdge &Taken) {
    if (auto Found = LiteralOf.find({Taken.From, Taken.Number});
        Found != LiteralOf.end())
      return with(Known, Taken.Terminator->getOperand(0), Found->second);
    if (!isa_and_nonnull<spirv::BranchConditionalOp>(Taken.Terminator))
      return Known;
    Value Condition = Taken.Terminator->getOperand(0);
    bool Truth = Taken.Number == FirstJump;
    if (auto Negation = Condition.getDefiningOp<spirv::LogicalNotOp>())
      Known = with(Known, Negation.getOperand(), Truth ? 0 : 1);
    if (std::optional<Comparison> Own = Comparison::of(Condition, Truth);
        Own && Own->Predicate == Op::OpIEqual)
      for (const Comparison &Side : {*Own, Own->swapped()})
        if (std::optional<APInt> Bits = constantOf(Side.Right);
            Bits && isNumber(Side.Left.getType()) &&
            Rules.traits(Side.Left).isExact())
          Known = with(Known, Side.Left, Bits->getLimitedValue());
    return with(Known, Condition, Truth ? 1 : 0);
  }

  // Values.

  static Seen fold(Operation *Inst, function_ref<Seen(Value)> See) {
    SmallVector<Seen, 3> Operands;
    for (Value Operand : Inst->getOperands())
      Operands.push_back(See(Operand));
    auto MayBeConstant = [](const Seen &Own) { return Own.Bits || Own.Choice; };
    Type Result = Inst->getResult(0).getType();
    if (opcodeOf(Inst) == Op::OpSelect) {
      if (Operands[0].Bits)
        return Operands[Operands[0].Bits->isZero() ? 2 : 1];
      bool Helps = !Result.isInteger(1) &&
                   llvm::any_of(llvm::drop_begin(Operands), MayBeConstant);
      return {{}, Helps ? Operands[0].Is : Value(), true};
    }
    if (!llvm::all_of(Operands, MayBeConstant))
      return {};
    for (const Seen &Own : Operands)
      if (!Own.Bits)
        return {{}, Own.Choice, Own.IsSelected};
    return {{evaluate(opcodeOf(Inst),
                      {*Operands.front().Bits, *Operands.back().Bits},
                      Result.getIntOrFloatBitWidth())}};
  }

  /// A value as it is where an edge from Source starts.
  Seen see(Value V, Node Source, const Shown &Known, unsigned Depth = 0) {
    constexpr unsigned Deepest = 4;
    --Budget;
    if (std::optional<APInt> Bits = constantOf(V))
      return {{Bits, V}};
    if (const uint64_t *Bits = Known.lookup(V.getAsOpaquePointer()))
      return {
          {APInt(V.getType().getIntOrFloatBitWidth(), *Bits, false, true), V}};
    Operation *Inst = V.getDefiningOp();
    if (!Inst)
      return {{{}, V},
              isNumber(V.getType()) && !V.getType().isInteger(1) ? V : Value()};
    if (Depth == Deepest || !mayFold(Inst))
      return {{{}, V}};
    Seen Own = fold(Inst, [&](Value Operand) {
      return see(Operand, Source, Known, Depth + 1);
    });
    // The operands in a node that others skip need not be at hand.
    if (Node Home = Flow.nodeOf(Inst); MaySkip[Home] && Home != Source)
      return {{Own.Bits, V}};
    if (!Own.Is || Rules.traits(V).Bits != 0)
      Own.Is = V;
    return Own;
  }

  /// All that a choice can be. Empty if that is not a few constants.
  SmallVector<APInt, 2> casesOf(Value Choice) const {
    constexpr size_t MostValues = 16;
    if (Choice.getType().isInteger(1))
      return {APInt(1, 1), APInt(1, 0)};
    llvm::SmallSetVector<APInt, 4> Cases;
    llvm::SmallSetVector<Value, MostValues> Sources;
    Sources.insert(Choice);
    for (size_t Next = 0; Next < Sources.size(); ++Next) {
      auto Phi = dyn_cast<BlockArgument>(Sources[Next]);
      Node Join = Phi ? Flow.nodeOf(Phi.getOwner()) : FirstNode;
      if (std::optional<APInt> Bits = constantOf(Sources[Next]))
        Cases.insert(*Bits);
      else if (auto Select = Sources[Next].getDefiningOp<spirv::SelectOp>())
        Sources.insert_range(Select->getOperands().drop_front());
      else if (Join == 0 ||
               Sources.size() + Flow.incoming(Join).size() > MostValues)
        return {};
      else
        for (const FlowEdge &E : Flow.incoming(Join))
          Sources.insert(E.operand(Phi).get());
      if (Sources.size() > MostValues)
        return {};
    }
    return SmallVector<APInt, 2>(Cases.getArrayRef());
  }

  // Walks.

  /// How far an edge gets with what is known, and what stops it there.
  struct Walk {
    Thread Best;
    Seen Obstacle;
    /// Whether the obstacle is a switch.
    bool IsDispatch = false;
  };

  Thread follow(const FlowEdge &Start, const Shown &Known, unsigned Choices) {
    constexpr unsigned MostChoices = 3;
    auto [Best, Obstacle, IsDispatch] = walk(Start, Known);
    if (!Obstacle.Choice || Choices == MostChoices)
      return Best;
    Thread Split{Obstacle.Choice, casesOf(Obstacle.Choice)};
    // A choice that is itself a test has to save two, or a dispatch.
    bool IsTest = !Obstacle.IsSelected;
    bool Gains = false;
    for (const APInt &Case : Split.Cases) {
      const Thread &Arm = Split.Arms.emplace_back(follow(
          Start, with(Known, Split.Choice, Case.getZExtValue()), Choices + 1));
      // Lanes that still met the obstacle would have one more branch to take.
      if (!Arm.Choice && Arm.Tests <= Best.Tests)
        return Best;
      Gains |=
          !IsTest || IsDispatch || Arm.Choice || Arm.Tests > Best.Tests + 1;
      Split.Tests += Arm.Tests - (IsTest && Arm.Tests != 0 ? 1 : 0);
    }
    return Gains ? Split : Best;
  }

  Walk walk(const FlowEdge &Start, const Shown &Known) {
    Walk Done;
    Thread Own;
    DenseMap<Value, Seen> Bound;
    auto See = [&](Value V) {
      auto Found = Bound.find(V);
      return Found != Bound.end() ? Found->second : see(V, Start.From, Known);
    };
    // False if others need the value, and the edge cannot give it to them.
    auto Define = [&](Value V, const Seen &As) {
      Bound[V] = As;
      if (UsedElsewhere.contains(V))
        Own.Defined.emplace_back(V, As);
      return !UsedElsewhere.contains(V) || As.Bits || As.Is;
    };
    size_t Skipped = 0;
    size_t Defined = 0;
    Node MustReach = FirstNode;
    // Whether nothing but empty nodes has followed the latest test, or the
    // start.
    bool MayLand = true;
    ++Walks;
    for (const FlowEdge *Taken = &Start; Taken;) {
      Node N = Taken->To;
      // A dispatch loop is passed twice by an edge to a state that only clears
      // the loop's flag. To land in the second round would keep alive the very
      // join that was skipped.
      Visits &Passes = Visited[N];
      Passes.Count =
          std::exchange(Passes.Walk, Walks) == Walks ? Passes.Count + 1 : 1;
      if (Passes.Count > 2)
        break;
      MayLand &= Passes.Count == 1;
      SmallVector<Seen> Passed;
      for (BlockArgument Phi : Flow.arguments(N))
        Passed.push_back(See(Taken->operand(Phi).get()));
      if (!llvm::all_of(Passed, [](Seen &V) { return V.Bits || V.Is; }))
        break;
      if (N >= MustReach)
        MustReach = FirstNode;
      bool IsHeader = Flow.incoming(N).back().From >= N;
      // A loop is entered by its one edge, or a new loop could share its
      // header.
      MayLand &= !IsHeader || Taken->From >= N;
      if (Taken == &Start || (MayLand && MustReach == 0)) {
        Done.Best.Lands = N;
        Done.Best.Arguments.assign(Passed.begin(), Passed.end());
        Done.Best.Tests = Own.Tests;
        Skipped = Own.Skipped.size();
        Defined = Own.Defined.size();
      }
      Budget -= 1 + int64_t(Passed.size());
      if (!MaySkip[N] || Budget <= 0)
        break;

      Own.Skipped.push_back(N);
      MustReach = std::max(MustReach, Limits.Staying.lookup_or(N, FirstNode));
      MayLand &= !IsHeader && (Own.Tests != 0 || Limits.Spent.contains(N));
      for (auto [Phi, As] : llvm::zip(Flow.arguments(N), Passed)) {
        if (Phi.getType().isInteger(1) && !As.Bits && !As.Choice)
          As = {{{}, As.Is}, As.Is};
        Define(Phi, As);
      }
      if (!llvm::all_of(Flow.ops(N), [&](Operation &Inst) {
            if (!isScalarArithmetic(&Inst) && !isGlobal(&Inst))
              return true;
            MayLand = false;
            Value Result = Inst.getResult(0);
            return --Budget > 0 &&
                   Define(Result, isGlobal(&Inst) ? Seen{{constantOf(Result)}}
                                                  : fold(&Inst, See));
          }))
        break;

      if (Outgoing[N].size() == 1) {
        Taken = Outgoing[N][0];
        continue;
      }
      Value Tested = Flow.boundary(N)->getOperand(0);
      Done.Obstacle = See(Tested);
      Done.IsDispatch = isa<spirv::SwitchOp>(Flow.boundary(N));
      Taken = Done.Obstacle.Bits ? edgeFor(N, *Done.Obstacle.Bits) : nullptr;
      // A branch on a constant is no flag, and is left to --sccp.
      if (Taken && !constantOf(Tested)) {
        ++Own.Tests;
        MayLand = true;
      }
    }
    Done.Best.Skipped.assign(ArrayRef(Own.Skipped).take_front(Skipped));
    // Of a node that was passed twice, the later values count.
    llvm::SmallDenseSet<Value> Listed;
    for (const auto &Each :
         llvm::reverse(ArrayRef(Own.Defined).take_front(Defined)))
      if (Listed.insert(Each.first).second)
        Done.Best.Defined.push_back(Each);
    std::ranges::reverse(Done.Best.Defined);
    return Done;
  }

  const FlowEdge *edgeFor(Node N, const APInt &Tested) const {
    if (!isa<spirv::SwitchOp>(Flow.boundary(N)))
      return Outgoing[N][Tested.isZero() ? 1 : 0];
    return Tested.getBitWidth() <= 64
               ? Outgoing[N][CaseOf.lookup_or({N, Tested}, FirstJump)]
               : nullptr;
  }

  const FlowGraph &Flow;
  const ThreadLimits &Limits;
  ValueRules Rules;
  Shown::Factory Maps;
  Table<Node, Shown> AtNode;
  Table<Node, SmallVector<const FlowEdge *, 2>> Outgoing;
  DenseMap<std::pair<Node, APInt>, JumpNumber> CaseOf;
  DenseMap<std::pair<Node, JumpNumber>, uint64_t> LiteralOf;
  BitVector MaySkip;
  DenseSet<Value> UsedElsewhere;
  /// The latest walk that came to a node, and how often.
  struct Visits {
    size_t Walk = 0;
    unsigned Count = 0;
  };
  Table<Node, Visits> Visited;
  size_t Walks = 0;
  int64_t Budget = int64_t(1) << 22;
};

} // namespace

Threads findThreads(FuncOp Function, const FlowGraph &Flow,
                    const ThreadLimits &Limits) {
  return ThreadFinder(Function, Flow, Limits).run();
}

} // namespace structurize
