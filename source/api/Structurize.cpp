// The C++ API, and the order of the stages.

#include "api/Blame.h"
#include "api/Workspace.h"
#include "binary/CallGraph.h"
#include "binary/FileForms.h"
#include "check/Structure.h"
#include "check/WellFormed.h"
#include "prove/Prove.h"
#include "support/Limits.h"

namespace structurize {

static Expected<Module>
parseWellFormed(Expected<Words> Binary,
                Module::Size Allowed = Module::Size::Limited) {
  if (!Binary)
    return Binary.takeError();
  Expected<Module> M = Module::parse(std::move(*Binary), Allowed);
  if (M)
    if (Error E = checkWellFormed(*M))
      return E;
  return M;
}

static Expected<Module> load(api::Input Given, Run &Own) {
  StringRef Bytes(static_cast<const char *>(Given.data),
                  Given.data ? Given.bytes : 0);
  auto Decoded = decodeFile(Bytes, Own.Options.validator.target_env);
  if (!Decoded)
    return Decoded.takeError();
  if (auto *Text = std::get_if<MlirText>(&*Decoded)) {
    ContextCache Private;
    return parseWellFormed(
        Workspace(Own, Private, 0, Vocabulary::Whole).writeText(Text->Text));
  }
  return parseWellFormed(std::move(std::get<Words>(*Decoded)));
}

static Error asOurBug(Error Outcome, StringRef What) {
  return amend(std::move(Outcome), [&](Failure &F) {
    if (F.Kind != Fault::Unsupported) {
      F.Kind = Fault::Internal;
      F.What.Text = What.str() + ": " + F.What.Text;
    }
  });
}

/// Proves the output, and holds it to the rules that the validator misses.
static Error verify(const Module &Input, const Words &Output) {
  Expected<Module> Written = parseWellFormed(Output, Module::Size::Any);
  if (!Written)
    return asOurBug(Written.takeError(), "the result is malformed");
  CallGraph Calls(*Written);
  for (const Function &F : Written->functions())
    if (auto Broken =
            findBrokenRule(*Written, F, Calls.reconvergesMaximally(F)))
      return fail(Fault::Internal,
                  "the result is not structured: " + locate(*Written, *Broken));
  return asOurBug(proveRestructuring(Input, *Written), "the proof failed");
}

/// Counters in variables count too, so this promotes them in a copy.
static Expected<TripCounts> countTrips(const Module &Output,
                                       ContextCache &Contexts) {
  api::Options Quiet;
  Run Scratch(Quiet, {});
  Workspace Space(Scratch, Contexts, Output.words().size(), Vocabulary::Whole);
  CallGraph Calls(Output);
  for (const Function &F : Output.functions())
    if (!F.Blocks.empty())
      if (Error E = Space.lift(Output, F, Calls, true))
        return E;
  if (Error E = Space.runPasses(api::Pass::Mem2Reg))
    return E;
  return Space.countTrips();
}

static Error describe(const Module &Input, const api::Options &Options,
                      ContextCache &Contexts, api::Result &Done) {
  if (Options.emit == api::Emit::Assembly)
    if (Error E = disassemble(Done.words).moveInto(Done.text))
      return E;
  if (Options.emit != api::Emit::Dot && Options.stats == api::Stats::None)
    return Error::success();
  Expected<Module> Output = Module::parse(Done.words, Module::Size::Any);
  if (!Output)
    return asOurBug(Output.takeError(), "the result is malformed");
  if (Options.emit == api::Emit::Dot)
    Done.text = drawFunctions(Input, *Output);
  if (Options.stats == api::Stats::None)
    return Error::success();
  Expected<TripCounts> Loops = countTrips(*Output, Contexts);
  if (!Loops)
    return Loops.takeError();
  Done.stats =
      (Options.stats == api::Stats::Json ? statisticsJson : statisticsText)(
          Input, *Output, *Loops, Options.input_name);
  return Error::success();
}

/// Leaves the words, and the MLIR text if that is asked for, in Done.
static Error transform(const Module &M, Run &Own, ContextCache &Contexts,
                       api::Result &Done) {
  const api::Options &Options = Own.Options;
  bool NeedsAll = !Options.passes.empty() || Options.emit == api::Emit::Mlir;
  Vocabulary Needed = NeedsAll || Options.print_all ? Vocabulary::Whole
                                                    : Vocabulary::ForLifting;
  CallGraph Calls(M);
  // MLIR starts only if a function needs it.
  std::optional<Workspace> Space;
  auto Started = [&]() -> Workspace & {
    return Space ? *Space
                 : Space.emplace(Own, Contexts, M.words().size(), Needed);
  };
  for (const Function &F : M.functions()) {
    bool IsStructured =
        !Options.force && !findBrokenRule(M, F, Calls.reconvergesMaximally(F));
    Own.finishStage("check");
    if (F.Blocks.empty() || (IsStructured && !NeedsAll))
      continue;
    if (Error E = Started().lift(M, F, Calls, IsStructured))
      return E;
  }
  if (Options.emit == api::Emit::Mlir)
    Started();
  if (!Space) {
    Done.words = M.words().vec();
    return Error::success();
  }

  if (Options.verify || Options.passes.empty())
    if (Error E = Space->write(M).moveInto(Done.words))
      return E;
  if (Options.verify) {
    if (Error E = verify(M, Done.words))
      return E;
    Own.finishStage("verify");
  }
  if (!Options.passes.empty()) {
    if (Error E = Space->runPasses(Options.passes))
      return E;
    if (Error E = Space->write(M).moveInto(Done.words))
      return E;
  }
  if (Options.emit == api::Emit::Mlir)
    Done.text = Space->print(M);
  return Error::success();
}

static Error structurizeInput(api::Input Given, Run &Own,
                              ContextCache &Contexts, api::Result &Done) {
  Expected<Module> M = load(Given, Own);
  if (!M)
    return M.takeError();
  Own.finishStage("parse");
  if (Error E = transform(*M, Own, Contexts, Done))
    return E;
  Own.finishStage("stop MLIR");
  if (Own.Options.validate) {
    if (Error E = validateOutput(*M, Done.words, Own.Options.validator))
      return E;
    Own.finishStage("validate");
  }
  return describe(*M, Own.Options, Contexts, Done);
}

static api::Status checkInput(api::Input Given, Run &Own) {
  Expected<Module> M = load(Given, Own);
  if (!M)
    return Own.conclude(M.takeError());
  api::Status Status = api::Status::Success;
  CallGraph Calls(*M);
  for (const Function &F : M->functions())
    if (auto Broken = findBrokenRule(*M, F, Calls.reconvergesMaximally(F))) {
      Own.say(api::Severity::Error, "not structured: " + locate(*M, *Broken));
      Status = api::Status::NotStructured;
    }
  return Status;
}

static Error compareInputs(api::Input First, api::Input Second, Run &Own) {
  auto Load = [&](api::Input Given, StringRef Which) -> Expected<Module> {
    Expected<Module> M = load(Given, Own);
    if (M)
      return M;
    return amend(M.takeError(), [&](Failure &F) {
      F.What.Text = ("the " + Which + " module: " + F.What.Text).str();
    });
  };
  Expected<Module> Before = Load(First, "first");
  if (!Before)
    return Before.takeError();
  Expected<Module> After = Load(Second, "second");
  if (!After)
    return After.takeError();
  return proveRestructuring(*Before, *After);
}

static std::string findWrongOption(const api::Options &Options) {
  if (Options.max_depth < 1 || Options.max_depth > limits::Nesting)
    return "--max-depth must be from 1 to " + std::to_string(limits::Nesting);
  if (Options.portable && Options.form == api::Form::SingleExit)
    return "--portable needs --form=early-exit: every single-exit loop has a "
           "conditional back edge";
  if (llvm::any_of(Options.passes, [](api::Pass Kind) {
        return Kind < api::Pass::NormalizeLoops || Kind > api::Pass::Sccp;
      }))
    return "unknown pass";
  return llvm::toString(
      parseEnvironment(Options.validator.target_env).takeError());
}

static api::Status guard(const api::Options &Options, api::Diagnostics Sink,
                         function_ref<api::Status(Run &)> Body) {
  Run Own(Options, Sink);
  try {
    if (std::string Wrong = findWrongOption(Options); !Wrong.empty()) {
      Own.say(api::Severity::Error, Wrong);
      return api::Status::InvalidOptions;
    }
    return Body(Own);
  } catch (const std::bad_alloc &) {
    return Own.conclude(fail(Fault::Unsupported, "out of memory"));
  } catch (const std::exception &Thrown) {
    return Own.conclude(fail(Fault::Internal, Thrown.what()));
  }
}

} // namespace structurize

