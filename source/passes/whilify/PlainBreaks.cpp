// A loop that starts with `if (done) break;` already tests first, but its test
// is a selection construct, with a block for the break. This drops the
// selection and lets the branch go straight to the loop's merge block.
//
//   for (;;) { if (done) break; work(); }   =>   while (!done) work();

#include "passes/whilify/LoopTests.h"
#include "passes/whilify/WhilifySteps.h"
#include "target/spirv/ir/Jumps.h"

namespace structurize {

/// Whether Test heads a selection without a control, in which one arm is an
/// empty break and the other is the merge block. Only one edge leads to that
/// merge block, so no lanes reconverge there, and dropping it changes nothing.
static bool onlyBreaks(const FlowGraph &Flow, const LoopView &Loop,
                       const LoopExitTest &Test) {
  auto Selection = dyn_cast<spirv::SelectionOp>(Test.Branch->getParentOp());
  ArrayRef<Node> Successors = Flow.graph().successors(Test.At);
  Node BreakNode = Successors[Test.ExitJump];
  return Selection && controlOf(Selection)[0] == 0 &&
         Test.Branch->getBlock() == Selection.getHeaderBlock() &&
         Successors[otherJump(Test.ExitJump)] ==
             Flow.nodeOf(Selection.getMergeBlock()) &&
         Flow.arguments(BreakNode).empty() &&
         llvm::all_of(Flow.ops(BreakNode),
                      [](Operation &Inst) { return isa<LabelOp>(Inst); }) &&
         Flow.graph().successors(BreakNode).size() == 1 &&
         Flow.graph().successors(BreakNode)[0] == Loop.Merge;
}

Error makeBreaksPlain(FuncOp Function, const PassContext &Context) {
  FlowGraph Flow(Function);
  std::vector<LoopExitTest> Tests;
  for (const LoopView &Loop : findLoops(Flow))
    if (std::optional<LoopExitTest> Test =
            findFirstTest(Flow, Loop, Context.Globals);
        Test && onlyBreaks(Flow, Loop, *Test))
      Tests.push_back(*Test);
  if (Tests.empty())
    return Error::success();
  return Context.liftAgain(Function, [&](MergeTable &Hints) {
    for (const LoopExitTest &Test : Tests) {
      Hints.erase(Test.Branch->getBlock());
      Jumps Edges = getJumps(Test.Branch);
      Jump &Exit = Edges[Test.ExitJump];
      Exit = getJumps(&Exit.Target->back())[0];
      setJumps(Test.Branch, Edges);
    }
  });
}

} // namespace structurize
