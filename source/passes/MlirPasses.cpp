// The passes as MLIR's pass manager sees them. It wants valid IR between any
// two, so each of these opens its functions and closes them again.

#include "ir/ValueRules.h"
#include "ir/Verify.h"
#include "lift/Forms.h"
#include "passes/OpenFunctions.h"
#include "passes/Transforms.h"
#include "spirv-structurize/mlir/Passes.h"
#include "support/Limits.h"

namespace structurize {

#define GEN_PASS_DEF_MEM2REGPASS
#define GEN_PASS_DEF_NORMALIZELOOPSPASS
#define GEN_PASS_DEF_REG2MEMPASS
#define GEN_PASS_DEF_SCCPPASS
#define GEN_PASS_DEF_STRUCTURIZEPASS
#define GEN_PASS_DEF_THREADJUMPSPASS
#define GEN_PASS_DEF_WHILIFYPASS
#include "spirv-structurize/mlir/Passes.h.inc"

namespace {

/// The decorations of the module that --emit=mlir has put a function in.
class DecorationCache {
public:
  Error noteIn(FuncOp Function) {
    Operation *Parent = Function->getParentOp();
    if (!Parent || !hasModuleWords(Parent))
      return Error::success();
    if (std::exchange(Holder, Parent) != Parent) {
      if (Error E =
              parseModuleWords(Holder, limits::RaisedIdBound).moveInto(Source))
        return E;
      Decorated.emplace(*Source);
    }
    noteTraits(Function, *Decorated);
    return Error::success();
  }

  /// Null unless the function that was noted last has one.
  const Module *moduleOf(FuncOp Function) const {
    return Holder && Function->getParentOp() == Holder ? &*Source : nullptr;
  }

private:
  Operation *Holder = nullptr;
  std::optional<Module> Source;
  std::optional<Decorations> Decorated;
};

template <typename Generated> class FunctionsPass : public Generated {
public:
  FunctionsPass() = default;
  template <typename Options>
    requires std::is_aggregate_v<Options>
  explicit FunctionsPass(Options Given) : Generated(std::move(Given)) {}

protected:
  using Work = function_ref<Error(FuncOp, const PassContext &)>;

  LogicalResult forEachOpenFunction(Work Run) {
    Operation *Root = this->getOperation();
    auto Exits = parseLoopExits(this->loopExits);
    if (!Exits || this->maxDepth > limits::Nesting)
      return mlir::emitError(Root->getLoc(),
                             "loop-exits is inside or after, and "
                             "max-depth is from 1 to 1023");
    auto Options = LiftOptions::of({.loop_exits = *Exits,
                                    .max_depth = this->maxDepth,
                                    .portable = this->portable,
                                    .verify = this->verify,
                                    .guess_lanes = this->guessLanes});
    CalleeTable Callees(Root);
    Options.Callees = &Callees;

    DecorationCache Decorated;
    auto Process = [&](FuncOp Function) -> Error {
      std::vector<Remark> Warnings;
      if (Error E = Decorated.noteIn(Function))
        return E;
      if (Error E = openForeignFunction(Function))
        return E;
      if (Error E =
              Run(Function, {Options, Warnings, Decorated.moduleOf(Function)}))
        return E;
      if (Options.Verifies)
        if (Error E = verifyForm(Function, Form::Open, this->getArgument()))
          return E;
      if (this->strict && !Warnings.empty())
        return fail(Fault::Unsupported, Warnings.front().Text);
      for (const Remark &Warning : Warnings)
        mlir::emitWarning(Function.getLoc(), Warning.Text);
      closeRegions(Function);
      return Error::success();
    };
    for (FuncOp Function : functionsIn(Root))
      if (Error E = Process(Function))
        return mlir::emitError(Function.getLoc(), llvm::toString(std::move(E)));
    return mlir::success();
  }
};

struct Structurize : FunctionsPass<impl::StructurizePassBase<Structurize>> {
  using FunctionsPass::FunctionsPass;

  LogicalResult liftAll() {
    bool IsSingleExit = form == "single-exit";
    if (IsSingleExit ? portable : form != "early-exit")
      return mlir::emitError(
          getOperation()->getLoc(),
          "form is early-exit or single-exit, and portable needs early-exit");
    if (failed(forEachOpenFunction(
            [&](FuncOp Function, const PassContext &Context) {
              LiftOptions Options = Context.Options;
              Options.SingleExit = IsSingleExit;
              return liftFunction(Function, flattenForLifting(Function),
                                  Options, Context.Warnings);
            })))
      return mlir::failure();
    if (IsSingleExit)
      llvm::for_each(functionsIn(getOperation()),
                     passBackEdgeValuesThroughContinue);
    return mlir::success();
  }

  void runOnOperation() override {
    if (failed(liftAll()))
      signalPassFailure();
  }
};

template <typename Generated, Transform Run>
class TransformPass : public FunctionsPass<Generated> {
public:
  using FunctionsPass<Generated>::FunctionsPass;

  void runOnOperation() override {
    auto Work = [&](FuncOp Function, PassContext Context) {
      Context.Reports = reports();
      if (!flowsForward(Function))
        if (Error E = Context.liftAgain(Function, {}))
          return E;
      return runTransform(Run, Function, Context);
    };
    if (failed(this->forEachOpenFunction(Work)))
      this->signalPassFailure();
  }

private:
  virtual bool reports() const { return false; }
};

struct Mem2Reg
    : TransformPass<impl::Mem2RegPassBase<Mem2Reg>, promoteVariables> {
  using TransformPass::TransformPass;
};

struct Reg2Mem : TransformPass<impl::Reg2MemPassBase<Reg2Mem>, demotePhis> {
  using TransformPass::TransformPass;
};

struct NormalizeLoops
    : TransformPass<impl::NormalizeLoopsPassBase<NormalizeLoops>,
                    normalizeLoops> {
  using TransformPass::TransformPass;
};

struct ThreadJumps
    : TransformPass<impl::ThreadJumpsPassBase<ThreadJumps>, threadJumps> {
  using TransformPass::TransformPass;
};

struct Whilify : TransformPass<impl::WhilifyPassBase<Whilify>, whilify> {
  using TransformPass::TransformPass;
};

struct Sccp : TransformPass<impl::SccpPassBase<Sccp>, propagateConstants> {
  using TransformPass::TransformPass;
  bool reports() const override { return report; }
};

} // namespace
} // namespace structurize
