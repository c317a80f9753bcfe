// Lifting can carry each web of phis in a variable, and keeps the constructs
// that a function has. So this pass only lifts the function again.

#include "passes/Transforms.h"

namespace structurize {

Error demotePhis(FuncOp Function, const PassContext &Context) {
  LiftOptions Options = Context.Options;
  Options.Phis = PhiLimit::None;
  return liftFunction(Function, flattenForLifting(Function), Options,
                      Context.Warnings);
}

} // namespace structurize
