// Turns a guarded do-while back into a loop that tests in its header. This is
// the inverse of LLVM's loop rotation.
//
//   if (test(start))                     x = start;
//     do x = next; while (test(x));  =>  while (test(x)) x = next;
//
// The guard's test has to be the latch's, with each phi's first value in place
// of its next one. Skipping the loop has to lead where leaving it does.

#include "analysis/Loops.h"
#include "ir/Jumps.h"
#include "ir/ValuePool.h"
#include "ir/ValueRules.h"
#include "meaning/LoopControls.h"
#include "meaning/Operations.h"
#include "passes/Transforms.h"

namespace structurize {

namespace {

/// The empty nodes that a jump runs through, and the values of their arguments.
class Trail {
public:
  Trail(const FlowGraph &Flow, Node From, JumpNumber Taken) {
    constexpr size_t Longest = 16;
    while (true) {
      Node To = Flow.graph().successors(From)[Taken];
      Jumps Edges = getJumps(Flow.boundary(From));
      if (!Edges.empty()) {
        SmallVector<Value> Passed;
        for (Value Argument : Edges[Taken].Arguments)
          Passed.push_back((*this)[Argument]);
        for (auto [Phi, V] : llvm::zip(Flow.arguments(To), Passed))
          Values[Phi] = V;
      }
      Nodes.push_back(To);
      if (To <= From || !onlyPassesOn(Flow, To) || Nodes.size() == Longest)
        return;
      From = To;
      Taken = FirstJump;
    }
  }

  Value operator[](Value V) const {
    Value Found = Values.lookup(V);
    return Found ? Found : V;
  }

  SmallVector<Node> Nodes;

private:
  DenseMap<Value, Value> Values;
};

/// A value at the header: First on entry, and Later after an iteration.
struct Carried {
  Value First;
  Value Later;
};

/// A phi with relaxed precision may only take the place of what has it too.
bool mayStandFor(Value Phi, Carried Own, const ValueRules &Rules) {
  auto MayLose = [&](Value V) {
    return constantOf(V) || !Rules.traits(V).isExact();
  };
  Traits OfPhi = Rules.traits(Phi);
  return OfPhi.maySpeculate() &&
         (OfPhi.isExact() || (MayLose(Own.First) && MayLose(Own.Later)));
}

struct Rotation {
  Block *Header;
  Block *Merge;
  Operation *Entry;
  const FlowGraph::Edge *Back;
  spirv::BranchConditionalOp Guard;
  bool EntersOn;
  ExitTest Latch;
  /// Over the header's phis, and values from before the loop.
  Comparison Test;
  /// For each argument of the merge block. First is null where it is not read.
  SmallVector<Carried> Results;
};

class RotationFinder {
public:
  RotationFinder(const FlowGraph &Flow, const LoopView &Loop,
                 const ValueRules &Rules)
      : Flow(Flow), Loop(Loop), Rules(Rules) {}

  std::optional<Rotation> run() {
    SmallVector<ExitTest> Tests = findExitTests(Flow, Loop);
    Node Inside = Loop.Entry->From;
    while (Flow.incoming(Inside).size() == 1 &&
           Flow.arguments(Inside).empty() && canRunEarly(Inside) &&
           Flow.graph().successors(Flow.incoming(Inside)[0].From).size() == 1)
      Inside = Flow.incoming(Inside)[0].From;
    if (Tests.empty() || !Tests.back().IsAtLatch ||
        Flow.incoming(Inside).size() != 1 || !Flow.arguments(Inside).empty() ||
        !canRunEarly(Inside))
      return std::nullopt;
    const FlowGraph::Edge &Enter = Flow.incoming(Inside)[0];
    auto Guard = dyn_cast_or_null<spirv::BranchConditionalOp>(Enter.Terminator);
    if (!Guard)
      return std::nullopt;

    Rotation Found{Flow.block(Loop.Header),
                   Flow.block(Loop.Merge),
                   Loop.Entry->Terminator,
                   Loop.Back,
                   Guard,
                   Enter.Number == FirstJump,
                   Tests.back()};
    if (!matchTests(Found) || !matchResults(Found, Enter))
      return std::nullopt;
    return Found;
  }

private:
  /// Lanes that skip the loop will run what stands between the guard and it.
  bool canRunEarly(Node N) const {
    return llvm::all_of(Flow.ops(N), [&](Operation &Inst) {
      return isa<LabelOp>(Inst) || debugOpOf(&Inst) != DebugOp::None ||
             (isScalarArithmetic(&Inst) && maySpeculate(opcodeOf(&Inst)) &&
              Rules.traits(Inst.getResult(0)).maySpeculate());
    });
  }

