// Makes the block to which a loop's test exits the loop's merge block.
//
// LLVM gives a function a single return block. If a loop's body returns, the
// loop's exits then meet only in that block, which becomes its merge block. The
// code that followed the loop in the source, B here, ends up inside it as a
// *break path*: code between an exit branch and the merge block. A test in the
// header cannot lead to that, so B is moved after the loop again, and the other
// exits get returns of their own.
//
//   loop { if (hit) { A; break; }          loop { if (hit) { A; return; }
//          if (done) { B; break; } }  =>          if (done) break; }
//   return;                                B; return;

#include "passes/TransformUtils.h"
#include "passes/whilify/HeaderTest.h"
#include "passes/whilify/WhilifySteps.h"
#include "target/spirv/ir/Jumps.h"
#include "target/spirv/ir/Origins.h"

namespace structurize {

/// The jump that B consists of, or null.
static spirv::BranchOp loneBranch(Block *B) {
  return dyn_cast<spirv::BranchOp>(*builderAtStart(*B).getInsertionPoint());
}

/// If Merge leads to nothing but a return, each jump to it returns instead.
static void returnEarly(Block *Merge) {
  constexpr unsigned MaxChainLength = 8;
  llvm::SetVector<Operation *> Sources(llvm::from_range, Merge->getUsers());
  for (Operation *Branch : Sources) {
    Jumps Edges = getJumps(Branch);
    for (Jump &Edge : Edges) {
      if (Edge.Target != Merge)
        continue;
      Jump FinalJump = Edge;
      mlir::IRMapping SkippedPhis;
      for (unsigned Length = 0;
           Length < MaxChainLength && loneBranch(FinalJump.Target); ++Length) {
        SkippedPhis.map(FinalJump.Target->getArguments(), FinalJump.Arguments);
        FinalJump = getJumps(&FinalJump.Target->back())[0];
        for (Value &V : FinalJump.Arguments)
          V = SkippedPhis.lookupOrDefault(V);
      }
      if (!onlyReturns(*FinalJump.Target))
        return;
      OpBuilder Builder(Branch);
      Edge = {Builder.createBlock(Merge), {}};
      jumpOrReturn(Builder, FinalJump, std::move(SkippedPhis));
    }
    setJumps(Branch, Edges);
  }
}

/// Whether moving the loop's end keeps the lanes of all sensitive operations
/// (see TransformUtils.h). Lanes that leave in different iterations run a break
/// path separately, but run the code after the loop together. So no sensitive
/// operation may move from one to the other:
///
/// - The test's break path comes to be after the loop, so it must have none.
/// - The old code after the loop stays there if the test's exit leads to it.
///   Otherwise it becomes a break path, and so it must have none either.
static bool mayEndAt(const FlowGraph &Flow,
                     const Table<Node, Node> &NextSensitive,
                     const LoopView &Loop, const LoopExitTest &Test) {
  Node Exit = Flow.graph().successors(Test.At)[Test.ExitJump];
  return NextSensitive[Exit] >= Loop.Merge &&
         (NextSensitive[Loop.Merge] >= Flow.size() ||
          llvm::any_of(
              Flow.incoming(Loop.Merge), [&](const FlowGraph::Edge &E) {
                return Flow.isReachable(E.From) && Flow.dominates(Exit, E.From);
              }));
}

Error endLoopsAtTheirTests(FuncOp Function, const PassContext &Context) {
  LoopAnalyses Analyses(Function, Context.Globals);
  const FlowGraph &Flow = Analyses.Flow;
  Table<Node, Node> NextSensitive = findNextSensitive(Flow);
  std::vector<std::pair<Block *, LoopExitTest>> LoopsToEnd;
  for (const LoopView &Loop : findLoops(Flow)) {
    std::optional<LoopExitTest> Test = findLastTest(Analyses, Loop);
    if (Test && findExitPath(Analyses, Loop, *Test))
      continue;
    if (!Test || !findHeaderTest(Analyses, Loop, *Test))
      Test = findFirstTest(Flow, Loop, Context.Globals);
    if (Test && !findExitPath(Analyses, Loop, *Test) &&
        mayEndAt(Flow, NextSensitive, Loop, *Test))
      LoopsToEnd.emplace_back(Flow.block(Loop.Header), *Test);
  }
  if (LoopsToEnd.empty())
    return Error::success();
  return Context.liftAgain(Function, [&](MergeTable &Hints) {
    for (auto [Header, Test] : LoopsToEnd) {
      Block *NewMerge = Test.Branch->getSuccessor(Test.ExitJump);
      Block *&Merge = Hints[Header].Merge;
      // Go on through empty blocks, so that the breaks which join the path
      // there lead to the new merge block too.
      while (loneBranch(NewMerge) &&
             loneBranch(NewMerge).getTarget() != Merge &&
             !Hints.lookup(loneBranch(NewMerge).getTarget()).IsLoop)
        NewMerge = loneBranch(NewMerge).getTarget();
      returnEarly(std::exchange(Merge, NewMerge));
    }
  });
}

} // namespace structurize
