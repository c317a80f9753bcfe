// Makes a loop end where its test leads. LLVM gives a function one return, so
// with a return in the body, all the code after the loop looks like a way out.
//
//   loop { if (hit) { A; break; }          loop { if (hit) { A; return; }
//          if (done) { B; break; } }  =>          if (done) break; }
//   return;                                B; return;

#include "ir/Jumps.h"
#include "passes/whilify/Steps.h"

namespace structurize {

/// The jump that B consists of, or null.
static spirv::BranchOp loneBranch(Block *B) {
  return dyn_cast<spirv::BranchOp>(*builderAtStart(*B).getInsertionPoint());
}

/// If Merge leads to nothing but a return, each jump to it returns instead.
static void returnEarly(Block *Merge) {
  constexpr unsigned Longest = 8;
  llvm::SetVector<Operation *> Sources(llvm::from_range, Merge->getUsers());
  for (Operation *Branch : Sources) {
    Jumps Edges = getJumps(Branch);
    for (Jump &Edge : Edges) {
      if (Edge.Target != Merge)
        continue;
      Jump Last = Edge;
      mlir::IRMapping Passed;
      for (unsigned Length = 0; Length < Longest && loneBranch(Last.Target);
           ++Length) {
        Passed.map(Last.Target->getArguments(), Last.Arguments);
        Last = getJumps(&Last.Target->back())[0];
        for (Value &V : Last.Arguments)
          V = Passed.lookupOrDefault(V);
      }
      if (!onlyReturns(*Last.Target))
        return;
      OpBuilder Builder(Branch);
      Edge = {Builder.createBlock(Merge), {}};
      jumpOrReturn(Builder, Last, std::move(Passed));
    }
    setJumps(Branch, Edges);
  }
}

/// Lanes that leave in different iterations run the code after a loop together,
/// and a break path apart. The test's way out comes to be after the loop. What
/// was there becomes a break path, unless that way leads to it.
static bool mayEndAt(const FlowGraph &Flow,
                     const Table<Node, Node> &NextSensitive,
                     const LoopView &Loop, const LoopTest &Test) {
  Node Out = Flow.graph().successors(Test.At)[Test.Leaves];
  return NextSensitive[Out] >= Loop.Merge &&
         (NextSensitive[Loop.Merge] >= Flow.size() ||
          llvm::any_of(
              Flow.incoming(Loop.Merge), [&](const FlowGraph::Edge &E) {
                return Flow.isReachable(E.From) && Flow.dominates(Out, E.From);
              }));
}

Error endLoopsAtTheirTests(FuncOp Function, const PassContext &Context) {
  LoopStudy Study(Function, Context.Globals);
  const FlowGraph &Flow = Study.Flow;
  Table<Node, Node> NextSensitive = findNextSensitive(Flow);
  std::vector<std::pair<Block *, LoopTest>> Ends;
  for (const LoopView &Loop : findLoops(Flow)) {
    std::optional<LoopTest> Test = findLastTest(Study, Loop);
    if (Test && findWayOut(Study, Loop, *Test))
      continue;
    if (!Test || !findHeaderTest(Study, Loop, *Test))
      Test = findFirstTest(Flow, Loop, Context.Globals);
    if (Test && !findWayOut(Study, Loop, *Test) &&
        mayEndAt(Flow, NextSensitive, Loop, *Test))
      Ends.emplace_back(Flow.block(Loop.Header), *Test);
  }
  if (Ends.empty())
    return Error::success();
  return Context.liftAgain(Function, [&](MergeTable &Hints) {
    for (auto [Header, Test] : Ends) {
      Block *End = Test.Branch->getSuccessor(Test.Leaves);
      Block *&Merge = Hints[Header].Merge;
      // Breaks may join the way while it is still empty.
      while (loneBranch(End) && loneBranch(End).getTarget() != Merge &&
             !Hints.lookup(loneBranch(End).getTarget()).IsLoop)
        End = loneBranch(End).getTarget();
      returnEarly(std::exchange(Merge, End));
    }
  });
}

} // namespace structurize
