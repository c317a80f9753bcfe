// What each stage of the pipeline does, and when it is skipped.

#include "api/Job.h"

#include "api/Diagnose.h"
#include "api/Load.h"
#include "api/Options.h"
#include "check/Portable.h"
#include "check/Structure.h"
#include "check/Validate.h"
#include "check/WellFormed.h"
#include "mend/DeadCode.h"
#include "prove/Lanes.h"
#include "prove/Prove.h"

namespace structurize {

static bool rewritesAll(const api::Options &Options) {
  return !Options.passes.empty() || Options.emit == api::Emit::Mlir;
}

Workspace &Job::startMlir() {
  bool LooksInside = rewritesAll(Options) || Options.print_all ||
                     Options.stats != api::Stats::None;
  return Space
             ? *Space
             : Space.emplace(Own, Contexts, Input.words().size(),
                             LooksInside ? Detail::Whole : Detail::ForLifting);
}

Error Job::chooseFunctions() {
  return selectFunctions(Input, Options.functions).moveInto(Found.Shown);
}

Error Job::lift() {
  std::optional<TypeClasses> Types;
  if (Options.portable)
    Types.emplace(Input, Calls.decorations());
  auto TreatmentOf = [&](const Function &F) {
    // The loops that LLVM IR declares may have any shape.
    if (Options.force || (Own.IsFromLlvmIr && declaresMerges(F)) ||
        findBrokenRule(Input, F, Calls.reconvergesMaximally(F)))
      return Treatment::Rebuilt;
    if (Types &&
        hasDislikedShape(Input, F, Calls, *Types, liftOptionsOf(Options).Rules))
      return Treatment::MadePortable;
    return rewritesAll(Options) ? Treatment::Kept : Treatment::Copied;
  };
  for (const Function &F : Input.functions()) {
    if (F.Blocks.empty())
      continue;
    Treatment Wanted = TreatmentOf(F);
    Own.finishStage("check");
    // Trip counts come from the IR, even where the words are copied.
    if (Wanted == Treatment::Copied &&
        (Options.stats == api::Stats::None || !Found.Shown.contains(F.Result)))
      continue;
    Rewrites |= Wanted != Treatment::Copied;
    ChecksLanes |= Wanted > Treatment::Kept && promisesLanes(F, Calls);
    MergeCounts &Counts = Found.Merges[F.Result];
    if (Error E = startMlir().lift(Input, F, Calls, Wanted).moveInto(Counts))
      return E;
    if (Wanted == Treatment::Copied)
      Counts = {.Kept = countMergeInstructions(Input, F)};
  }
  return Error::success();
}

/// Also holds the output to the rules of structure that the validator misses.
static Expected<std::vector<Remark>> proveResult(const Module &Input,
                                                 const Module &Written) {
  if (Error E = checkWellFormed(Written))
    return asOurBug(std::move(E), "the result is malformed");
  CallGraph Calls(Written);
  for (const Function &F : Written.functions())
    if (auto Broken = findBrokenRule(Written, F, Calls.reconvergesMaximally(F)))
      return fail(Fault::Internal,
                  "the result is not structured: " + locate(Written, *Broken));
  return proveRestructuring(Input, Written);
}

Error Job::prove() {
  if (!ChecksLanes && !(Options.verify && Rewrites))
    return Error::success();
  if (Error E = write())
    return E;
  Expected<Module> Written = Module::parse(Done.words, Module::Size::Any);
  if (!Written)
    return asOurBug(Written.takeError(), "the result is malformed");
  Expected<std::vector<Remark>> Differences =
      Options.verify ? proveResult(Input, *Written)
                     : findLaneDifferences(Input, *Written, Calls);
  Own.finishStage(Options.verify ? "verify" : "check lanes");
  if (!Differences)
    return asOurBug(Differences.takeError(), "the proof failed");
  return Own.reportLanes(
      Input, *Differences, Fault::Unsupported,
      "; the input's merges cannot all be kept, so correct or complete "
      "them (--guess-lanes takes the result as it is)");
}

Error Job::runPasses() {
  if (Options.passes.empty() || !Space)
    return Error::success();
  IsWritten = false;
  return Space->runPasses(Input);
}

Error Job::write() {
  if (std::exchange(IsWritten, true))
    return Error::success();
  if (Rewrites)
    return Space->write(Input).moveInto(Done.words);
  Done.words = Input.words().vec();
  return Error::success();
}

Error Job::printMlir() {
  if (Options.emit != api::Emit::Mlir)
    return Error::success();
  return startMlir().print(Input).moveInto(Done.text);
}

Error Job::countTrips() {
  if (Options.stats == api::Stats::None || !Space)
    return Error::success();
  return Space->countTrips(Input, Found.Shown).moveInto(Found.Trips);
}

Error Job::stopMlir() {
  Space.reset();
  Own.finishStage("stop MLIR");
  return Error::success();
}

std::optional<Complaint> Job::judge(ArrayRef<uint32_t> Binary) const {
  return Options.validate_whole
             ? structurize::validate(Binary, Options.validator)
             : validateQuickly(Binary, Options.validator);
}

/// A copied function still has its unreachable blocks, and only the validator
/// knows all that can be wrong in them.
Error Job::dropInvalidUnreachableCode(std::optional<Complaint> &Said) {
  Expected<Module> Written = Module::parse(Done.words, Module::Size::Any);
  if (!Written)
    return asOurBug(Written.takeError(), "the result is malformed");
  std::optional<Words> Live = dropUnreachableCode(*Written);
  if (!Live || judge(*Live))
    return Error::success();
  Done.words = std::move(*Live);
  FlawLog Flaws;
  Flaws.note(Flaw::FaultyUnreachableCode, NoId,
             locate(*Written, *std::exchange(Said, std::nullopt)));
  return reportFlaws(Flaws, Own);
}

Error Job::validate() {
  if (!Options.validate)
    return Error::success();
  std::optional<Complaint> Said = judge(Done.words);
  if (Said)
    if (Error E = dropInvalidUnreachableCode(Said))
      return E;
  Own.finishStage("validate");
  if (!Said)
    return Error::success();
  return amend(
      explainInvalidOutput(Input, Done.words, *Said, Own),
      [&](Failure &Refusal) {
        if (Own.AssumesVersion && Refusal.Kind == Fault::InvalidInput)
          Refusal.What.Text +=
              "; the assembly names no version and was read as SPIR-V 1.6, so "
              "if it is for another, first give it a line such as "
              "'; Version: 1.3', or use --target-env";
      });
}

Error Job::describe() {
  if (Options.emit == api::Emit::Assembly)
    if (Error E = disassemble(Done.words).moveInto(Done.text))
      return E;
  if (Options.emit != api::Emit::Dot && Options.stats == api::Stats::None)
    return Error::success();
  Expected<Module> Output = Module::parse(Done.words, Module::Size::Any);
  if (!Output)
    return asOurBug(Output.takeError(), "the result is malformed");
  if (Options.emit == api::Emit::Dot)
    Done.text = drawFunctions(Input, *Output, Found.Shown);
  if (Options.stats != api::Stats::None)
    Done.stats = writeStatistics(Input, *Output, Found, Options, Own.Totals);
  return Error::success();
}

} // namespace structurize