  /// What the header has for these values of the guard and the latch, or null.
  Value atHeader(Value First, Value Later, const Trail &Round) const {
    if (isSameValue(First, Later))
      return First;
    for (BlockArgument Phi : Flow.arguments(Loop.Header))
      if (isSameValue(Loop.Entry->operand(Phi).get(), First) &&
          Round[Phi] == Later && mayStandFor(Phi, {First, Later}, Rules))
        return Phi;
    return {};
  }

  /// Whether two predicates on Left and Right decide alike wherever each is
  /// used.
  bool agree(Op AtGuard, Op AtLatch, Value First, Value Left,
             Value Right) const {
    if (AtGuard == AtLatch)
      return true;
    // Counting up by one from below a fixed bound, != is <.
    auto CountsUp = [&](const Counter &C) {
      return C.Phi == Left && C.Step.isOne();
    };
    if (AtLatch == Op::OpINotEqual && !Loop.contains(Flow.nodeOf(Right)) &&
        (AtGuard == Op::OpSLessThan || AtGuard == Op::OpULessThan))
      return llvm::any_of(findCounters(Flow, Loop), CountsUp);
    std::optional<APInt> Start = constantOf(First);
    return AtGuard == Op::OpINotEqual && AtLatch == Op::OpULessThan && Start &&
           Start->isZero();
  }

  bool matchTests(Rotation &Found) const {
    std::optional<Comparison> Enters =
        Comparison::of(Found.Guard.getCondition(), Found.EntersOn);
    std::optional<Comparison> Stays =
        Comparison::of(Found.Latch.Branch.getCondition(), Found.Latch.StaysOn);
    if (!Enters || !Stays)
      return false;
    Trail Round(Flow, Found.Latch.At, JumpNumber(Found.Latch.StaysOn ? 0 : 1));
    if (Round.Nodes.back() != Loop.Header)
      return false;
    for (Comparison First : {*Enters, Enters->swapped()})
      for (Comparison Later : {*Stays, Stays->swapped()}) {
        Value Left = atHeader(First.Left, Later.Left, Round);
        Value Right = atHeader(First.Right, Later.Right, Round);
        if (!Left || !Right ||
            !agree(First.Predicate, Later.Predicate, First.Left, Left, Right))
          continue;
        bool IsWeaker = First.Predicate == Op::OpINotEqual;
        Found.Test = {IsWeaker ? Later.Predicate : First.Predicate, Left,
                      Right};
        return true;
      }
    return false;
  }

  bool matchResults(Rotation &Found, const FlowGraph::Edge &Enter) const {
    Trail Skipping(Flow, Enter.From, otherJump(Enter.Number));
    Trail Leaving(Flow, Found.Latch.At,
                  JumpNumber(Found.Latch.StaysOn ? 1 : 0));
    Trail After(Flow, Loop.Merge, FirstJump);
    const Node *Join = llvm::find_if(After.Nodes, [&](Node N) {
      return llvm::is_contained(Skipping.Nodes, N);
    });
    if (Join == After.Nodes.end() || *Join <= Loop.Merge)
      return false;
    for (BlockArgument Result : Found.Merge->getArguments())
      Found.Results.push_back({{}, Leaving[Result]});
    for (BlockArgument Phi : Flow.arguments(*Join)) {
      auto Result = dyn_cast<BlockArgument>(After[Phi]);
      if (!Result || Result.getOwner() != Found.Merge) {
        if (!isSameValue(After[Phi], Skipping[Phi]))
          return false;
        continue;
      }
      Value &First = Found.Results[Result.getArgNumber()].First;
      if (First && !isSameValue(First, Skipping[Phi]))
        return false;
      First = Skipping[Phi];
    }
    return true;
  }

