// A loop that starts with `if (done) break;` tests first in all but its form:
// the break is a selection, with a block of its own.
//
//   for (;;) { if (done) break; work(); }   =>   while (!done) work();

#include "ir/Jumps.h"
#include "passes/whilify/Steps.h"

namespace structurize {

/// No lanes meet at the merge block of such a selection, so none can miss it.
static bool onlyBreaks(const FlowGraph &Flow, const LoopView &Loop,
                       const LoopTest &Test) {
  auto Selection = dyn_cast<spirv::SelectionOp>(Test.Branch->getParentOp());
  ArrayRef<Node> Next = Flow.graph().successors(Test.At);
  Node Out = Next[Test.Leaves];
  return Selection && controlOf(Selection)[0] == 0 &&
         Test.Branch->getBlock() == Selection.getHeaderBlock() &&
         Next[otherJump(Test.Leaves)] ==
             Flow.nodeOf(Selection.getMergeBlock()) &&
         Flow.arguments(Out).empty() &&
         llvm::all_of(Flow.ops(Out),
                      [](Operation &Inst) { return isa<LabelOp>(Inst); }) &&
         Flow.graph().successors(Out).size() == 1 &&
         Flow.graph().successors(Out)[0] == Loop.Merge;
}

Error makeBreaksPlain(FuncOp Function, const PassContext &Context) {
  FlowGraph Flow(Function);
  std::vector<LoopTest> Tests;
  for (const LoopView &Loop : findLoops(Flow))
    if (std::optional<LoopTest> Test =
            findFirstTest(Flow, Loop, Context.Globals);
        Test && onlyBreaks(Flow, Loop, *Test))
      Tests.push_back(*Test);
  if (Tests.empty())
    return Error::success();
  return Context.liftAgain(Function, [&](MergeTable &Hints) {
    for (const LoopTest &Test : Tests) {
      Hints.erase(Test.Branch->getBlock());
      Jumps Edges = getJumps(Test.Branch);
      Jump &Out = Edges[Test.Leaves];
      Out = getJumps(&Out.Target->back())[0];
      setJumps(Test.Branch, Edges);
    }
  });
}

} // namespace structurize
