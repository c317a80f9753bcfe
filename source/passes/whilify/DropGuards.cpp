// A *guard* is a branch that skips one or more loops. Once those loops test in
// their headers it is often redundant, because the lanes that it turns away
// could as well go through the loops without running them:
//
//   s = 0;
//   if (n > 0)                           s = 0;
//     for (i = 0; i < n; i++)      =>    for (i = 0; i < n; i++)
//       s += a[i];                         s += a[i];
//   use(s);                              use(s);
//
// To prove that, assume that the guard fails, and run both of its arms
// symbolically, on terms, until they meet. The guard can go if
//
// - both arms have only code that is safe to speculate,
// - the test of each loop on the guarded arm fails at once, and
// - the phis at the join get the same values from both arms.
//
// Here n <= 0 gives not (0 < n), and s is 0 on both arms.
//
// MoveTests.cpp adds phis that only carry a result out of a loop, and start as
// undefined. If such a phi is all that makes the arms differ, it is given the
// other arm's value to start with.

#include "passes/whilify/LoopTests.h"
#include "passes/whilify/WhilifySteps.h"
#include "spirv/meaning/LoopControls.h"
#include "target/spirv/ir/Jumps.h"
#include "target/spirv/ir/ValuePool.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace structurize {
namespace {

/// The loops that have just been given a test in their header.
using LoopsByHeader = DenseMap<Node, LoopView>;

/// Runs one arm of a guard symbolically, a node at a time. It gets stuck on
/// anything but harmless straight code and loops whose test fails on entry.
class ArmInterpreter {
public:
  ArmInterpreter(LoopAnalyses &Analyses, const LoopsByHeader &Loops,
                 FactSet &Assumed, Node Guard, JumpNumber Taken)
      : Analyses(Analyses), Flow(Analyses.Flow), Loops(Loops), Assumed(Assumed),
        At(Guard) {
    IsStuck = !take(Taken);
  }

  Node at() const { return At; }
  bool isStuck() const { return IsStuck; }
  void step() { IsStuck = !runNode(); }
  Term operator[](Value V) const {
    return TermOfValue.lookup_or(V, Analyses.Terms[V]);
  }

  /// What the latest edge passed to the phis of the current node.
  SmallVector<Value, 4> EdgeOperands;
  SmallVector<LoopView> SkippedLoops;
  /// The undefined start values of the skipped loops' phis, by the opaque term
  /// that stands for each.
  DenseMap<Term, OpOperand *> UndefinedStarts;

private:
  bool take(JumpNumber Taken) {
    Node From = std::exchange(At, Flow.graph().successors(At)[Taken]);
    Jumps Edges = getJumps(Flow.boundary(From));
    EdgeOperands.clear();
    if (!Edges.empty())
      EdgeOperands = Edges[Taken].Arguments;
    auto Loop = Loops.find(At);
    for (auto [Phi, V] : llvm::zip(Flow.arguments(At), EdgeOperands)) {
      bool IsUndefinedStart = Loop != Loops.end() && ValuePool::isUnused(V);
      Term PhiTerm = IsUndefinedStart || !Analyses.mayStandFor(Phi, V)
                         ? Analyses.Terms.opaque(V.getType(), At)
                         : (*this)[V];
      TermOfValue[Phi] = PhiTerm;
      if (IsUndefinedStart)
        UndefinedStarts[PhiTerm] = &Loop->second.Entry->operand(Phi);
    }
    return At > From;
  }

  bool runNode() {
    for (Operation &Inst : Flow.ops(At)) {
      if (!Analyses.isSafeToSpeculate(&Inst))
        return false;
      if (!isPure(&Inst, Analyses.Globals))
        continue;
      Term ResultTerm = Analyses.Terms.apply(
          &Inst, llvm::map_to_vector(Inst.getOperands(),
                                     [&](Value V) { return (*this)[V]; }));
      Value Result = Inst.getResult(0);
      TermOfValue[Result] =
          ResultTerm ? ResultTerm : Analyses.Terms.opaque(Result.getType(), At);
    }
    ArrayRef<Node> Next = Flow.graph().successors(At);
    auto Loop = Loops.find(At);
    if (Loop == Loops.end())
      return Next.size() == 1 && take(FirstJump);
    auto Test = dyn_cast<spirv::BranchConditionalOp>(Flow.boundary(At));
    if (!Test || Next[1] != Loop->second.Merge ||
        !Assumed.prove(Analyses.Terms.negate((*this)[Test.getCondition()])))
      return false;
    SkippedLoops.push_back(Loop->second);
    return take(otherJump(FirstJump));
  }

