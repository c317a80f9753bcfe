// Turns do-while loops back into loops that test in their header. This is the
// inverse of LLVM's loop rotation, and of what LLVM then does to the counter.
//
//   if (n > 0) {                         for (i = 0; i < n; i++)
//     k = n;                       =>      work();
//     do work(); while (--k != 0);
//   }
//
// Each step is right by itself, and leaves alone what it cannot prove.

#include "passes/whilify/Steps.h"

namespace structurize {

Error whilify(FuncOp Function, const PassContext &Context) {
  if (findLoops(FlowGraph(Function)).empty())
    return Error::success();
  // A header can only branch to the merge block.
  if (Error E = endLoopsAtTheirTests(Function, Context))
    return E;
  DenseSet<Block *> Headers = moveTestsToHeaders(Function, Context.Globals);
  if (!Headers.empty()) {
    // The first test has been proved from the guards, so they go after it.
    dropGuards(Function, Context.Globals, Headers);
    if (Error E = Context.liftAgain(Function, {}))
      return E;
    eraseDeadArithmetic(Function, Context.Globals);
  }
  if (Error E = makeBreaksPlain(Function, Context))
    return E;
  sinkSteps(Function, Context.Globals);
  // Last, because lifting may add flags to a merge block.
  return shapeForPrinting(Function, Context);
}

} // namespace structurize
