// The pass --whilify. It turns do-while loops back into loops that test in
// their header, which SPIRV-Cross prints as `for` or `while`.
//
// LLVM *rotates* a loop: it moves the test to the end, and puts a copy of it,
// the *guard*, before the loop. Then it often replaces the counter and the test
// with cheaper ones. This pass undoes both:
//
//   if (n > 0) {                         for (i = 0; i < n; i++)
//     k = n;                       =>      work();
//     do work(); while (--k != 0);
//   }
//
// Each step keeps the function's meaning by itself, and leaves alone what it
// cannot prove. So a loop may get its test and still keep its guard.

#include "passes/TransformUtils.h"
#include "passes/analysis/Loops.h"
#include "passes/whilify/WhilifySteps.h"

namespace structurize {

Error whilify(FuncOp Function, const PassContext &Context) {
  if (findLoops(FlowGraph(Function)).empty())
    return Error::success();
  // This comes first, because a header can leave only to the merge block.
  if (Error E = endLoopsAtTheirTests(Function, Context))
    return E;
  DenseSet<Block *> Headers = moveTestsToHeaders(Function, Context.Globals);
  if (!Headers.empty()) {
    // The guards have to stay until here, since they are what proves that a
    // header's test passes on entry.
    dropGuards(Function, Context.Globals, Headers);
    if (Error E = Context.liftAgain(Function, {}))
      return E;
    eraseDeadArithmetic(Function, Context.Globals);
  }
  if (Error E = makeBreaksPlain(Function, Context))
    return E;
  sinkIncrements(Function, Context.Globals);
  // This comes last, because lifting again may add phis to a merge block.
  return shapeForPrinting(Function, Context);
}

} // namespace structurize
