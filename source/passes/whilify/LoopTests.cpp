// Finds the tests at the start and at the end of a loop, and their ways out.

#include "ir/Jumps.h"
#include "meaning/Operations.h"
#include "passes/whilify/Steps.h"

namespace structurize {

static bool isMarker(Operation *Inst) {
  return isa<LabelOp>(Inst) || isGlobal(Inst) ||
         debugOpOf(Inst) != DebugOp::None;
}

bool LoopStudy::mayRunEarly(Operation *Inst) const {
  return isMarker(Inst) || (isPure(Inst, Globals) &&
                            Rules.traits(Inst->getResult(0)).maySpeculate());
}

bool LoopStudy::mayStandFor(BlockArgument Phi, Value Passed) const {
  Traits Own = Rules.traits(Phi);
  Traits Other = Rules.traits(Passed);
  return constantOf(Passed) ||
         ((Own.isExact() || !Other.isExact()) &&
          (Own.has(Traits::NonUniform) || !Other.has(Traits::NonUniform)));
}

/// The last node of the straight run that starts the loop, if none of it has an
/// effect.
static Node endOfQuietStart(const FlowGraph &Flow, const LoopView &Loop,
                            const Module *Globals) {
  for (Node N = Loop.Header;; N = Flow.graph().successors(N)[0]) {
    if (N != Loop.Header && Flow.incoming(N).size() != 1)
      return NoNode;
    for (Operation &Inst : Flow.ops(N))
      if (!isMarker(&Inst) && !isPure(&Inst, Globals) &&
          !isScalarArithmetic(&Inst) && opcodeOf(&Inst) != Op::OpLoad &&
          !derivesFromOperands(opcodeOf(&Inst)))
        return NoNode;
    ArrayRef<Node> Next = Flow.graph().successors(N);
    if (Next.size() != 1 || Next[0] <= N || !Loop.contains(Next[0]))
      return N;
  }
}

std::optional<LoopTest> findFirstTest(const FlowGraph &Flow,
                                      const LoopView &Loop,
                                      const Module *Globals) {
  Node At = endOfQuietStart(Flow, Loop, Globals);
  if (At == NoNode || !Flow.isReachable(Loop.Back->From))
    return std::nullopt;
  auto Branch = dyn_cast<spirv::BranchConditionalOp>(Flow.boundary(At));
  if (!Branch)
    return std::nullopt;
  ArrayRef<Node> Next = Flow.graph().successors(At);
  for (JumpNumber Leaves : {FirstJump, otherJump(FirstJump)})
    if (Node Stays = Next[otherJump(Leaves)];
        Next[Leaves] == Loop.Merge ||
        (Stays > At && Flow.incoming(Stays).size() == 1 &&
         Flow.dominates(Stays, Loop.Back->From)))
      return LoopTest{At, Branch, Leaves};
  return std::nullopt;
}

/// Whether all that those nodes compute serves the branch that ends them.
static bool onlyTests(const FlowGraph &Flow, Node First, Node Last) {
  for (Node N : IndexRange(First, Last + 1))
    for (Operation &Inst : Flow.ops(N))
      for (OpOperand &Use : Inst.getUses())
        if (!isMarker(&Inst) && (Use.getOwner() == Flow.boundary(Last)
                                     ? Use.getOperandNumber() != 0
                                     : Flow.nodeOf(Use.getOwner()) > Last))
          return false;
  return true;
}

std::optional<LoopTest> findLastTest(const LoopStudy &Study,
                                     const LoopView &Loop) {
  const FlowGraph &Flow = Study.Flow;
  if (!Flow.isReachable(Loop.Back->From))
    return std::nullopt;
  const FlowGraph::Edge *Stays = Loop.Back;
  for (; Flow.graph().successors(Stays->From).size() == 1;
       Stays = &Flow.incoming(Stays->From)[0]) {
    if (Flow.incoming(Stays->From).size() != 1)
      return std::nullopt;
    for (Operation &Inst : Flow.ops(Stays->From)) {
      // Integers can do without their promise not to wrap.
      bool MayRun =
          Study.mayRunEarly(&Inst) ||
          (isPure(&Inst, Study.Globals) && isScalarArithmetic(&Inst) &&
           Inst.getDiscardableAttrDictionary().empty() &&
           Study.Rules.traits(Inst.getResult(0)).mayFold());
      if (!MayRun)
        return std::nullopt;
    }
  }
  auto Branch = dyn_cast<spirv::BranchConditionalOp>(Stays->Terminator);
  if (!Branch || Branch->getParentOfType<spirv::LoopOp>() !=
                     Flow.block(Loop.Header)->getParentOp())
    return std::nullopt;
  if (endOfQuietStart(Flow, Loop, Study.Globals) == Stays->From &&
      onlyTests(Flow, Loop.Header, Stays->From))
    return std::nullopt;
  return LoopTest{Stays->From, Branch, otherJump(Stays->Number)};
}

std::optional<WayOut> findWayOut(const LoopStudy &Study, const LoopView &Loop,
                                 const LoopTest &Test) {
  const FlowGraph &Flow = Study.Flow;
  WayOut Found;
  DenseMap<Value, Value> Passed;
  auto IsInvariant = [&](Value V) {
    return Flow.nodeOf(V) < Loop.Header ||
           Found.Invariant.contains(V.getDefiningOp());
  };
  for (auto [From, Taken] = std::pair(Test.At, Test.Leaves);;
       Taken = FirstJump) {
    Node To = Flow.graph().successors(From)[Taken];
    Found.IsShared |= Flow.incoming(To).size() != 1;
    SmallVector<Value> Arguments;
    if (Jumps Edges = getJumps(Flow.boundary(From)); !Edges.empty())
      for (Value V : Edges[Taken].Arguments)
        Arguments.push_back(Passed.lookup_or(V, V));
    if (To == Loop.Merge) {
      Found.Results = std::move(Arguments);
      return Found;
    }
    if (To <= From || Flow.graph().successors(To).size() != 1)
      return std::nullopt;
    for (auto [Phi, V] : llvm::zip(Flow.arguments(To), Arguments))
      Passed[Phi] = V;
    for (Operation &Inst : Flow.ops(To)) {
      if (isMarker(&Inst) && !isGlobal(&Inst))
        continue;
      if (!Study.mayRunEarly(&Inst) ||
          !llvm::all_of(Inst.getOperands(), IsInvariant))
        return std::nullopt;
      Found.Invariant.insert(&Inst);
    }
    From = To;
  }
}

} // namespace structurize
