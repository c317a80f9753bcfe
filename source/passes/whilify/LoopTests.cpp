// Finds the test at the start or at the end of a loop, and its exit path.

#include "passes/whilify/LoopTests.h"

#include "spirv/meaning/Operations.h"
#include "target/spirv/ir/Jumps.h"

namespace structurize {

/// Whether Inst runs no code: it is a label, a global or debug information.
static bool isMarker(Operation *Inst) {
  return isa<LabelOp>(Inst) || isGlobal(Inst) ||
         debugOpOf(Inst) != DebugOp::None;
}

bool LoopAnalyses::isSafeToSpeculate(Operation *Inst) const {
  return isMarker(Inst) || (isPure(Inst, Globals) &&
                            Rules.traits(Inst->getResult(0)).maySpeculate());
}

bool LoopAnalyses::mayStandFor(BlockArgument Phi, Value Passed) const {
  Traits PhiTraits = Rules.traits(Phi);
  Traits PassedTraits = Rules.traits(Passed);
  return constantOf(Passed) ||
         ((PhiTraits.isExact() || !PassedTraits.isExact()) &&
          (PhiTraits.has(Traits::NonUniform) ||
           !PassedTraits.has(Traits::NonUniform)));
}

/// The last node of the straight code at the start of the loop. NoNode if that
/// code has a side effect, or if another edge joins it.
static Node endOfEffectFreePrefix(const FlowGraph &Flow, const LoopView &Loop,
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

std::optional<LoopExitTest> findFirstTest(const FlowGraph &Flow,
                                          const LoopView &Loop,
                                          const Module *Globals) {
  Node At = endOfEffectFreePrefix(Flow, Loop, Globals);
  if (At == NoNode || !Flow.isReachable(Loop.Back->From))
    return std::nullopt;
  auto Branch = dyn_cast<spirv::BranchConditionalOp>(Flow.boundary(At));
  if (!Branch)
    return std::nullopt;
  ArrayRef<Node> Next = Flow.graph().successors(At);
  for (JumpNumber ExitJump : {FirstJump, otherJump(FirstJump)})
    if (Node InLoop = Next[otherJump(ExitJump)];
        Next[ExitJump] == Loop.Merge ||
        (InLoop > At && Flow.incoming(InLoop).size() == 1 &&
         Flow.dominates(InLoop, Loop.Back->From)))
      return LoopExitTest{At, Branch, ExitJump};
  return std::nullopt;
}

/// Whether the nodes from First to Last compute nothing for later nodes, so
/// that all they do is compute the condition of the branch that ends them.
static bool onlyComputesCondition(const FlowGraph &Flow, Node First,
                                  Node Last) {
  for (Node N : IndexRange(First, Last + 1))
    for (Operation &Inst : Flow.ops(N))
      for (OpOperand &Use : Inst.getUses())
        if (!isMarker(&Inst) && (Use.getOwner() == Flow.boundary(Last)
                                     ? Use.getOperandNumber() != 0
                                     : Flow.nodeOf(Use.getOwner()) > Last))
          return false;
  return true;
}

std::optional<LoopExitTest> findLastTest(const LoopAnalyses &Analyses,
                                         const LoopView &Loop) {
  const FlowGraph &Flow = Analyses.Flow;
  if (!Flow.isReachable(Loop.Back->From))
    return std::nullopt;
  // Walk back from the latch to the nearest branch. Once the test has moved,
  // the code in between also runs in the last iteration.
  const FlowGraph::Edge *StayEdge = Loop.Back;
  for (; Flow.graph().successors(StayEdge->From).size() == 1;
       StayEdge = &Flow.incoming(StayEdge->From)[0]) {
    if (Flow.incoming(StayEdge->From).size() != 1)
      return std::nullopt;
    for (Operation &Inst : Flow.ops(StayEdge->From)) {
      // Integer arithmetic that promises not to wrap is fine too, because
      // MoveTests.cpp can drop that promise.
      bool MayRun =
          Analyses.isSafeToSpeculate(&Inst) ||
          (isPure(&Inst, Analyses.Globals) && isScalarArithmetic(&Inst) &&
           Inst.getDiscardableAttrDictionary().empty() &&
           Analyses.Rules.traits(Inst.getResult(0)).mayFold());
      if (!MayRun)
        return std::nullopt;
    }
  }
  auto Branch = dyn_cast<spirv::BranchConditionalOp>(StayEdge->Terminator);
  if (!Branch || Branch->getParentOfType<spirv::LoopOp>() !=
                     Flow.block(Loop.Header)->getParentOp())
    return std::nullopt;
  if (endOfEffectFreePrefix(Flow, Loop, Analyses.Globals) == StayEdge->From &&
      onlyComputesCondition(Flow, Loop.Header, StayEdge->From))
    return std::nullopt;
  return LoopExitTest{StayEdge->From, Branch, otherJump(StayEdge->Number)};
}

std::optional<ExitPath> findExitPath(const LoopAnalyses &Analyses,
                                     const LoopView &Loop,
                                     const LoopExitTest &Test) {
  const FlowGraph &Flow = Analyses.Flow;
  ExitPath Path;
  DenseMap<Value, Value> ValueOfPhi;
  auto IsInvariant = [&](Value V) {
    return Flow.nodeOf(V) < Loop.Header ||
           Path.InvariantOps.contains(V.getDefiningOp());
  };
  for (auto [From, Taken] = std::pair(Test.At, Test.ExitJump);;
       Taken = FirstJump) {
    Node To = Flow.graph().successors(From)[Taken];
    Path.IsShared |= Flow.incoming(To).size() != 1;
    SmallVector<Value> Arguments;
    if (Jumps Edges = getJumps(Flow.boundary(From)); !Edges.empty())
      for (Value V : Edges[Taken].Arguments)
        Arguments.push_back(ValueOfPhi.lookup_or(V, V));
    if (To == Loop.Merge) {
      Path.Results = std::move(Arguments);
      return Path;
    }
    if (To <= From || Flow.graph().successors(To).size() != 1)
      return std::nullopt;
    for (auto [Phi, V] : llvm::zip(Flow.arguments(To), Arguments))
      ValueOfPhi[Phi] = V;
    for (Operation &Inst : Flow.ops(To)) {
      if (isMarker(&Inst) && !isGlobal(&Inst))
        continue;
      if (!Analyses.isSafeToSpeculate(&Inst) ||
          !llvm::all_of(Inst.getOperands(), IsInvariant))
        return std::nullopt;
      Path.InvariantOps.insert(&Inst);
    }
    From = To;
  }
}

} // namespace structurize
