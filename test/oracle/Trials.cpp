// Runs the tool, and checks its results and its messages against the oracle.

#include "oracle/Trials.h"

#include "engine/graph/Cycles.h"
#include "oracle/FlawInjection.h"
#include "oracle/StandardMeaning.h"
#include "spirv/meaning/FunctionUniformity.h"
#include "support/Program.h"
#include "support/RandomLoops.h"

#include "llvm/ADT/StringExtras.h"

#include <cassert>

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
  Flags += std::array{"", " --loop-exits=inside", " --loop-exits=after"}.at(
      static_cast<size_t>(Options.loop_exits));
  Flags += Options.guess_lanes ? " --guess-lanes" : "";
  Flags += Options.portable ? " --portable" : "";
  Flags += Options.force ? " --force" : "";
  Flags += Options.repair_ssa ? " --repair-ssa" : "";
  for (api::Pass Kind : Options.passes)
    Flags +=
        std::array{" --normalize-loops", " --whilify", " --mem2reg", " --sccp",
                   " --thread-jumps",    " --reg2mem"}
            .at(static_cast<size_t>(Kind));
  return Flags;
}

Words structuredLoops(RandomSource Pick) {
  return api::structurize(randomLoops(Pick),
                          {.validate = false, .guess_lanes = true})
      .words;
}

Words structuredSample(const Graph &Targets, RandomSource Pick) {
  Program Shader(Targets);
  Shader.VotesSteer = false;
  Shader.UsesPointers = Pick(2) == 0;
  Shader.ReconvergesMaximally = Pick(2) == 0;
  uint32_t Sparsity = Pick(2) == 0 ? 3 : 8;
  uint32_t CountingShare = Pick(2) == 0 ? 0 : 2 + Pick(3);
  for (uint32_t Block : llvm::seq<uint32_t>(Targets.size())) {
    if (Pick(Sparsity) == 0)
      Shader.Voters.insert(Block);
    if (Pick(4) < CountingShare)
      Shader.Counting.insert(Block);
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
                           .validate = false,
                           .guess_lanes = true})
      .words;
}

Trials::Trials(Words Structured, RandomSource Pick, TrialStatistics &Counts)
    : Reference(std::move(Structured)), Expected(Reference), Pick(Pick),
      Counts(Counts) {}

void Trials::expect(bool Condition, const std::string &FailureMessage) const {
  if (!Condition)
    throw FailedTrial(FailureMessage + ", with " + Flags + "\n" + Messages,
                      Reference, Input);
}

api::Options Trials::randomOptions(OptionSet Set) {
  api::Options Options;
  Options.loop_exits = static_cast<api::LoopExits>(Pick(3));
  Options.guess_lanes = true;
  Options.portable = Pick(3) == 1;
  if (!Options.portable && Pick(3) == 1)
    Options.form = api::Form::SingleExit;
  if (Set == OptionSet::PreservingLanes)
    return Options;
  Options.force = Pick(2) == 1;
  if (Pick(3) == 1)
    Options.max_depth = 4 + Pick(5);
  return Options;
}

std::optional<Words> Trials::structurizeOrRefuse(const Words &Source,
                                                 api::Options Options) {
  Input = Source;
  Flags = flagsOf(Options);
  Messages.clear();
  Options.verify = true;
  api::Result Outcome = Tool.structurize(Input, Options, appendTo(Messages));
  if (Outcome.status == api::Status::Unsupported &&
      StringRef(Messages).contains("--guess-lanes"))
    return std::nullopt;
  expect(static_cast<bool>(Outcome), "the tool failed");
  return std::move(Outcome.words);
}

Words Trials::structurize(const Words &Source, api::Options Options) {
  std::optional<Words> Output = structurizeOrRefuse(Source, std::move(Options));
  expect(Output.has_value(), "the tool refused");
  return std::move(*Output);
}

