// What the lane check adds to a run, and what becomes of shaders that lose
// their merges.

#include "spirv/prove/Lanes.h"
#include "bench/Bench.h"
#include "oracle/Trials.h"
#include "spirv/prove/Prove.h"
#include "support/Program.h"
#include "support/RandomGlsl.h"

#include "llvm/Support/FormatVariadic.h"

namespace structurize::test {

namespace api = spirv_structurize;

namespace {
struct LaneCheckTimes {
  /// The seconds of the whole run.
  double Run = 0;
  /// The seconds of the lane check, or zero if the module needs none.
  double Check = 0;
};

enum class ValidatorUse : uint8_t { Skip, Run };
} // namespace

/// Removes every other merge instruction, and times the tool on the rest. The
/// time of the check includes parsing the result.
static LaneCheckTimes timeLaneCheck(const Words &Structured,
                                    ValidatorUse Validator, unsigned Runs) {
  bool Validates = Validator == ValidatorUse::Run;
  bool Drops = true;
  Words Input = stripMerges(Structured, [&] { return Drops = !Drops; });
  api::Session Session;
  api::Result Result;
  LaneCheckTimes Times{bestOf(Runs, [&] {
    Result = Session.structurize(Input,
                                 {.validate = Validates, .guess_lanes = true});
  })};
  Module Before = llvm::cantFail(Module::parse(Input, Module::Size::Any));
  CallGraph Calls(Before);
  if (Result.words != Input &&
      llvm::any_of(Before.functions(),
                   [&](const Function &F) { return needsLaneCheck(F, Calls); }))
    Times.Check = bestOf(Runs, [&] {
      llvm::cantFail(findLaneDifferences(
          Before,
          llvm::cantFail(Module::parse(Result.words, Module::Size::Any)),
          Calls));
    });
  return Times;
}

static void runTrials(uint32_t Count) {
  TrialStatistics Graphs, Shaders;
  for (uint32_t Seed : llvm::seq(Count)) {
    std::mt19937 Random(Seed);
    auto Pick = [&](uint32_t Below) { return Random() % Below; };
    auto Try = [&](Words Structured, TrialStatistics &Counts) {
      if (Trials Trial(std::move(Structured), Pick, Counts); Trial.canJudge()) {
        Trial.tryDefaults();
        Trial.tryUniformity();
      }
    };
    Try(structuredSample(Seed % 4 == 0 ? randomGraph(Seed)
                                       : reducibleGraph(3 + Pick(14), Pick),
                         Pick),
        Graphs);
    tryBarrierInCycle(randomGraph(2 + Pick(8), 40, Pick), Pick, Graphs);
    if (Seed % 20 == 0)
      Try(compileGlsl(randomGlsl(Seed, Ballots::Unused)), Shaders);
  }
  llvm::outs() << "\n| Source | Trials | Refused | Standard meaning | Uniform "
                  "values that are proved so |\n|---|--:|--:|--:|--:|\n";
  for (auto [Name, Counts] : {std::pair("Random graphs", &Graphs),
                              std::pair("Random GLSL", &Shaders)})
    llvm::outs() << llvm::formatv(
        "| {0} | {1} | {2:P1} | {3:P1} | {4:P0} |\n", Name, Counts->Stripped,
        double(Counts->Refused) / Counts->Stripped,
        double(Counts->Standardized) / Counts->Stripped,
        double(Counts->ProvedUniform) /
            (Counts->ProvedUniform + Counts->SeenUniform));
  llvm::outs() << llvm::formatv(
      "\nAll lanes met at the barrier of {0} reducible "
      "and {1} irreducible cycles.\n",
      Graphs.SharedHeaders, Graphs.IrreducibleCycles);
}

void benchLanes(uint32_t MaxBlocks) {
  runTrials(4000);
  std::vector<double> Overheads;
  for (const Path &File : shadersIn("glsl"))
    if (LaneCheckTimes Times =
            timeLaneCheck(compileGlsl(readText(File), File.filename().string()),
                          ValidatorUse::Run, 200);
        Times.Check != 0)
      Overheads.push_back(Times.Check / (Times.Run - Times.Check));
  llvm::sort(Overheads);
  llvm::outs() << llvm::formatv("\nOn {0} shaders the lane check adds {1:P1} "
                                "in the median, and {2:P1} at most.\n",
                                Overheads.size(),
                                Overheads[Overheads.size() / 2],
                                Overheads.back())
               << "\n| Family | Blocks | Seconds | Of that, the lane check "
                  "|\n|---|--:|--:|--:|\n";
  for (const Family &Shape : families())
    for (uint32_t Size : {MaxBlocks / 10, MaxBlocks}) {
      Graph Targets = Shape.Make(Size / 2);
      Program Shader(Targets);
      Shader.UsesPointers = Shader.VotesSteer = false;
      for (uint32_t Block = 0; Block < Targets.size(); Block += 4)
        Shader.Voters.insert(Block);
      LaneCheckTimes Times =
          timeLaneCheck(api::structurize(Shader.binary(), {.validate = false,
                                                           .guess_lanes = true})
                            .words,
                        ValidatorUse::Skip, 3);
      llvm::outs() << llvm::formatv("| {0} | {1} | {2:F3} | {3:F3} |\n",
                                    Shape.Name, Targets.size(), Times.Run,
                                    Times.Check);
    }
}

} // namespace structurize::test
