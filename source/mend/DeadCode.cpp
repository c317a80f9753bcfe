// Decides which code that never runs has to go, and says why.

#include "mend/DeadCode.h"

#include "check/WellFormed.h"
#include "mend/BooleanSwitches.h"
#include "mend/Prune.h"

namespace structurize {

static bool everyFunction(Id) { return true; }
static bool noFunction(Id) { return false; }

static std::optional<Words> wordsOf(std::optional<Pruned> Done) {
  return Done ? std::optional(std::move(Done->Binary)) : std::nullopt;
}

static void noteCuts(const Module &M, const Pruned &Done, FlawLog &Log) {
  for (const Cut &Own : Done.Cuts) {
    std::string Place = "function " + M.describe(Own.Function) + ", block " +
                        M.describe(Own.Block);
    if (Own.Is == Cut::AfterTerminator)
      Log.note(Flaw::CodeAfterTerminator, Own.Function,
               Place + ": code follows the terminator");
    else if (Own.Is == Cut::EarlyVariable)
      Log.note(Flaw::LateVariable, Own.Function,
               Place + ": a variable is not at the start of the first block");
    else if (Own.Is == Cut::Unfinished)
      Log.note(Flaw::FaultyUnreachableCode, Own.Function,
               Place + ": it is unreachable, and has no terminator or branches "
                       "to no block");
  }
}

Expected<Module> parseLiveCode(Words Binary, uint32_t MaxBound, FlawLog &Log) {
  Expected<Module> Whole =
      Module::parseOrKeep(Binary, Module::Size::Limited, MaxBound);
  if (Whole)
    return Whole;
  Failure Last = takeFailure(Whole.takeError());
  if (Last.Kind == Fault::InvalidInput && mendBooleanSwitches(Binary, Log))
    return parseLiveCode(std::move(Binary), MaxBound, Log);
  Failure Reported = Last;
  for (auto Clears : {noFunction, everyFunction}) {
    if (Last.Kind != Fault::InvalidInput)
      break;
    std::optional<Pruned> Done = prune(Binary, Clears);
    if (!Done)
      continue;
    Expected<Module> M =
        Module::parse(std::move(Done->Binary), Module::Size::Limited, MaxBound);
    if (M) {
      noteCuts(*M, *Done, Log);
      if (Clears == everyFunction)
        Log.note(Flaw::FaultyUnreachableCode, NoId, Reported.What.Text);
      // Only now is it known which stand-ins live code really uses.
      std::optional<Pruned> Again = prune(*M, [&](Id Function) {
        return Done->WithStandIns.contains(Function);
      });
      return Again ? Module::parse(std::move(Again->Binary),
                                   Module::Size::Limited, MaxBound)
                   : std::move(M);
    }
    // The first message about a fault counts the words as the input has them.
    auto Cause = [](StringRef Text) { return Text.rsplit(": ").second; };
    Last = takeFailure(M.takeError());
    if (Cause(Last.What.Text) != Cause(Reported.What.Text))
      Reported = Last;
  }
  return fail(Reported.Kind, Reported.What.Text);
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
  return wordsOf(
      prune(M, [&](Id Function) { return Faulty.contains(Function); }));
}

std::optional<Words> dropUnreachableCode(const Module &M) {
  return wordsOf(prune(M, everyFunction));
}

} // namespace structurize