  LoopAnalyses &Analyses;
  const FlowGraph &Flow;
  const LoopsByHeader &Loops;
  FactSet &Assumed;
  Node At;
  bool IsStuck = false;
  DenseMap<Value, Term> TermOfValue;
};

struct RedundantGuard {
  const FlowGraph::Edge *GuardedEdge;
  SmallVector<LoopView> SkippedLoops;
  /// The undefined start values to replace, each with its replacement.
  llvm::MapVector<OpOperand *, Value> NewStarts;
};

} // namespace

static std::optional<RedundantGuard>
proveGuardRedundant(LoopAnalyses &Analyses, const LoopsByHeader &Loops,
                    const FlowGraph::Edge &GuardedEdge) {
  const FlowGraph &Flow = Analyses.Flow;
  FactSet Assumed =
      Analyses.Facts.at(GuardedEdge.From)
          .with(Analyses.Terms.negate(Analyses.Facts.conditionOf(GuardedEdge)));
  ArmInterpreter Guarded(Analyses, Loops, Assumed, GuardedEdge.From,
                         GuardedEdge.Number);
  ArmInterpreter Bypassing(Analyses, Loops, Assumed, GuardedEdge.From,
                           otherJump(GuardedEdge.Number));
  while (!Guarded.isStuck() && !Bypassing.isStuck() &&
         Guarded.at() != Bypassing.at())
    (Guarded.at() < Bypassing.at() ? Guarded : Bypassing).step();
  if (Guarded.isStuck() || Bypassing.isStuck() ||
      Guarded.SkippedLoops.empty() || !Bypassing.SkippedLoops.empty())
    return std::nullopt;

  RedundantGuard Guard{&GuardedEdge, Guarded.SkippedLoops};
  for (auto [Actual, Required] :
       llvm::zip(Guarded.EdgeOperands, Bypassing.EdgeOperands)) {
    if (ValuePool::isUnused(Required) ||
        Assumed.proveEqual(Guarded[Actual], Bypassing[Required]))
      continue;
    OpOperand *Start = Guarded.UndefinedStarts.lookup(Guarded[Actual]);
    // The start value can be changed only if the guarded edge is the one way to
    // the loop. Lanes that came another way might need another value.
    if (!Start || Start->get().getType() != Required.getType() ||
        !Flow.dominates(GuardedEdge.To, Flow.nodeOf(Start->getOwner())) ||
        Analyses.Rules.traits(Actual).Bits != 0 ||
        !Flow.dominates(Flow.nodeOf(Required), GuardedEdge.From) ||
        Guard.NewStarts.insert({Start, Required}).first->second != Required)
      return std::nullopt;
  }
  return Guard;
}

void dropGuards(FuncOp Function, const Module *Globals,
                const DenseSet<Block *> &Headers) {
  LoopAnalyses Analyses(Function, Globals);
  const FlowGraph &Flow = Analyses.Flow;
  LoopsByHeader Loops;
  llvm::SetVector<Node> Arms;
  for (const LoopView &Loop : findLoops(Flow))
    if (Headers.contains(Flow.block(Loop.Header))) {
      Loops[Loop.Header] = Loop;
      if (Node Entered = Analyses.Facts.nearestArm(Loop.Header);
          Entered != NoNode)
        Arms.insert(Entered);
    }
  std::vector<RedundantGuard> Guards;
  for (Node Entered : Arms) {
    if (Loops.contains(Flow.incoming(Entered)[0].From))
      continue;
    if (auto Guard =
            proveGuardRedundant(Analyses, Loops, Flow.incoming(Entered)[0]))
      Guards.push_back(std::move(*Guard));
  }
  for (const RedundantGuard &Guard : Guards) {
    for (auto [Start, Required] : Guard.NewStarts)
      Start->set(Required);
    // These loops may now be reached and not run, so MinIterations would lie.
    for (const LoopView &Loop : Guard.SkippedLoops) {
      Operation *Construct = Flow.block(Loop.Header)->getParentOp();
      setControl(Construct, withoutMinimum(controlOf(Construct)));
    }
    Operation *Branch = Guard.GuardedEdge->Terminator;
    replaceWithBranch(Branch, getJumps(Branch)[Guard.GuardedEdge->Number]);
  }
}

} // namespace structurize
