#include "api/Workspace.h"

#include "analysis/Loops.h"
#include "passes/OpenFunctions.h"
#include "support/Limits.h"
#include "tidy/Tidy.h"
#include "write/WriteFunction.h"

#include "mlir/IR/Iterators.h"
#include "mlir/Pass/PassManager.h"

namespace structurize {

Workspace::Workspace(Run &Own, ContextCache &Contexts, size_t Words,
                     Vocabulary Needed)
    : Own(Own),
      Wanted(Needed == Vocabulary::Whole ? Detail::Whole : Detail::ForLifting),
      Context(Contexts, Words, Needed),
      Listener(Context.get(), [this](mlir::Diagnostic &Said) { hear(Said); }),
      Origins(Context.get()),
      Holder(mlir::ModuleOp::create(mlir::UnknownLoc::get(Context.get()))) {
  Own.finishStage("start MLIR");
}

void Workspace::hear(const mlir::Diagnostic &Said) {
  if (Said.getSeverity() != mlir::DiagnosticSeverity::Error ||
      !Complaint.empty())
    return;
  if (auto At = dyn_cast<mlir::FileLineColLoc>(Said.getLocation()))
    Complaint = "line " + std::to_string(At.getLine()) + ": ";
  Complaint += printable(Said.str());
}

/// MLIR walks an op once for each region around it when it erases from the
/// outside. Going backwards, most values have lost their uses by their turn.
Workspace::~Workspace() {
  if (!Holder)
    return;
  Operation *Root = Holder.get();
  Root->walk<mlir::WalkOrder::PostOrder, mlir::ReverseIterator>(
      [&](Operation *Inst) {
        Inst->dropAllDefinedValueUses();
        if (Inst != Root)
          Inst->erase();
      });
}

const TypeTable &Workspace::typesOf(const Module &M) {
  return Types ? *Types : Types.emplace(M, Context.get());
}

void Workspace::finishStage(StringRef Name, Operation *Changed) {
  Own.finishStage(Name);
  if (!Own.Options.print_all)
    return;
  std::string Text = ("// After " + Name + "\n").str();
  llvm::raw_string_ostream Out(Text);
  Changed->print(Out, mlir::OpPrintingFlags().assumeVerified().useLocalScope());
  Own.say(api::Severity::Note, Text);
  Own.finishStage("print");
}

LiftOptions Workspace::liftOptions() const {
  const api::Options &Options = Own.Options;
  return {Options.form == api::Form::SingleExit,
          {Options.loop_exits == api::LoopExits::Inside, Options.portable,
           Options.max_depth}};
}

Error Workspace::report(const Module &M, Id Function, Error Outcome,
                        ArrayRef<Remark> Warnings) const {
  if (!Outcome && Own.Options.strict && !Warnings.empty())
    Outcome = fail(Fault::Unsupported, Warnings[0].Text + " [--strict]",
                   Warnings[0].About);
  if (Outcome)
    return amend(std::move(Outcome),
                 [&](Failure &F) { F.What = {locate(M, F.What, Function)}; });
  for (const Remark &Warning : Warnings)
    Own.say(api::Severity::Warning, locate(M, Warning, Function));
  return Error::success();
}

Error Workspace::lift(const Module &M, const Function &F,
                      const CallGraph &Calls, bool IsStructured) {
  FlatFunction Flat =
      readFunction(M, F, typesOf(M), Calls, Origins, Wanted, *Holder);
  finishStage("read", Flat.Body);
  LiftOptions Options = liftOptions();
  if (IsStructured)
    Options = {false, {true, false, limits::Nesting}};
  else if (Own.Options.force)
    for (auto &[Header, Hint] : Flat.Merges)
      Hint.NamesBlocks = false;
  auto Observe = [&](StringRef Name, FuncOp Body) { finishStage(Name, Body); };
  Options.AfterStage = Observe;
  std::vector<Remark> Warnings;
  Error Outcome =
      liftFunction(Flat.Body, std::move(Flat.Merges), Options, Warnings);
  if (IsStructured)
    Warnings.clear();
  return report(M, F.Result, std::move(Outcome), Warnings);
}

static std::unique_ptr<mlir::Pass> createPass(api::Pass Kind, bool Portable) {
  switch (Kind) {
  case api::Pass::NormalizeLoops:
    return createNormalizeLoopsPass();
  case api::Pass::Whilify:
    return createWhilifyPass({.portable = Portable});
  case api::Pass::Mem2Reg:
    return createMem2RegPass();
  case api::Pass::Sccp:
    break;
  }
  return createSccpPass({.portable = Portable});
}

Error Workspace::runPasses(ArrayRef<api::Pass> Passes) {
  SmallVector<FuncOp> Functions = functionsIn(*Holder);
  llvm::for_each(Functions, closeRegions);
  for (api::Pass Kind : Passes) {
    std::unique_ptr<mlir::Pass> Pass = createPass(Kind, Own.Options.portable);
    StringRef Name = Pass->getArgument().split('-').second;
    mlir::PassManager Manager(Context.get());
    Manager.enableVerifier(false);
    Manager.addPass(std::move(Pass));
    if (failed(Manager.run(*Holder)))
      return fail(Fault::Unsupported, "--" + Name + ": " + Complaint);
    finishStage(Name, *Holder);
  }
  for (FuncOp Function : Functions) {
    openRegions(Function);
    simplifyArguments(Function);
    if (Own.Options.portable)
      zeroUnusedValues(Function);
  }
  return Error::success();
}

Expected<Words> Workspace::write(const Module &M) {
  ModuleWriter Writer(M, typesOf(M));
  for (FuncOp Function : functionsIn(*Holder))
    if (Error E = writeFunction(Function, Writer))
      return report(M, originOf(Function.getLoc()).getId(), std::move(E), {});
  Expected<Words> Written = Writer.finish();
  Own.finishStage("write");
  return Written;
}

TripCounts Workspace::countTrips() {
  TripCounts Counts;
  for (FuncOp Function : functionsIn(*Holder)) {
    FlowGraph Flow(Function);
    for (const LoopView &Loop : findLoops(Flow)) {
      CountedLoop &Counted =
          Counts[originOf(Function.getLoc()).getId()].emplace_back();
      Counted.Header = labelOf(*Flow.block(Loop.Header));
      if (std::optional<TripCount> Count = findTripCount(Flow, Loop))
        Counted = {Counted.Header, Count->Trips, Count->IsExact};
    }
  }
  return Counts;
}

} // namespace structurize