std::set<Id> Trials::changedBetween(const Behaviour &Before,
                                    const Words &Output) const {
  try {
    return Before.blocksWithOtherLanes(Behaviour(Output));
  } catch (const std::runtime_error &Failure) {
    expect(false, Failure.what());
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
  api::Options Options = randomOptions(OptionSet::Any);
  std::set<Id> Changed =
      changedBetween(Expected, structurize(Reference, Options));
  expectNamed(Changed);
  if (!Options.force && Options.max_depth == api::Options().max_depth)
    expect(Messages.empty(), "a structured module gets a warning");
}

void Trials::tryPartialMerges() {
  bool KeepsLoops = Pick(2) == 0;
  Module M = llvm::cantFail(Module::parse(Reference));
  auto Merges =
      llvm::make_filter_range(M.instructions(), [](const Instruction &I) {
        return isMerge(I.opcode());
      });
  auto Next = Merges.begin();
  Words Partial = stripMerges(Reference, [&] {
    return !(Next++->is(Op::OpLoopMerge) && KeepsLoops) && Pick(2) == 0;
  });
  std::set<Id> Changed = changedBetween(
      Expected,
      structurize(Partial, randomOptions(OptionSet::PreservingLanes)));
  expect(!KeepsLoops || Changed.empty(),
         "lanes change though each loop has its merge");
  expect(!StringRef(Messages).contains(LaneWarning),
         "a valid merge is not followed");
}

void Trials::tryDamage(Damage Kind) {
  std::optional<Words> Damaged = damageOneMerge(Reference, Kind, Pick);
  if (!Damaged)
    return;
  std::set<Id> Changed = changedBetween(
      Expected,
      structurize(*Damaged, randomOptions(OptionSet::PreservingLanes)));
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
  Words Source = Reference;
  if (Pick(2) == 0)
    Source = stripMerges(Reference, [&] { return Pick(2) == 0; });
  else
    Source = damageOneMerge(Reference, Damage::OtherMergeBlock, Pick)
                 .value_or(Reference);
  Words Other = structurize(
      Source, randomOptions(Pick(2) == 0 ? OptionSet::PreservingLanes
                                         : OptionSet::Any));
  std::set<Id> Changed = changedBetween(Expected, Other);
  Input = Other;
  Flags = "--compare";
  Messages.clear();
  expect(api::compare(Reference, Other, {.guess_lanes = true},
                      appendTo(Messages)) == api::Status::Success,
         "there is no proof");
  expectNamed(Changed);
  ++Counts.Planted;
  Counts.Faults += Changed.empty() ? 0 : 1;
  Counts.UnconfirmedWarnings += Changed.empty() && !Messages.empty() ? 1 : 0;
}

void Trials::tryPasses() {
  Words Current = addTrueDecorations(Reference, Pick);
  // The first run may change lanes, but it must keep everything else.
  auto DamageKind =
      static_cast<Damage>(Pick(static_cast<uint32_t>(Damage::OtherMergeBlock)));
  Words Source =
      Pick(2) == 0
          ? stripMerges(Current, [&] { return Pick(2) == 0; })
          : damageOneMerge(Current, DamageKind, Pick).value_or(Current);
  Words Rebuilt = structurize(Source, randomOptions(OptionSet::Any));
  changedBetween(Behaviour(Current), Rebuilt);
  if (Pick(3) == 1)
    Current = Rebuilt;
  if (Pick(2) == 0)
    Current = addTangleConstraints(Current, Pick);

  std::array Passes{api::Pass::Mem2Reg,     api::Pass::NormalizeLoops,
                    api::Pass::Whilify,     api::Pass::Sccp,
                    api::Pass::ThreadJumps, api::Pass::Reg2Mem};
  std::swap(Passes.at(1 + Pick(4)), Passes.at(Pick(4) == 1 ? 0 : 1));
  api::Options Options = randomOptions(OptionSet::PreservingLanes);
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
  api::Options Options = randomOptions(OptionSet::PreservingLanes);
  Options.repair_ssa = Pick(2) == 0;
  Words Flawed = addFlawedCode(
      Reference, Options.repair_ssa ? SsaFlaws::Include : SsaFlaws::Omit, Pick);
  Words Mended = structurize(
      Pick(2) == 0 ? addFlawedLayout(Flawed, Pick) : Flawed, Options);
  Behaviour Before(Flawed);
  Before.ignoreNonUniformFrom(FirstAddedCell);
  expect(Before.isDefined(), "the flawed module has no meaning");
  expect(changedBetween(Before, Mended).empty(), "mending changes lanes");
  expect(!StringRef(Messages).contains("that names the merge block") &&
             !StringRef(Messages).contains(LaneWarning),
         "mending loses a merge");
  Counts.Mended += StringRef(Messages).contains("choose instead") ? 1 : 0;
  expect(api::check(Mended, {}, appendTo(Messages)) == api::Status::Success,
         "a flaw is left");
}

void Trials::expectStandardLanes(const Words &Original, const Words &Output,
                                 bool IsBare) {
  Module M = llvm::cantFail(Module::parse(Original));
  Simulation Apart = simulate(M, LooseJoins::StayApart);
  std::vector<std::vector<Tangle>> Standard = standardTangles(M, Apart);
  // A module that is valid without its merges comes back unchanged. It may have
  // a conditional branch whose two labels are equal, which StayApart would
  // split.
  Simulation Result =
      simulate(llvm::cantFail(Module::parse(Output)),
               Output == Input ? LooseJoins::Meet : LooseJoins::StayApart);
  for (auto [Before, StandardOfLane, After] :
       llvm::zip_equal(Apart.Lanes, Standard, Result.Lanes))
    for (auto [Lower, Upper, Actual] :
         llvm::zip_equal(Before.SubgroupOps, StandardOfLane, After.SubgroupOps))
      expect(IsBare ? Actual.Lanes == Upper
                    : (Lower.Lanes & ~Actual.Lanes) == 0 &&
                          (Actual.Lanes & ~Upper) == 0,
             "the lanes of %" + std::to_string(Actual.Operation) +
                 " are neither the original's nor the standard meaning's");
}

void Trials::tryDefaults() {
  Words Original =
      Pick(2) == 0 ? addTangleConstraints(Reference, Pick) : Reference;
  bool IsBare = Pick(2) == 0;
  Words Stripped =
      stripMerges(Original, [&] { return IsBare || Pick(2) == 0; });
  std::optional<Words> Output = structurizeOrRefuse(Stripped, {});
  ++Counts.Stripped;
  if (!Output) {
    // A uniform index may force a header to stay in a loop while its merge
    // block has to follow that loop. The tool then rightly refuses the merge.
    bool IsPulledApart =
        Original != Reference &&
        StringRef(Messages).contains("same loops as the construct");
    expect(!StringRef(Messages).contains(LaneWarning) || IsPulledApart,
           "a valid merge is not followed");
    ++Counts.Refused;
    return;
  }
  expect(Messages.empty(), "a result has a warning");
  Counts.Standardized +=
      changedBetween(Behaviour(Original), *Output).empty() ? 0 : 1;
  expectStandardLanes(Original, *Output, IsBare);

  // The default did not refuse, so --loop-exits must make no difference. That
  // is not checked with added constraints, since an added index may be uniform
  // only under the reference's choice of exits.
  if (Original != Reference)
    return;
  Behaviour ByDefault(*Output);
  for (auto Exits : {api::LoopExits::Inside, api::LoopExits::After})
    expect(
        changedBetween(ByDefault, structurize(Stripped, {.loop_exits = Exits}))
            .empty(),
        "the reading matters, and the default did not ask for it");
}

void Trials::tryUniformity() {
  Input = Reference;
  Module M = llvm::cantFail(Module::parse(Reference));
  Decorations Decorated(M);
  Simulation Run = simulate(M, LooseJoins::Meet);
  auto Check = [&](Id Subject, Divergence Claimed) {
    bool IsUniform = !Run.Diverged.contains(Subject);
    expect(IsUniform || Claimed == Divergence::BetweenLanes,
           M.describe(Subject) + " is called uniform, and diverges");
    if (IsUniform)
      ++(Claimed == Divergence::BetweenLanes ? Counts.SeenUniform
                                             : Counts.ProvedUniform);
  };
  for (const Function &F : M.functions()) {
    FunctionUniformity Analysis(M, F, Decorated);
    for (Node Block : reversePostorder(F.Graph)) {
      if (F.Graph.successors(Block).size() > 1)
        Check(F.Blocks[Block].Label, Analysis.ofBranch(Block));
      for (const Instruction &I : F.Blocks[Block].Body)
        if (I.Result != 0)
          Check(I.Result, Analysis.ofValue(I.Result));
    }
  }
}

void tryBarrierInCycle(Graph Targets, RandomSource Pick,
                       TrialStatistics &Counts) {
  // The new graph has a first block, the old blocks, the barrier and a return.
  uint32_t Size = Targets.size();
  uint32_t Barrier = Size + 1;
  for (std::vector<uint32_t> &Successors : Targets) {
    for (uint32_t &To : Successors)
      ++To;
    if (Successors.empty())
      Successors = {Barrier};
  }
  bool SharesHeader = Pick(2) == 0;
  auto AnyBlock = [&] { return SharesHeader ? 1 : 1 + Pick(Size); };
  Targets.insert(Targets.begin(), {1});
  if (uint32_t Second = AnyBlock(); Second != 1)
    Targets[0].push_back(Second);
  Targets.push_back({Barrier + 1, 1});
  if (uint32_t Second = AnyBlock(); Second != 1)
    Targets.back().push_back(Second);
  Targets.emplace_back();

  Program Shader(Targets);
  Shader.Barrier = Barrier;
  Shader.UsesPointers = Pick(2) == 0;
  CycleForest Cycles(toDigraph(Targets), 1023);
  CycleIndex Cycle = Cycles.innermost(Node(Barrier));
  bool IsIrreducible =
      Cycles.header(Cycles.nest().ancestorAt(Cycle, 1)) == NoNode;
  // In an inner loop, the standard meaning would leave the barrier undefined.
  if (!Shader.terminates() || Cycle == NoCycle ||
      (!IsIrreducible && Cycles.nest().depth(Cycle) != 1))
    return;
  ++(IsIrreducible ? Counts.IrreducibleCycles : Counts.SharedHeaders);

  Words Input = Shader.binary();
  std::string Messages;
  api::Result Outcome = api::structurize(
      Input, {.portable = Pick(3) == 0, .verify = true}, appendTo(Messages));
  if (Outcome)
    Messages += simulate(llvm::cantFail(Module::parse(Outcome.words)),
                         LooseJoins::StayApart)
                    .Undefined.value_or("");
  if (!Messages.empty())
    throw FailedTrial(Messages, Input, Input);
}

void Trials::run(uint32_t Index) {
  assert(Index < NumTrials && "no trial has this index");
  switch (Index) {
  case 0:
    return tryOptions();
  case 1:
    return tryPartialMerges();
  case 2:
    return tryDamage(static_cast<Damage>(
        Pick(static_cast<uint32_t>(Damage::OtherMergeBlock) + 1)));
  case 3:
    return tryPlantedFault();
  case 4:
    return tryPasses();
  case 5:
    return tryMending();
  case 6:
    return tryDefaults();
  default:
    return tryUniformity();
  }
}

} // namespace structurize::test
