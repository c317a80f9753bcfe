// The pass --reg2mem. Lifting already knows how to replace each *web*, a set of
// phis that feed each other, with a local variable, and it keeps the constructs
// that a function has. So this pass only lifts the function again, and allows
// it no phis.

#include "passes/Transforms.h"

namespace structurize {

Error demotePhis(FuncOp Function, const PassContext &Context) {
  LiftOptions Options = Context.Options;
  Options.Phis = PhiLimit::None;
  return liftFunction(Function, flattenForLifting(Function), Options,
                      Context.Warnings);
}

} // namespace structurize
