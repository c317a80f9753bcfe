// Runs the tool, and holds what it says and does against the oracle.

#include "oracle/Trials.h"

#include "oracle/Flaws.h"
#include "support/Program.h"
#include "support/RandomLoops.h"

#include "llvm/ADT/StringExtras.h"

namespace structurize::test {

namespace api = spirv_structurize;

static constexpr const char *LaneWarning = ": other lanes may run";

static api::Diagnostics appendTo(std::string &Messages) {
  return {[](api::Severity, const char *Message, void *Into) {
            *static_cast<std::string *>(Into) += std::string(Message) + "\n";
          },
          &Messages};
}

static std::string flagsOf(const api::Options &Options) {
  std::string Flags = "--max-depth=" + std::to_string(Options.max_depth);
  Flags += Options.form == api::Form::SingleExit ? " --form=single-exit" : "";
  Flags +=
      Options.loop_exits == api::LoopExits::After ? " --loop-exits=after" : "";
  Flags += Options.portable ? " --portable" : "";
  Flags += Options.force ? " --force" : "";
  Flags += Options.repair_ssa ? " --repair-ssa" : "";
  for (api::Pass Kind : Options.passes)
    Flags += std::array{" --normalize-loops", " --whilify", " --mem2reg",
                        " --sccp", " --thread-jumps"}
                 .at(static_cast<size_t>(Kind));
  return Flags;
}

Words structuredLoops(Picker Pick) {
  return api::structurize(randomLoops(Pick), {.validate = false}).words;
}

Words structuredSample(const Graph &Targets, Picker Pick) {
  Program Shader(Targets);
  Shader.VotesSteer = false;
  Shader.UsesPointers = Pick(2) == 0;
  Shader.ReconvergesMaximally = Pick(2) == 0;
  for (uint32_t Block : llvm::seq<uint32_t>(Targets.size())) {
    if (Pick(3) == 0)
      Shader.Voters.insert(Block);
    if (Pick(12) == 1)
      Shader.Decided[Block] = 0;
  }
  uint32_t Reading = Pick(6);

  return api::structurize(Shader.binary(),
                          {.form = Reading == 1 ? api::Form::SingleExit
                                                : api::Form::EarlyExit,
                           .loop_exits = Reading == 2 ? api::LoopExits::After
                                                      : api::LoopExits::Inside,
                           .portable = Reading == 3,
                           .validate = false})
      .words;
}

Trials::Trials(Words Structured, Picker Pick, Tally &Counts)
    : Meant(std::move(Structured)), Expected(Meant), Pick(Pick),
      Counts(Counts) {}

void Trials::expect(bool Holds, const std::string &Otherwise) const {
  if (!Holds)
    throw FailedTrial(Otherwise + ", with " + Flags + "\n" + Messages, Meant,
                      Input);
}

api::Options Trials::randomOptions(bool KeepsLanes) {
  api::Options Options;
  Options.loop_exits =
      Pick(3) == 1 ? api::LoopExits::After : api::LoopExits::Inside;
  Options.portable = Pick(3) == 1;
  if (KeepsLanes)
    return Options;
  Options.force = Pick(2) == 1;
  if (!Options.portable && Pick(4) == 1)
    Options.form = api::Form::SingleExit;
  else if (Pick(3) == 1)
    Options.max_depth = 4 + Pick(5);
  return Options;
}

Words Trials::structurize(const Words &Given, api::Options Options) {
  Input = Given;
  Flags = flagsOf(Options);
  Messages.clear();
  Options.verify = true;
  api::Result Done = Tool.structurize(Input, Options, appendTo(Messages));
  expect(static_cast<bool>(Done), "the tool failed");
  return std::move(Done.words);
}

std::set<Id> Trials::changedBetween(const Behaviour &Before,
                                    const Words &Output) const {
  try {
    return Before.changedIn(Behaviour(Output));
  } catch (const std::runtime_error &Why) {
    expect(false, Why.what());
  }
  return {};
}

void Trials::expectNamed(const std::set<Id> &Blocks) const {
  for (Id Block : Blocks) {
    std::string Place = "block %" + std::to_string(Block);
    expect(StringRef(Messages).contains(Place + LaneWarning),
           "other lanes run " + Place + " in silence");
  }
}

void Trials::tryOptions() {
  api::Options Options = randomOptions(false);
  std::set<Id> Changed = changedBetween(Expected, structurize(Meant, Options));
  expectNamed(Changed);
  if (!Options.force && Options.max_depth == api::Options().max_depth)
    expect(Messages.empty(), "a structured module gets a warning");
}

void Trials::tryPartialMerges() {
  bool KeepsLoops = Pick(2) == 0;
  Module M = llvm::cantFail(Module::parse(Meant));
  auto Merges =
      llvm::make_filter_range(M.instructions(), [](const Instruction &I) {
        return isMerge(I.opcode());
      });
  auto Next = Merges.begin();
  Words Partial = stripMerges(Meant, [&] {
    return !(Next++->is(Op::OpLoopMerge) && KeepsLoops) && Pick(2) == 0;
  });
  std::set<Id> Changed =
      changedBetween(Expected, structurize(Partial, randomOptions(true)));
  expect(!KeepsLoops || Changed.empty(),
         "lanes change though each loop has its merge");
  expect(!StringRef(Messages).contains(LaneWarning),
         "a valid merge is not followed");
}

void Trials::tryDamage(Damage Kind) {
  std::optional<Words> Damaged = damageOneMerge(Meant, Kind, Pick);
  if (!Damaged)
    return;
  std::set<Id> Changed =
      changedBetween(Expected, structurize(*Damaged, randomOptions(true)));
  Flags += " and damage " + std::to_string(static_cast<int>(Kind));
  if (Kind < Damage::NoMergeBlock) {
    expect(Changed.empty() && Messages.empty(), "a merge is not salvaged");
    ++Counts.Salvaged;
  } else if (Kind == Damage::NoMergeBlock) {
    expect(Changed.empty() || !Messages.empty(),
           "a merge is dropped in silence");
  } else {
    expect(!StringRef(Messages).contains(LaneWarning) ||
               StringRef(Messages).contains("is dropped"),
           "a merge is neither followed nor dropped");
  }
}

void Trials::tryPlantedFault() {
  Words Source = Meant;
  if (Pick(2) == 0)
    Source = stripMerges(Meant, [&] { return Pick(2) == 0; });
  else
    Source =
        damageOneMerge(Meant, Damage::OtherMergeBlock, Pick).value_or(Meant);
  Words Other = structurize(Source, randomOptions(Pick(2) == 0));
  std::set<Id> Changed = changedBetween(Expected, Other);
  Input = Other;
  Flags = "--compare";
  Messages.clear();
  expect(api::compare(Meant, Other, {}, appendTo(Messages)) ==
             api::Status::Success,
         "there is no proof");
  expectNamed(Changed);
  ++Counts.Planted;
  Counts.Faults += Changed.empty() ? 0 : 1;
  Counts.UnconfirmedWarnings += Changed.empty() && !Messages.empty() ? 1 : 0;
}

void Trials::tryPasses() {
  Words Current = addTrueDecorations(Meant, Pick);
  // The first run rebuilds the function in any way, and has to keep the rest.
  auto Harm =
      static_cast<Damage>(Pick(static_cast<uint32_t>(Damage::OtherMergeBlock)));
  Words Source = Pick(2) == 0
                     ? stripMerges(Current, [&] { return Pick(2) == 0; })
                     : damageOneMerge(Current, Harm, Pick).value_or(Current);
  Words Rebuilt = structurize(Source, randomOptions(false));
  changedBetween(Behaviour(Current), Rebuilt);
  if (Pick(3) == 1)
    Current = Rebuilt;

  std::array Passes{api::Pass::Mem2Reg, api::Pass::NormalizeLoops,
                    api::Pass::Whilify, api::Pass::Sccp,
                    api::Pass::ThreadJumps};
  std::swap(Passes.at(1 + Pick(4)), Passes.at(Pick(4) == 1 ? 0 : 1));
  api::Options Options = randomOptions(true);
  Behaviour Before(Current);
  for (api::Pass Kind : Passes) {
    Options.passes = {Kind};
    Words Next = structurize(Current, Options);
    expect(changedBetween(Before, Next).empty(), "a pass changes lanes");
    Counts.Transformed[Kind] += Next.size() != Current.size() ? 1 : 0;
    Current = std::move(Next);
  }
}

void Trials::tryMending() {
  api::Options Options = randomOptions(true);
  Options.repair_ssa = Pick(2) == 0;
  Words Flawed = addFlawedCode(Meant, Options.repair_ssa, Pick);
  Words Mended = structurize(
      Pick(2) == 0 ? addFlawedLayout(Flawed, Pick) : Flawed, Options);
  Behaviour Before(Flawed);
  Before.letIndicesVary(FirstAddedCell);
  expect(Before.isDefined(), "the flawed module has no meaning");
  expect(changedBetween(Before, Mended).empty(), "mending changes lanes");
  expect(!StringRef(Messages).contains("that names the merge block") &&
             !StringRef(Messages).contains(LaneWarning),
         "mending loses a merge");
  Counts.Mended += StringRef(Messages).contains("choose instead") ? 1 : 0;
  expect(api::check(Mended, {}, appendTo(Messages)) == api::Status::Success,
         "a flaw is left");
}

void Trials::run(uint32_t Kind) {
  if (Kind == 0)
    tryOptions();
  else if (Kind == 1)
    tryPartialMerges();
  else if (Kind == 2)
    tryDamage(static_cast<Damage>(
        Pick(static_cast<uint32_t>(Damage::OtherMergeBlock) + 1)));
  else if (Kind == 3)
    tryPlantedFault();
  else if (Kind == 4)
    tryPasses();
  else
    tryMending();
}

} // namespace structurize::test
