// Reads, lifts, transforms and writes functions, and reports on each.

#include "api/LiftedFunctions.h"

#include "api/MlirText.h"
#include "api/Options.h"
#include "passes/Transforms.h"
#include "spirv/check/Constructs.h"
#include "spirv/meaning/FunctionUniformity.h"
#include "support/Limits.h"
#include "support/Parallel.h"
#include "target/spirv/lift/Headers.h"
#include "target/spirv/lift/Tidy.h"
#include "target/spirv/write/WriteFunction.h"

#include <atomic>

namespace structurize {

const TypeTable &LiftedFunctions::types() {
  return Types ? *Types : Types.emplace(M, Ir.context());
}

void LiftedFunctions::finishStage(
    StringRef Name, function_ref<void(llvm::raw_ostream &)> Print) {
  if (IsLiftingInParallel)
    return;
  Request.finishStage(Name);
  if (!Request.Options.print_all)
    return;
  std::string Text = ("// After " + Name + "\n").str();
  llvm::raw_string_ostream Out(Text);
  Print(Out);
  Request.emit(api::Severity::Note, Text);
  Request.finishStage("print");
}

Error LiftedFunctions::verify(const LiftedFunction &Lifted,
                              FunctionForm ExpectedForm,
                              StringRef StageName) const {
  if (!Request.Options.verify)
    return Error::success();
  return Request.report(M, Lifted.FunctionId,
                        verifyForm(Lifted.Body, ExpectedForm, StageName), {});
}

/// Whether F comes from LLVM IR that never had convergence tokens, which are
/// how LLVM IR says where a loop ends. declareLoops marks each cycle of such a
/// function with a merge that names its own block.
static bool hadNoTokens(const Module &M, const Function &F) {
  return llvm::any_of(F.All, [&](const Instruction &I) {
    return I.is(Op::OpLoopMerge) && namesNoMergeBlock(M, I) && I[2] == I[1];
  });
}

/// Adapts the policy to a function that the code generator has just made.
static void adaptToLlvmIr(const Module &M, const Function &F,
                          const api::Options &UserOptions,
                          engine::Policy &Rules) {
  // An unsafe shape is normally kept where the input declares it. These merges
  // are the code generator's and not the user's, so they excuse none.
  Rules.allowUnsafeShapes(engine::Allowed::Never);
  Rules.DeeperWithDeclared = engine::Allowed::Never;
  // If there were tokens, only an irreducible cycle lacks a merge. It can have
  // no token of its own, so every operation on a way out belongs after it.
  if (!hadNoTokens(M, F) && !UserOptions.force) {
    Rules.BreakPathsAreSpecified = true;
    Rules.BreakPathsInside = false;
  }
}

static LiftOptions liftOptionsFor(const Module &M, const Function &F,
                                  Treatment Kind, const ApiRequest &Request) {
  const api::Options &UserOptions = Request.Options;
  LiftOptions Options = liftOptionsOf(UserOptions);
  if (Kind == Treatment::Rebuilt) {
    Options.IsSingleExit = UserOptions.form == api::Form::SingleExit;
    Options.IsFromLlvmIr = Request.IsFromLlvmIr;
    if (Request.IsFromLlvmIr)
      adaptToLlvmIr(M, F, UserOptions, Options.Rules);
    // In a shader, llc leaves a loop without a merge only where it has dropped
    // the tokens that said where the loop ends. Then not even the only exit of
    // a loop is known to be its end.
    else if (isFromLlvmBackEnd(M) && M.has(spv::Capability::Shader))
      Options.Rules.TrustsOnlyExit = hadNoTokens(M, F);
    // The merges might settle a doubt about lanes, but the user has asked to
    // ignore them. So a doubt gets a guess and a warning, not a refusal.
    Options.GuessesLanes |=
        UserOptions.force && countMergeInstructions(M, F) != 0;
  } else if (Kind == Treatment::MadePortable) {
    Options.Rules.BreakPathsInside = true;
  } else {
    // Lifting is only to find the constructs that are there, so every shape and
    // depth that SPIR-V allows is accepted.
    Options =
        LiftOptions::of({.verify = UserOptions.verify, .guess_lanes = true});
    Options.Rules = engine::Policy().deepenedTo(limits::Nesting);
    Options.Phis = PhiLimit::Any;
  }
  return Options;
}

Error LiftedFunctions::liftOne(LiftTask Task, const CallGraph &Calls,
                               LiftOutcome &Outcome) {
  const Function &F = *Task.Source;
  Treatment Kind = Task.Kind;
  assert(!F.Blocks.empty() && "a declaration cannot be lifted");
  FlatFunction Flat = readFunction(M, F, *Types, Calls, Level, Ir.context());
  Outcome.Lifted = {Flat.Body, F.Result,
                    /*IsCopied=*/Kind == Treatment::Copied};
  if (!Request.Options.passes.empty() && !Request.Options.force &&
      !Request.IsFromLlvmIr)
    Outcome.Lifted.DeclaredDepth = DeclaredConstructs(M, F).depth();
  finishStage("read", [&](auto &Out) { printInAnyForm(Flat.Body, Out); });
  if (Request.Options.verify)
    if (Error E = verifyForm(Flat.Body, FunctionForm::Flat, "read"))
      return E;

  LiftOptions Options = liftOptionsFor(M, F, Kind, Request);
  auto FinishStage = [&](StringRef Name, auto Print) {
    finishStage(Name, Print);
  };
  Options.AfterStage = FinishStage;
  Options.Spilled = &Outcome.Lifted.Spilled;
  std::optional<FunctionUniformity> Uniformity;
  auto IsUniform = [&](Id Value) {
    if (!Uniformity)
      Uniformity.emplace(M, F, Calls.decorations());
    return Uniformity->ofValue(Value) != Divergence::BetweenLanes;
  };
  Options.IsUniformId = IsUniform;

  // The input's merge instructions become hints, and lifting tells how far it
  // has followed each.
  std::optional<MergeAnalysis> InputMerges;
  MergeTable Hints;
  MergeOutcomeTable MergeOutcomes;
  if (declaresMerges(F)) {
    MergeOutcomes.resize(InputMerges.emplace(M, F).all().size());
    Hints =
        separateHeaders(Flat, F, *InputMerges,
                        Request.Options.force ? HintContent::ControlsOnly
                                              : HintContent::BlocksAndControls);
  }
  auto RecordMerge = [&](uint32_t Number, MergeOutcome Followed) {
    MergeOutcomes[MergeIndex(Number)] = Followed;
  };
  Options.OnMergeOutcome = RecordMerge;

  std::vector<Remark> &Warnings = Outcome.Warnings;
  Error LiftError =
      liftFunction(Flat.Body, std::move(Hints), Options, Warnings);
  if (!changesStructure(Kind)) {
    Warnings.clear();
  } else if (!LiftError && InputMerges &&
             Calls.convergenceOf(F).isConvergent()) {
    // A merge that lifting has not followed leaves a doubt if an operation
    // could notice. Unless the merges were ignored, only operations that see
    // the other lanes count: one that needs them, such as a barrier, has been
    // put where it gets them.
    std::vector<Remark> Doubts =
        findMergesInDoubt(M, F, Calls,
                          Request.Options.force ? Convergence::Convergent
                                                : Convergence::SeesOthers,
                          *InputMerges, MergeOutcomes);
    StringRef Remedy = "correct the merge";
    if (Doubts.empty() && Kind == Treatment::Rebuilt && !Request.IsFromLlvmIr &&
        !Request.Options.force) {
      Doubts = findLlvmMergesInDoubt(M, F, Calls, *InputMerges);
      Remedy = "give this tool the LLVM IR in place of llc's output";
    }
    if (!Doubts.empty() && !Options.GuessesLanes)
      LiftError = fail(Fault::Unsupported,
                       Doubts[0].Text + "; " + Remedy +
                           " (--guess-lanes takes a guess)",
                       Doubts[0].Subject);
    llvm::append_range(Warnings, Doubts);
  }
  if (!LiftError && InputMerges)
    Outcome.Counts = countMerges(*InputMerges, MergeOutcomes);
  return LiftError;
}

unsigned LiftedFunctions::threadsFor(ArrayRef<LiftTask> Tasks) const {
  if (Request.Options.print_all)
    return 1;
  size_t Total = 0, Largest = 0;
  for (LiftTask Task : Tasks) {
    Total += Task.Source->bodyWords();
    Largest = std::max(Largest, Task.Source->bodyWords());
  }
  // The context's locks slow the largest function down, so threads pay only if
  // there is enough else to do.
  if (Total - Largest < Largest / 4)
    return 1;
  return threadsWorthUsing(Request.Options.threads, Total);
}

Expected<std::vector<MergeCounts>>
LiftedFunctions::lift(ArrayRef<LiftTask> Tasks, const CallGraph &Calls) {
  types();
  std::vector<LiftOutcome> Outcomes(Tasks.size());
  // A function after one that has failed is never reported on.
  std::atomic<size_t> FailedTask = Tasks.size();
  auto Run = [&](size_t Number) {
    if (Number > FailedTask)
      return;
    if (Error E = liftOne(Tasks[Number], Calls, Outcomes[Number])) {
      Outcomes[Number].Refusal = takeFailure(std::move(E));
      FailedTask = Number;
    }
  };
  unsigned Threads = threadsFor(Tasks);
  IsLiftingInParallel = Threads > 1;
  if (IsLiftingInParallel) {
    Calls.precompute();
    // This turns on the context's locks. Its own threads are never started.
    Ir.context()->enableMultithreading();
  }
  forEachInParallel(Threads, Tasks.size(), Run);
  if (std::exchange(IsLiftingInParallel, false)) {
    Ir.context()->disableMultithreading();
    Request.finishStage("parallel lift");
  }

  for (LiftOutcome &Outcome : Outcomes)
    if (Outcome.Lifted.Body) {
      Ir.root().push_back(Outcome.Lifted.Body);
      Functions.push_back(Outcome.Lifted);
    }
  std::vector<MergeCounts> Counts;
  for (auto [Task, Outcome] : llvm::zip(Tasks, Outcomes)) {
    Error Refusal = Outcome.Refusal
                        ? llvm::make_error<Failure>(*Outcome.Refusal)
                        : Error::success();
    if (Error E = Request.report(M, Task.Source->Result, std::move(Refusal),
                                 Outcome.Warnings))
      return E;
    Counts.push_back(Outcome.Counts);
  }
  return Counts;
}

static Transform transformFor(api::Pass Kind) {
  switch (Kind) {
  case api::Pass::NormalizeLoops:
    return normalizeLoops;
  case api::Pass::Whilify:
    return whilify;
  case api::Pass::Mem2Reg:
    return promoteVariables;
  case api::Pass::Sccp:
    return propagateConstants;
  case api::Pass::ThreadJumps:
    return threadJumps;
  case api::Pass::Reg2Mem:
    return demotePhis;
  }
  llvm_unreachable("checkOptions refuses unknown passes");
}

Error LiftedFunctions::runPass(api::Pass Kind, LiftedFunction &Lifted) {
  StringRef Name = *findPassName(Kind);
  LiftOptions Options = liftOptionsOf(Request.Options);
  // A pass may lift the function again, with all its constructs as hints. Those
  // that the first lifting added then look declared, but they must still count
  // towards --max-depth.
  Options.Rules.MaxTotalDepth =
      std::min(Options.Rules.MaxDepth + Lifted.DeclaredDepth,
               Options.Rules.MaxTotalDepth);
  // Nor may they excuse an unsafe shape.
  if (Lifted.DeclaredDepth == 0 && Request.Options.form == api::Form::EarlyExit)
    Options.Rules.allowUnsafeShapes(engine::Allowed::Never);
  std::vector<Remark> Warnings;
  Error PassError =
      amendFailure(runTransform(transformFor(Kind), Lifted.Body,
                                {Options, Warnings, &M, /*Reports=*/false,
                                 &Lifted.HasManyPhis}),
                   [&](Failure &F) {
                     F.Reason.Text = ("--" + Name + ": " + F.Reason.Text).str();
                   });
  if (Error E =
          Request.report(M, Lifted.FunctionId, std::move(PassError), Warnings))
    return E;
  return verify(Lifted, FunctionForm::Open, Name);
}

Error LiftedFunctions::runPasses() {
  // The passes see through phis but not through variables, so the values that
  // lifting spilled go back into phis for now.
  for (LiftedFunction &Lifted : Functions) {
    Lifted.HasManyPhis = !Lifted.Spilled.empty();
    promoteSpilled(Lifted.Body, std::exchange(Lifted.Spilled, {}));
    // The passes rely on this, and lifting does not go so far by itself.
    simplifyArguments(Lifted.Body);
  }
  for (api::Pass Kind : Request.Options.passes) {
    for (LiftedFunction &Lifted : Functions)
      if (Error E = runPass(Kind, Lifted))
        return E;
    finishStage(*findPassName(Kind),
                [&](auto &Out) { printInAnyForm(Ir.root(), Out); });
  }
  // Spill again where there are too many phis, unless --mem2reg or --reg2mem
  // says where the user wants the values.
  if (!llvm::is_contained(Request.Options.passes, api::Pass::Mem2Reg) &&
      !llvm::is_contained(Request.Options.passes, api::Pass::Reg2Mem))
    for (LiftedFunction &Lifted : Functions)
      if (Lifted.HasManyPhis)
        if (Error E = runPass(api::Pass::Reg2Mem, Lifted))
          return E;
  if (Request.Options.portable)
    for (const LiftedFunction &Lifted : Functions) {
      zeroUnusedValues(Lifted.Body);
      if (Error E = verify(Lifted, FunctionForm::Open, "zeroing"))
        return E;
    }
  return Error::success();
}

Expected<Words> LiftedFunctions::write() {
  ModuleWriter Writer(M, types());
  for (LiftedFunction &Lifted : Functions)
    if (!Lifted.IsCopied)
      if (Error E =
              writeFunction(Lifted.Body, Writer).moveInto(Lifted.LoopHeaders))
        return Request.report(M, Lifted.FunctionId, std::move(E), {});
  Expected<Words> Binary = Writer.finish();
  Request.finishStage("write");
  return Binary;
}

Expected<std::string> LiftedFunctions::print() {
  attachSkeleton(Ir.root(), M);
  for (const LiftedFunction &Lifted : Functions) {
    closeRegions(Lifted.Body);
    if (Error E = verify(Lifted, FunctionForm::Closed, "closing"))
      return E;
  }
  return printMlirText(Ir.root(), Request);
}

} // namespace structurize