  const FlowGraph &Flow;
  const LoopView &Loop;
  const ValueRules &Rules;
};

} // namespace

static void appendArgument(Operation *Terminator, Block *Target, Value Passed) {
  Jumps Edges = getJumps(Terminator);
  for (Jump &Edge : Edges)
    if (Edge.Target == Target)
      Edge.Arguments.push_back(Passed);
  setJumps(Terminator, Edges);
}

static void keepOneEdge(spirv::BranchConditionalOp Branch, bool Truth) {
  Value Condition = Branch.getCondition();
  replaceWithBranch(Branch, getJumps(Branch)[Truth ? 0 : 1]);
  eraseIfUnused(Condition);
}

static void addHeaderTest(const Rotation &R, ValuePool &Pool,
                          const ValueRules &Rules) {
  Operation *Loop = R.Header->getParentOp();
  setControl(Loop, withoutMinimum(controlOf(Loop)));

  SmallVector<Value> Results;
  for (auto [First, Later] : R.Results) {
    if (!First || isSameValue(First, Later)) {
      Results.push_back(First ? First : Pool.unused(Later.getType()));
      continue;
    }
    Jump Entry = getJumps(R.Entry)[0];
    Jump Back = getJumps(R.Back->Terminator)[R.Back->Number];
    auto *Same =
        llvm::find_if(R.Header->getArguments(), [&](BlockArgument Phi) {
          return isSameValue(Entry.Arguments[Phi.getArgNumber()], First) &&
                 Back.Arguments[Phi.getArgNumber()] == Later &&
                 mayStandFor(Phi, {First, Later}, Rules);
        });
    if (Same != R.Header->args_end()) {
      Results.push_back(*Same);
      continue;
    }
    Results.push_back(R.Header->addArgument(Later.getType(), Pool.Added));
    appendArgument(R.Entry, R.Header, First);
    appendArgument(R.Back->Terminator, R.Header, Later);
  }

  Block *Body =
      R.Header->splitBlock(builderAtStart(*R.Header).getInsertionPoint());
  OpBuilder Builder = OpBuilder::atBlockEnd(R.Header);
  Location At = Builder.getUnknownLoc();
  Value Stays =
      createInstruction(Builder, At, R.Test.Predicate, Builder.getI1Type(),
                        {R.Test.Left, R.Test.Right});
  spirv::BranchConditionalOp::create(Builder, At, Stays, Body, {}, R.Merge,
                                     Results);
}

Error whilify(FuncOp Function, const PassContext &Context) {
  closeLoops(Function, false);
  FlowGraph Flow(Function);
  ValueRules Rules(Function);
  std::vector<Rotation> Rotations;
  DenseSet<Operation *> Claimed;
  for (const LoopView &Loop : findLoops(Flow))
    if (std::optional<Rotation> Found = RotationFinder(Flow, Loop, Rules).run())
      if (Claimed.insert(Found->Guard).second &&
          Claimed.insert(Found->Latch.Branch).second)
        Rotations.push_back(*Found);

  ValuePool Pool(Function);
  for (const Rotation &R : Rotations)
    addHeaderTest(R, Pool, Rules);
  for (const Rotation &R : Rotations) {
    keepOneEdge(R.Guard, R.EntersOn);
    keepOneEdge(R.Latch.Branch, R.Latch.StaysOn);
  }
  if (Rotations.empty())
    return Error::success();
  return liftAgain(Function, Context.Options, Context.Warnings);
}

} // namespace structurize
