// The passes as MLIR's pass manager sees them. It verifies the IR between any
// two passes, and only the closed form of a function is valid MLIR (see
// target/spirv/ir/Regions.h). So each pass opens its functions, and closes them
// again when it is done.

#include "passes/OpenFunctions.h"
#include "passes/SpecConstantOperations.h"
#include "passes/Transforms.h"
#include "spirv-structurize/mlir/Passes.h"
#include "support/Limits.h"
#include "target/spirv/ir/ValueRules.h"
#include "target/spirv/ir/Verify.h"
#include "target/spirv/lift/SingleExit.h"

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

/// Parses the SPIR-V words that --emit=mlir leaves on a module, once for all
/// its functions. The ops themselves carry no decorations, so they come from
/// there.
class DecorationCache {
public:
  /// Records on Function what its values are decorated with. Does nothing if
  /// its parent has no words.
  Error noteTraitsOf(FuncOp Function) {
    Operation *Parent = Function->getParentOp();
    if (!Parent || !hasModuleWords(Parent))
      return Error::success();
    if (std::exchange(CachedParent, Parent) != Parent) {
      if (Error E = parseModuleWords(CachedParent, limits::RaisedIdBound)
                        .moveInto(Parsed))
        return E;
      Decorated.emplace(*Parsed);
    }
    attachTraits(Function, *Decorated);
    return Error::success();
  }

  /// Null if Function's parent has no words. It must have been passed to
  /// noteTraitsOf last.
  const Module *moduleOf(FuncOp Function) const {
    return CachedParent && Function->getParentOp() == CachedParent ? &*Parsed
                                                                   : nullptr;
  }

private:
  Operation *CachedParent = nullptr;
  std::optional<Module> Parsed;
  std::optional<Decorations> Decorated;
};

/// The base of the passes that work on each spirv.func. Generated is the class
/// that TableGen makes from Passes.td.
template <typename Generated> class FunctionsPass : public Generated {
public:
  FunctionsPass() = default;
  template <typename Options>
    requires std::is_aggregate_v<Options>
  explicit FunctionsPass(Options PassOptions)
      : Generated(std::move(PassOptions)) {}

protected:
  using FunctionCallback = function_ref<Error(FuncOp, const PassContext &)>;

  LogicalResult forEachOpenFunction(FunctionCallback Run) {
    Operation *Root = this->getOperation();
    auto ParsedExits = parseLoopExits(this->loopExits);
    if (!ParsedExits || this->maxDepth > limits::Nesting)
      return mlir::emitError(Root->getLoc(),
                             "loop-exits is inside or after, and "
                             "max-depth is from 1 to 1023");
    auto Options = LiftOptions::of({.loop_exits = *ParsedExits,
                                    .max_depth = this->maxDepth,
                                    .portable = this->portable,
                                    .verify = this->verify,
                                    .guess_lanes = this->guessLanes});
    CalleeTable Callees(Root);
    Options.Callees = &Callees;

    DecorationCache Cache;
    auto Process = [&](FuncOp Function) -> Error {
      std::vector<Remark> Warnings;
      if (Error E = Cache.noteTraitsOf(Function))
        return E;
      HiddenSpecConstantOperations Hidden(Function);
      if (Error E = openForeignFunction(Function))
        return E;
      if (Error E =
              Run(Function, {Options, Warnings, Cache.moduleOf(Function)}))
        return E;
      if (Options.Verifies)
        if (Error E =
                verifyForm(Function, FunctionForm::Open, this->getArgument()))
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
              Options.IsSingleExit = IsSingleExit;
              return liftFunction(Function, flattenForLifting(Function),
                                  Options, Context.Warnings);
            })))
      return mlir::failure();
    if (IsSingleExit)
      for (FuncOp Function : functionsIn(getOperation())) {
        HiddenSpecConstantOperations Hidden(Function);
        passBackEdgeValuesThroughContinue(Function);
      }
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
    auto RunOnFunction = [&](FuncOp Function, PassContext Context) {
      Context.Reports = reports();
      // The analyses rely on the order of the blocks, which lifting restores.
      if (!flowsForward(Function))
        if (Error E = Context.liftAgain(Function, {}))
          return E;
      return runTransform(Run, Function, Context);
    };
    if (failed(this->forEachOpenFunction(RunOnFunction)))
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
