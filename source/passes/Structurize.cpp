#include "lift/Forms.h"
#include "passes/OpenFunctions.h"
#include "support/Limits.h"
#include "tidy/Tidy.h"

namespace structurize {

#define GEN_PASS_DEF_STRUCTURIZEPASS
#include "spirv-structurize/mlir/Passes.h.inc"

namespace {

class Structurize : public impl::StructurizePassBase<Structurize> {
public:
  using Base::Base;

  void runOnOperation() override {
    LiftOptions Options;
    Options.SingleExit = form == "single-exit";
    Options.Rules = {loopExits != "after", portable, maxDepth};
    if ((!Options.SingleExit && form != "early-exit") ||
        (Options.Rules.BreakPathsInside && loopExits != "inside") ||
        (Options.SingleExit && portable) || maxDepth < 1 ||
        maxDepth > limits::Nesting) {
      mlir::emitError(getOperation()->getLoc(),
                      "form is early-exit or single-exit, loop-exits is inside "
                      "or after, max-depth is from 1 to 1023, and portable "
                      "needs early-exit");
      return signalPassFailure();
    }
    for (FuncOp Function : functionsIn(getOperation()))
      if (Error E = lift(Function, Options)) {
        mlir::emitError(Function.getLoc(), llvm::toString(std::move(E)));
        return signalPassFailure();
      }
  }

private:
  Error lift(FuncOp Function, const LiftOptions &Options) {
    std::vector<Remark> Warnings;
    if (Error E = openForeignFunction(Function))
      return E;
    if (Error E = reliftFunction(Function, Options, Warnings))
      return E;
    if (strict && !Warnings.empty())
      return fail(Fault::Unsupported, Warnings.front().Text);
    for (const Remark &Warning : Warnings)
      mlir::emitWarning(Function.getLoc(), Warning.Text);
    closeRegions(Function);
    if (Options.SingleExit)
      passBackEdgeValuesThroughContinue(Function);
    return Error::success();
  }
};

} // namespace
} // namespace structurize
