// Reads, lifts, transforms and writes functions, and reports on each.

#include "api/Workspace.h"

#include "api/Options.h"
#include "check/Constructs.h"
#include "lift/Headers.h"
#include "meaning/FunctionUniformity.h"
#include "passes/Transforms.h"
#include "support/Limits.h"
#include "tidy/Tidy.h"
#include "write/WriteFunction.h"

namespace structurize {

Workspace::Workspace(Run &Own, ContextCache &Contexts, size_t Words,
                     Detail Level)
    : Own(Own), Level(Level), Context(Contexts, Words),
      Listener(Context.get(), [this](mlir::Diagnostic &Said) { hear(Said); }),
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

Workspace::~Workspace() {
  if (Holder)
    eraseFromInside(Holder.release());
}

const TypeTable &Workspace::typesOf(const Module &M) {
  return Types ? *Types : Types.emplace(M, Context.get());
}

void Workspace::finishStage(StringRef Name,
                            function_ref<void(llvm::raw_ostream &)> Print) {
  Own.finishStage(Name);
  if (!Own.Options.print_all)
    return;
  std::string Text = ("// After " + Name + "\n").str();
  llvm::raw_string_ostream Out(Text);
  Print(Out);
  Own.say(api::Severity::Note, Text);
  Own.finishStage("print");
}

Error Workspace::verify(const Module &M, const Lifted &Each, Form Expected,
                        StringRef Stage) const {
  if (!Own.Options.verify)
    return Error::success();
  return Own.report(M, Each.Result, verifyForm(Each.Body, Expected, Stage), {});
}

/// Whether declareLoops has marked the cycles of F as ones that never had
/// convergence tokens.
static bool hadNoTokens(const Module &M, const Function &F) {
  return llvm::any_of(F.All, [&](const Instruction &I) {
    return I.is(Op::OpLoopMerge) && namesNoMergeBlock(M, I) && I[2] == I[1];
  });
}

/// For a function that the code generator has just made.
static void adaptToLlvmIr(const Module &M, const Function &F,
                          const api::Options &Given, engine::Policy &Rules) {
  // Its merges are of our own making, and so no excuse for an unsafe shape.
  Rules.allowUnsafeShapes(engine::Allowed::Never);
  Rules.DeeperWithDeclared = engine::Allowed::Never;
  // With tokens, only an irreducible cycle lacks a merge. It can have no token
  // of its own, so every operation on a way out comes after it.
  if (!hadNoTokens(M, F) && !ignoresMerges(Given)) {
    Rules.BreakPathsAreKnown = true;
    Rules.BreakPathsInside = false;
  }
}

static LiftOptions liftOptionsFor(const Module &M, const Function &F,
                                  Treatment Wanted, const Run &Current) {
  const api::Options &Given = Current.Options;
  LiftOptions Options = liftOptionsOf(Given);
  if (Wanted == Treatment::Rebuilt) {
    Options.SingleExit = Given.form == api::Form::SingleExit;
    Options.IsFromLlvmIr = Current.IsFromLlvmIr;
    if (Current.IsFromLlvmIr)
      adaptToLlvmIr(M, F, Given, Options.Rules);
    // In a shader, llc leaves a loop without a merge only where it has dropped
    // the tokens that said where the loop ends.
    else if (isFromLlvmBackEnd(M) && M.has(spv::Capability::Shader))
      Options.Rules.TrustsOnlyExit = hadNoTokens(M, F);
    // The user has asked to do without what would settle a doubt.
    Options.GuessesLanes |=
        ignoresMerges(Given) && countMergeInstructions(M, F) != 0;
  } else if (Wanted == Treatment::MadePortable) {
    Options.Rules.BreakPathsInside = true;
  } else {
    Options = LiftOptions::of({.verify = Given.verify, .guess_lanes = true});
    Options.Rules = engine::Policy().deepenedTo(limits::Nesting);
    Options.Phis = PhiLimit::Any;
  }
  return Options;
}

Expected<MergeCounts> Workspace::lift(const Module &M, const Function &F,
                                      const CallGraph &Calls,
                                      Treatment Wanted) {
  FlatFunction Flat = readFunction(M, F, typesOf(M), Calls, Level, *Holder);
  Functions.push_back({Flat.Body, F.Result, Wanted == Treatment::Copied});
  if (!Own.Options.passes.empty() && !Own.Options.force && !Own.IsFromLlvmIr)
    Functions.back().DeclaredDepth = DeclaredConstructs(M, F).depth();
  finishStage("read", [&](auto &Out) { printInAnyForm(Flat.Body, Out); });
  if (Error E = verify(M, Functions.back(), Form::Flat, "read"))
    return E;

  LiftOptions Options = liftOptionsFor(M, F, Wanted, Own);
  auto Observe = [&](StringRef Name, auto Print) { finishStage(Name, Print); };
  Options.AfterStage = Observe;
  Options.Spilled = &Functions.back().Spilled;
  std::optional<FunctionUniformity> Uniform;
  auto IsUniform = [&](Id Value) {
    if (!Uniform)
      Uniform.emplace(M, F, Calls.decorations());
    return Uniform->ofValue(Value) != Divergence::BetweenLanes;
  };
  Options.IsUniformId = IsUniform;
  std::optional<MergeReading> Reading;
  MergeTable Hints;
  Honours Followed;
  if (declaresMerges(F)) {
    Followed.resize(Reading.emplace(M, F).all().size());
    Hints = separateHeaders(Flat, F, *Reading,
                            !Own.Options.force && !Options.SingleExit);
  }
  auto Note = [&](uint32_t Number, bool IsKept) {
    Followed[MergeIndex(Number)] =
        IsKept ? Honoured::AsDeclared : Honoured::InEffect;
  };
  Options.OnHonoured = Note;

  std::vector<Remark> Warnings;
  Error Outcome = liftFunction(Flat.Body, std::move(Hints), Options, Warnings);
  if (Wanted == Treatment::Copied || Wanted == Treatment::Kept) {
    Warnings.clear();
  } else if (!Outcome && Reading && Calls.convergenceOf(F).isConvergent()) {
    // An operation that needs the others has been put where it gets them.
    std::vector<Remark> Doubts =
        findMergesInDoubt(M, F, Calls,
                          ignoresMerges(Own.Options) ? Convergence::Convergent
                                                     : Convergence::SeesOthers,
                          *Reading, Followed);
    StringRef Remedy = "correct the merge";
    if (Doubts.empty() && Wanted == Treatment::Rebuilt && !Own.IsFromLlvmIr &&
        !ignoresMerges(Own.Options)) {
      Doubts = findLlvmMergesInDoubt(M, F, Calls, *Reading);
      Remedy = "give this tool the LLVM IR in place of llc's output";
    }
    if (!Doubts.empty() && !Options.GuessesLanes)
      Outcome = fail(Fault::Unsupported,
                     Doubts[0].Text + "; " + Remedy +
                         " (--guess-lanes takes a guess)",
                     Doubts[0].About);
    llvm::append_range(Warnings, Doubts);
  }
  if (Error E = Own.report(M, F.Result, std::move(Outcome), Warnings))
    return E;
  return Reading ? countMerges(*Reading, Followed) : MergeCounts();
}

static std::pair<StringRef, Transform> transformFor(api::Pass Kind) {
  switch (Kind) {
  case api::Pass::NormalizeLoops:
    return {"normalize-loops", normalizeLoops};
  case api::Pass::Whilify:
    return {"whilify", whilify};
  case api::Pass::Mem2Reg:
    return {"mem2reg", promoteVariables};
  case api::Pass::ThreadJumps:
    return {"thread-jumps", threadJumps};
  case api::Pass::Reg2Mem:
    return {"reg2mem", demotePhis};
  case api::Pass::Sccp:
    break;
  }
  return {"sccp", propagateConstants};
}

Error Workspace::runPass(const Module &M, api::Pass Kind, Lifted &Each) {
  auto [Name, Transform] = transformFor(Kind);
  LiftOptions Options = liftOptionsOf(Own.Options);
  // The constructs that lifting added are hints now, and still count.
  Options.Rules.MaxTotalDepth = std::min(
      Options.Rules.MaxDepth + Each.DeclaredDepth, Options.Rules.MaxTotalDepth);
  // But they are no excuse for an unsafe shape.
  if (Each.DeclaredDepth == 0 && Own.Options.form == api::Form::EarlyExit)
    Options.Rules.allowUnsafeShapes(engine::Allowed::Never);
  std::vector<Remark> Warnings;
  Error Outcome =
      amend(runTransform(Transform, Each.Body,
                         {Options, Warnings, &M, false, &Each.HasManyPhis}),
            [&](Failure &F) {
              F.What.Text = ("--" + Name + ": " + F.What.Text).str();
            });
  if (Error E = Own.report(M, Each.Result, std::move(Outcome), Warnings))
    return E;
  return verify(M, Each, Form::Open, Name);
}

Error Workspace::runPasses(const Module &M) {
  for (Lifted &Each : Functions) {
    Each.HasManyPhis = !Each.Spilled.empty();
    promoteSpilled(Each.Body, std::exchange(Each.Spilled, {}));
    // Tidying stops short of this, which the passes rely on.
    simplifyArguments(Each.Body);
  }
  for (api::Pass Kind : Own.Options.passes) {
    for (Lifted &Each : Functions)
      if (Error E = runPass(M, Kind, Each))
        return E;
    finishStage(transformFor(Kind).first,
                [&](auto &Out) { printInAnyForm(*Holder, Out); });
  }
  // Many values were in phis only for the passes, unless one of these says
  // where the user wants them.
  if (!llvm::is_contained(Own.Options.passes, api::Pass::Mem2Reg) &&
      !llvm::is_contained(Own.Options.passes, api::Pass::Reg2Mem))
    for (Lifted &Each : Functions)
      if (Each.HasManyPhis)
        if (Error E = runPass(M, api::Pass::Reg2Mem, Each))
          return E;
  if (Own.Options.portable)
    for (const Lifted &Each : Functions) {
      zeroUnusedValues(Each.Body);
      if (Error E = verify(M, Each, Form::Open, "zeroing"))
        return E;
    }
  return Error::success();
}

Expected<Words> Workspace::write(const Module &M) {
  ModuleWriter Writer(M, typesOf(M));
  for (Lifted &Each : Functions)
    if (!Each.IsCopied)
      if (Error E = writeFunction(Each.Body, Writer).moveInto(Each.LoopHeaders))
        return Own.report(M, Each.Result, std::move(E), {});
  Expected<Words> Written = Writer.finish();
  Own.finishStage("write");
  return Written;
}

} // namespace structurize
