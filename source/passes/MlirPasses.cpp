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
#define GEN_PASS_DEF_SCCPPASS
#define GEN_PASS_DEF_STRUCTURIZEPASS
#define GEN_PASS_DEF_THREADJUMPSPASS
#define GEN_PASS_DEF_WHILIFYPASS
#include "spirv-structurize/mlir/Passes.h.inc"

using Warnings = std::vector<Remark>;

static bool isLiftable(StringRef LoopExits, unsigned MaxDepth) {
  return (LoopExits == "inside" || LoopExits == "after") && MaxDepth >= 1 &&
         MaxDepth <= limits::Nesting;
}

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

// The options that are declared here are not in Passes.td, where they would
// change the layout of the released option structs.

template <typename Generated> class FunctionsPass : public Generated {
public:
  FunctionsPass() = default;
  /// The pass manager copies the values of options.
  FunctionsPass(const FunctionsPass &Other) : Generated(Other) {}
  template <typename Options>
    requires std::is_aggregate_v<Options>
  explicit FunctionsPass(Options Given) : Generated(std::move(Given)) {}

protected:
  LogicalResult forEachOpenFunction(
      bool IsStrict,
      function_ref<Error(FuncOp, const Module *, Warnings &)> Work) {
    DecorationCache Decorated;
    auto Process = [&](FuncOp Function) -> Error {
      Warnings Said;
      if (Error E = Decorated.noteIn(Function))
        return E;
      if (Error E = openForeignFunction(Function))
        return E;
      if (Error E = Work(Function, Decorated.moduleOf(Function), Said))
        return E;
      if (Verifies)
        if (Error E = verifyForm(Function, Form::Open, this->getArgument()))
          return E;
      if (IsStrict && !Said.empty())
        return fail(Fault::Unsupported, Said.front().Text);
      for (const Remark &Warning : Said)
        mlir::emitWarning(Function.getLoc(), Warning.Text);
      closeRegions(Function);
      return Error::success();
    };
    for (FuncOp Function : functionsIn(this->getOperation()))
      if (Error E = Process(Function))
        return mlir::emitError(Function.getLoc(), llvm::toString(std::move(E)));
    return mlir::success();
  }

  mlir::Pass::Option<bool> Verifies{
      *this, "verify",
      llvm::cl::desc("Verify each plan, and the IR after each stage")};
};

struct Structurize : FunctionsPass<impl::StructurizePassBase<Structurize>> {
  using FunctionsPass::FunctionsPass;

  LogicalResult liftAll() {
    auto Options = LiftOptions::of(portable, loopExits != "after", maxDepth);
    Options.Verifies = Verifies;
    Options.SingleExit = form == "single-exit";
    if ((Options.SingleExit ? portable : form != "early-exit") ||
        !isLiftable(loopExits, maxDepth))
      return mlir::emitError(
          getOperation()->getLoc(),
          "form is early-exit or single-exit, loop-exits is inside or after, "
          "max-depth is from 1 to 1023, and portable needs early-exit");
    if (failed(forEachOpenFunction(
            strict, [&](FuncOp Function, const Module *, Warnings &Said) {
              return liftAgain(Function, Options, Said);
            })))
      return mlir::failure();
    if (Options.SingleExit)
      llvm::for_each(functionsIn(getOperation()),
                     passBackEdgeValuesThroughContinue);
    return mlir::success();
  }

  void runOnOperation() override {
    if (failed(liftAll()))
      signalPassFailure();
  }
};

/// Has the options for lifting a function again.
template <typename Generated>
class TransformPass : public FunctionsPass<Generated> {
public:
  using FunctionsPass<Generated>::FunctionsPass;
  TransformPass() = default;
  TransformPass(const TransformPass &Other) : FunctionsPass<Generated>(Other) {}

protected:
  void transformAll(Transform Own, bool Portable, bool Reports = false) {
    Operation *Root = this->getOperation();
    if (!isLiftable(LoopExits, MaxDepth)) {
      mlir::emitError(Root->getLoc(), "loop-exits is inside or after, and "
                                      "max-depth is from 1 to 1023");
      return this->signalPassFailure();
    }
    auto Options = LiftOptions::of(Portable, LoopExits != "after", MaxDepth);
    Options.Verifies = this->Verifies;
    auto Work = [&](FuncOp Function, const Module *Globals, Warnings &Said) {
      if (!flowsForward(Function))
        if (Error E = liftAgain(Function, Options, Said))
          return E;
      return runTransform(Own, Function, {Options, Said, Globals, Reports});
    };
    if (failed(this->forEachOpenFunction(IsStrict, Work)))
      this->signalPassFailure();
  }

private:
  mlir::Pass::Option<std::string> LoopExits{
      *this, "loop-exits", llvm::cl::desc("As in --structurize"),
      llvm::cl::init("inside")};
  mlir::Pass::Option<unsigned> MaxDepth{
      *this, "max-depth", llvm::cl::desc("As in --structurize"),
      llvm::cl::init(engine::Policy().MaxDepth)};
  mlir::Pass::Option<bool> IsStrict{*this, "strict",
                                    llvm::cl::desc("As in --structurize")};
};

/// A pass that has no option struct, and so no `portable` of its own.
template <typename Generated, Transform Own>
class PlainPass : public TransformPass<Generated> {
public:
  PlainPass() = default;
  PlainPass(const PlainPass &Other) : TransformPass<Generated>(Other) {}

  void runOnOperation() override { this->transformAll(Own, IsPortable); }

private:
  mlir::Pass::Option<bool> IsPortable{*this, "portable",
                                      llvm::cl::desc("As in --structurize")};
};

struct Mem2Reg : PlainPass<impl::Mem2RegPassBase<Mem2Reg>, promoteVariables> {};

struct NormalizeLoops
    : PlainPass<impl::NormalizeLoopsPassBase<NormalizeLoops>, normalizeLoops> {
};

struct ThreadJumps
    : PlainPass<impl::ThreadJumpsPassBase<ThreadJumps>, threadJumps> {};

struct Whilify : TransformPass<impl::WhilifyPassBase<Whilify>> {
  using TransformPass::TransformPass;
  void runOnOperation() override { transformAll(whilify, portable); }
};

struct Sccp : TransformPass<impl::SccpPassBase<Sccp>> {
  using TransformPass::TransformPass;
  void runOnOperation() override {
    transformAll(propagateConstants, portable, report);
  }
};

} // namespace
} // namespace structurize
