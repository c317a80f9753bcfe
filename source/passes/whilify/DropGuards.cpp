// Drops a guard if the lanes that it sends past some loops could as well go
// through them. Both of its arms are followed in terms, as those lanes would
// run them, up to where they meet.
//
//      G ---------.        Where G fails, the tests of H1 and H2 fail too, and
//      |          |        J's phis get the same values by either arm.
//      H1 -> H2 -> J

#include "ir/Jumps.h"
#include "meaning/LoopControls.h"
#include "passes/whilify/Steps.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace structurize {
namespace {

/// The loops by their headers.
using LoopTable = DenseMap<Node, LoopView>;

/// Follows an arm through code without effect, and past loops that do not run.
class Arm {
public:
  Arm(LoopStudy &Study, const LoopTable &Loops, Facts &Assumed, Node Guard,
      JumpNumber Taken)
      : Study(Study), Flow(Study.Flow), Loops(Loops), Assumed(Assumed),
        At(Guard) {
    IsStuck = !take(Taken);
  }

  Node at() const { return At; }
  bool isStuck() const { return IsStuck; }
  void step() { IsStuck = !pass(); }
  Term operator[](Value V) const { return Bound.lookup_or(V, Study.Values[V]); }

  /// What the latest edge passed.
  SmallVector<Value, 4> Passed;
  SmallVector<LoopView> Skipped;
  /// The first values that no lane reads yet, by the term of their phi.
  DenseMap<Term, OpOperand *> Unset;

private:
  bool take(JumpNumber Taken) {
    Node From = std::exchange(At, Flow.graph().successors(At)[Taken]);
    Jumps Edges = getJumps(Flow.boundary(From));
    Passed.clear();
    if (!Edges.empty())
      Passed = Edges[Taken].Arguments;
    auto Loop = Loops.find(At);
    for (auto [Phi, V] : llvm::zip(Flow.arguments(At), Passed)) {
      bool IsUnset = Loop != Loops.end() && ValuePool::isUnused(V);
      Term Own = IsUnset || !Study.mayStandFor(Phi, V)
                     ? Study.Values.opaque(V.getType(), At)
                     : (*this)[V];
      Bound[Phi] = Own;
      if (IsUnset)
        Unset[Own] = &Loop->second.Entry->operand(Phi);
    }
    return At > From;
  }

  bool pass() {
    for (Operation &Inst : Flow.ops(At)) {
      if (!Study.mayRunEarly(&Inst))
        return false;
      if (!isPure(&Inst, Study.Globals))
        continue;
      Term Own = Study.Values.apply(
          &Inst, llvm::map_to_vector(Inst.getOperands(),
                                     [&](Value V) { return (*this)[V]; }));
      Value Result = Inst.getResult(0);
      Bound[Result] = Own ? Own : Study.Values.opaque(Result.getType(), At);
    }
    ArrayRef<Node> Next = Flow.graph().successors(At);
    auto Loop = Loops.find(At);
    if (Loop == Loops.end())
      return Next.size() == 1 && take(FirstJump);
    auto Test = dyn_cast<spirv::BranchConditionalOp>(Flow.boundary(At));
    if (!Test || Next[1] != Loop->second.Merge ||
        !Assumed.prove(Study.Values.negate((*this)[Test.getCondition()])))
      return false;
    Skipped.push_back(Loop->second);
    return take(otherJump(FirstJump));
  }

  LoopStudy &Study;
  const FlowGraph &Flow;
  const LoopTable &Loops;
  Facts &Assumed;
  Node At;
  bool IsStuck = false;
  DenseMap<Value, Term> Bound;
};

struct Bypass {
  const FlowGraph::Edge *Enters;
  SmallVector<LoopView> Skipped;
  /// What the phis that only bring out a result start at now.
  llvm::MapVector<OpOperand *, Value> Starts;
};

} // namespace

static std::optional<Bypass> findBypass(LoopStudy &Study,
                                        const LoopTable &Loops,
                                        const FlowGraph::Edge &Enters) {
  const FlowGraph &Flow = Study.Flow;
  Facts Assumed =
      Study.Known.at(Enters.From)
          .with(Study.Values.negate(Study.Known.conditionOf(Enters)));
  Arm Through(Study, Loops, Assumed, Enters.From, Enters.Number);
  Arm Past(Study, Loops, Assumed, Enters.From, otherJump(Enters.Number));
  while (!Through.isStuck() && !Past.isStuck() && Through.at() != Past.at())
    (Through.at() < Past.at() ? Through : Past).step();
  if (Through.isStuck() || Past.isStuck() || Through.Skipped.empty() ||
      !Past.Skipped.empty())
    return std::nullopt;

  Bypass Found{&Enters, Through.Skipped};
  for (auto [Own, Wanted] : llvm::zip(Through.Passed, Past.Passed)) {
    if (ValuePool::isUnused(Wanted) ||
        Assumed.proveEqual(Through[Own], Past[Wanted]))
      continue;
    OpOperand *Start = Through.Unset.lookup(Through[Own]);
    // Lanes that come to the loop another way may want another value.
    if (!Start || Start->get().getType() != Wanted.getType() ||
        !Flow.dominates(Enters.To, Flow.nodeOf(Start->getOwner())) ||
        Study.Rules.traits(Own).Bits != 0 ||
        !Flow.dominates(Flow.nodeOf(Wanted), Enters.From) ||
        Found.Starts.insert({Start, Wanted}).first->second != Wanted)
      return std::nullopt;
  }
  return Found;
}

void dropGuards(FuncOp Function, const Module *Globals,
                const DenseSet<Block *> &Headers) {
  LoopStudy Study(Function, Globals);
  const FlowGraph &Flow = Study.Flow;
  LoopTable Loops;
  llvm::SetVector<Node> Arms;
  for (const LoopView &Loop : findLoops(Flow))
    if (Headers.contains(Flow.block(Loop.Header))) {
      Loops[Loop.Header] = Loop;
      if (Node Entered = Study.Known.lastArm(Loop.Header); Entered != NoNode)
        Arms.insert(Entered);
    }
  std::vector<Bypass> Bypasses;
  for (Node Entered : Arms) {
    if (Loops.contains(Flow.incoming(Entered)[0].From))
      continue;
    if (auto Found = findBypass(Study, Loops, Flow.incoming(Entered)[0]))
      Bypasses.push_back(std::move(*Found));
  }
  for (const Bypass &Own : Bypasses) {
    for (auto [Start, Wanted] : Own.Starts)
      Start->set(Wanted);
    for (const LoopView &Loop : Own.Skipped) {
      Operation *Construct = Flow.block(Loop.Header)->getParentOp();
      setControl(Construct, withoutMinimum(controlOf(Construct)));
    }
    Operation *Guard = Own.Enters->Terminator;
    replaceWithBranch(Guard, getJumps(Guard)[Own.Enters->Number]);
  }
}

} // namespace structurize
