// The stages that take a loaded module to the result, and when each is skipped.

#include "api/Compilation.h"

#include "api/CodeGenerator.h"
#include "api/Diagnose.h"
#include "api/Options.h"
#include "spirv/check/Portable.h"
#include "spirv/check/Structure.h"
#include "spirv/check/WellFormed.h"
#include "spirv/mend/DeadCode.h"
#include "spirv/prove/Lanes.h"
#include "spirv/prove/Prove.h"
#include "spirv/validate/Validate.h"

namespace structurize {

/// Whether even the functions that are structured have to go through MLIR.
static bool rewritesAllFunctions(const api::Options &Options) {
  return !Options.passes.empty() || Options.emit == api::Emit::Mlir;
}

Expected<const Module &> Compilation::parseOutput() {
  if (!RewritesFunctions && !HasDroppedCode)
    return *Input;
  if (!ParsedOutput)
    // This library wrote the words, so a failure is its own bug.
    if (Error E = Module::parse(Output.words, Module::Size::Any)
                      .moveInto(ParsedOutput))
      return asInternalError(std::move(E), "the result is malformed");
  return *ParsedOutput;
}

LiftedFunctions &Compilation::startMlir() {
  if (Lifted)
    return *Lifted;
  bool NeedsEveryOp = rewritesAllFunctions(Options) || Options.print_all ||
                      Options.stats != api::Stats::None;
  return Lifted.emplace(*Input, Request, Contexts,
                        NeedsEveryOp ? ReadDetail::EveryInstruction
                                     : ReadDetail::ForLifting);
}

Error Compilation::acceptInput() {
  if (Error E = Request.reportFlaws(Flaws))
    return E;
  Request.finishStage("parse");
  Calls.emplace(*Input);
  return Error::success();
}

Error Compilation::chooseFunctions() {
  return selectFunctions(*Input, Options.functions).moveInto(ReportData.Filter);
}

Error Compilation::liftFunctions() {
  std::optional<TypeClasses> Types;
  if (Options.portable)
    Types.emplace(*Input, Calls->decorations());
  auto TreatmentOf = [&](const Function &F) {
    // The loops that LLVM IR declares may have shapes that are unsafe, so such
    // a function is rebuilt even if it is structured.
    if (Options.force || (Request.IsFromLlvmIr && declaresMerges(F)) ||
        findBrokenRule(*Input, F, Calls->reconvergesMaximally(F)))
      return Treatment::Rebuilt;
    if (Types && hasUnportableShape(*Input, F, *Calls, *Types,
                                    liftOptionsOf(Options).Rules))
      return Treatment::MadePortable;
    return rewritesAllFunctions(Options) ? Treatment::Kept : Treatment::Copied;
  };
  std::vector<LiftTask> Tasks;
  for (const Function &F : Input->functions()) {
    if (F.Blocks.empty())
      continue;
    Treatment Kind = TreatmentOf(F);
    // Trip counts come from the IR, so a function that the statistics cover is
    // read even if its words are copied.
    if (Kind == Treatment::Copied && (Options.stats == api::Stats::None ||
                                      !ReportData.Filter.contains(F.Result)))
      continue;
    RewritesFunctions |= Kind != Treatment::Copied;
    NeedsLaneCheck |= changesStructure(Kind) && needsLaneCheck(F, *Calls);
    Tasks.push_back({&F, Kind});
  }
  Request.finishStage("check");
  if (Tasks.empty())
    return Error::success();
  Expected<std::vector<MergeCounts>> Counts = startMlir().lift(Tasks, *Calls);
  if (!Counts)
    return Counts.takeError();
  for (auto [Task, Followed] : llvm::zip(Tasks, *Counts))
    ReportData.Merges[Task.Source->Result] =
        Task.Kind == Treatment::Copied
            ? MergeCounts{.Kept = countMergeInstructions(*Input, *Task.Source)}
            : Followed;
  return Error::success();
}

/// Proves that After is a restructuring of Before, and returns the operations
/// whose lanes may differ. It also holds After to the rules of structure that
/// the validator misses.
static Expected<std::vector<Remark>> proveResult(const Module &Before,
                                                 const Module &After) {
  if (Error E = checkWellFormed(After))
    return asInternalError(std::move(E), "the result is malformed");
  CallGraph Calls(After);
  for (const Function &F : After.functions())
    if (auto Broken = findBrokenRule(After, F, Calls.reconvergesMaximally(F)))
      return fail(Fault::Internal,
                  "the result is not structured: " + locate(After, *Broken));
  return proveRestructuring(Before, After);
}

Error Compilation::prove() {
  if (!NeedsLaneCheck && !(Options.verify && RewritesFunctions))
    return Error::success();
  // The prover works on words.
  if (Error E = writeWords())
    return E;
  Expected<const Module &> Written = parseOutput();
  if (!Written)
    return Written.takeError();
  Expected<std::vector<Remark>> Differences =
      Options.verify ? proveResult(*Input, *Written)
                     : findLaneDifferences(*Input, *Written, *Calls);
  Request.finishStage(Options.verify ? "verify" : "check lanes");
  if (!Differences)
    return asInternalError(Differences.takeError(), "the proof failed");
  return Request.reportLanes(
      *Input, *Differences, Fault::Unsupported,
      "; the input's merges cannot all be kept, so correct or complete "
      "them (--guess-lanes takes the result as it is)");
}

Error Compilation::runPasses() {
  if (Options.passes.empty() || !Lifted)
    return Error::success();
  AreWordsCurrent = false;
  ParsedOutput.reset();
  return Lifted->runPasses();
}

Error Compilation::writeWords() {
  if (std::exchange(AreWordsCurrent, true))
    return Error::success();
  if (RewritesFunctions)
    return Lifted->write().moveInto(Output.words);
  Output.words = Input->words().vec();
  return Error::success();
}

Error Compilation::printMlir() {
  if (Options.emit != api::Emit::Mlir)
    return Error::success();
  return startMlir().print().moveInto(Output.text);
}

Error Compilation::countTrips() {
  if (Options.stats == api::Stats::None || !Lifted)
    return Error::success();
  return Lifted->countTrips(ReportData.Filter).moveInto(ReportData.Trips);
}

Error Compilation::stopMlir() {
  Lifted.reset();
  Request.finishStage("stop MLIR");
  return Error::success();
}

Error Compilation::validateOutput() {
  if (!Options.validate)
    return Error::success();
  if (Options.validate_whole || !isCostlyToValidate(Output.words)) {
    Rejection = validate(Output.words, Options.validator);
    return Error::success();
  }
  Expected<const Module &> Written = parseOutput();
  if (!Written)
    return Written.takeError();
  Rejection = validateInParts(*Written, Options.validator, Options.threads);
  return Error::success();
}

/// A function that was copied still has its unreachable blocks. Mending drops
/// those that are not well-formed, but only the validator knows all that can be
/// wrong in them. If the output is valid without them, they go.
Error Compilation::dropInvalidUnreachableCode() {
  if (!Rejection)
    return Error::success();
  Expected<const Module &> Written = parseOutput();
  if (!Written)
    return Written.takeError();
  std::optional<Words> Live = dropUnreachableCode(*Written);
  if (!Live ||
      (Options.validate_whole
           ? validate(*Live, Options.validator)
           : validateQuickly(*Live, Options.validator, Options.threads)))
    return Error::success();
  FlawLog LateFlaws;
  LateFlaws.note(Flaw::FaultyUnreachableCode, NoId,
                 locate(*Written, *Rejection));
  Rejection.reset();
  Output.words = std::move(*Live);
  ParsedOutput.reset();
  HasDroppedCode = true;
  return Request.reportFlaws(LateFlaws);
}

Error Compilation::refuseInvalidOutput() {
  if (!Options.validate)
    return Error::success();
  Request.finishStage("validate");
  if (!Rejection)
    return Error::success();
  IsInputDiagnosed = true;
  return amendFailure(
      explainInvalidOutput(*Input, Output.words, *Rejection, Request),
      [&](Failure &F) {
        if (AssumesVersion && F.Kind == Fault::InvalidInput)
          F.Reason.Text +=
              "; the assembly names no version and was read as SPIR-V 1.6, so "
              "if it is for another, first give it a line such as "
              "'; Version: 1.3', or use --target-env";
      });
}

Error Compilation::writeReports() {
  if (Options.emit == api::Emit::Assembly)
    if (Error E = disassemble(Output.words).moveInto(Output.text))
      return E;
  if (Options.emit != api::Emit::Dot && Options.stats == api::Stats::None)
    return Error::success();
  Expected<const Module &> Written = parseOutput();
  if (!Written)
    return Written.takeError();
  if (Options.emit == api::Emit::Dot)
    Output.text = drawFunctions(*Input, *Written, ReportData.Filter);
  if (Options.stats != api::Stats::None)
    Output.stats =
        writeStatistics(*Input, *Written, ReportData, Options, Request.Totals);
  return Error::success();
}

Error Compilation::attributeFailure(Error E) const {
  // Until the input is accepted, each stage says itself who is to blame.
  if (!Calls)
    return E;
  if (Options.validate && !IsInputDiagnosed)
    E = blameInvalidInput(std::move(E), *Input, Request);
  return Request.IsFromLlvmIr ? blameCodeGenerator(std::move(E)) : std::move(E);
}

} // namespace structurize
