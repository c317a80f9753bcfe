// Decides which dead code has to go, and logs why. Prune.h removes it.

#include "spirv/mend/DeadCode.h"

#include "spirv/check/WellFormed.h"
#include "spirv/mend/BooleanSwitches.h"
#include "spirv/mend/Prune.h"

namespace structurize {

static bool everyFunction(Id) { return true; }
static bool noFunction(Id) { return false; }

static std::optional<Words> prunedWordsOf(std::optional<PruneResult> Result) {
  return Result ? std::optional(std::move(Result->Binary)) : std::nullopt;
}

static void logPruneNotes(const Module &M, const PruneResult &Result,
                          FlawLog &Log) {
  for (const PruneNote &Note : Result.Notes) {
    std::string Place = "function " + M.describe(Note.Function) + ", block " +
                        M.describe(Note.Block);
    if (Note.Kind == PruneNote::CodeAfterTerminator)
      Log.note(Flaw::CodeAfterTerminator, Note.Function,
               Place + ": code follows the terminator");
    else if (Note.Kind == PruneNote::EarlyVariable)
      Log.note(Flaw::LateVariable, Note.Function,
               Place + ": a variable is not at the start of the first block");
    else if (Note.Kind == PruneNote::UnfinishedBlock)
      Log.note(Flaw::FaultyUnreachableCode, Note.Function,
               Place + ": it is unreachable, and has no terminator or branches "
                       "to no block");
  }
}

Expected<Module> parseLiveCode(Words Binary, uint32_t MaxBound, FlawLog &Log) {
  Expected<Module> Unpruned =
      Module::parseOrKeep(Binary, Module::Size::Limited, MaxBound);
  if (Unpruned)
    return Unpruned;
  Failure Latest = takeFailure(Unpruned.takeError());
  if (Latest.Kind == Fault::InvalidInput && mendBooleanSwitches(Binary, Log))
    return parseLiveCode(std::move(Binary), MaxBound, Log);
  Failure Reported = Latest;
  for (auto DropsUnreachable : {noFunction, everyFunction}) {
    if (Latest.Kind != Fault::InvalidInput)
      break;
    std::optional<PruneResult> Result = prune(Binary, DropsUnreachable);
    if (!Result)
      continue;
    Expected<Module> M = Module::parse(std::move(Result->Binary),
                                       Module::Size::Limited, MaxBound);
    if (M) {
      logPruneNotes(*M, *Result, Log);
      if (DropsUnreachable == everyFunction)
        Log.note(Flaw::FaultyUnreachableCode, NoId, Reported.Reason.Text);
      // Without a parse, any word that equals an id counted as a use of it.
      // With one, the placeholders that live code does not really use can go.
      std::optional<PruneResult> Repruned = prune(*M, [&](Id Function) {
        return Result->FunctionsWithPlaceholders.contains(Function);
      });
      return Repruned ? Module::parse(std::move(Repruned->Binary),
                                      Module::Size::Limited, MaxBound)
                      : std::move(M);
    }
    // Pruning moves words. If the parser still stops at the same fault, keep
    // the earlier message, whose position is right for the user's file.
    // SPIRV-Tools describes a fault by text alone, so the texts are compared.
    auto WithoutPosition = [](StringRef Text) {
      return Text.rsplit(": ").second;
    };
    Latest = takeFailure(M.takeError());
    if (WithoutPosition(Latest.Reason.Text) !=
        WithoutPosition(Reported.Reason.Text))
      Reported = Latest;
  }
  return fail(Reported.Kind, Reported.Reason.Text);
}

std::optional<Words> dropFaultyUnreachableCode(const Module &M, FlawLog &Log) {
  DenseSet<Id> Faulty;
  for (const Function &F : M.functions())
    for (const std::string &Text : findUnreachableFaults(M, F)) {
      Log.note(Flaw::FaultyUnreachableCode, F.Result, Text);
      Faulty.insert(F.Result);
    }
  if (Faulty.empty())
    return std::nullopt;
  return prunedWordsOf(
      prune(M, [&](Id Function) { return Faulty.contains(Function); }));
}

std::optional<Words> dropUnreachableCode(const Module &M) {
  return prunedWordsOf(prune(M, everyFunction));
}

} // namespace structurize