namespace spirv_structurize {

using ::structurize::guard;
using ::structurize::Run;

struct Session::State {
  ::structurize::ContextCache Contexts;
};

Session::Session() noexcept = default;
Session::Session(Session &&) noexcept = default;
Session &Session::operator=(Session &&) noexcept = default;
Session::~Session() = default;

Result Session::structurize(Input input, const Options &options,
                            Diagnostics diagnostics) {
  Result Done;
  Status Outcome = guard(options, diagnostics, [&](Run &Own) {
    if (!state)
      state = std::make_unique<State>();
    Status Concluded = Own.conclude(
        ::structurize::structurizeInput(input, Own, state->Contexts, Done));
    Own.reportTimes();
    return Concluded;
  });
  if (Outcome != Status::Success)
    Done = {};
  Done.status = Outcome;
  return Done;
}

Result structurize(Input input, const Options &options,
                   Diagnostics diagnostics) {
  return Session().structurize(input, options, diagnostics);
}

Status check(Input input, const Options &options, Diagnostics diagnostics) {
  return guard(options, diagnostics,
               [&](Run &Own) { return ::structurize::checkInput(input, Own); });
}

Status compare(Input before, Input after, const Options &options,
               Diagnostics diagnostics) {
  return guard(options, diagnostics, [&](Run &Own) {
    return Own.conclude(::structurize::compareInputs(before, after, Own));
  });
}

Status check_options(const Options &options, Diagnostics diagnostics) {
  return guard(options, diagnostics, [](Run &) { return Status::Success; });
}

std::size_t max_input_bytes() { return ::structurize::limits::InputBytes; }

const char *version() { return STRUCTURIZE_VERSION; }

} // namespace spirv_structurize
