// What the lane check adds to a run, and what becomes of shaders that lose
// their merges.

#include "prove/Lanes.h"
#include "bench/Bench.h"
#include "oracle/Trials.h"
#include "prove/Prove.h"
#include "support/Program.h"
#include "support/RandomGlsl.h"

#include "llvm/Support/FormatVariadic.h"

namespace structurize::test {

namespace api = spirv_structurize;

namespace {
struct Share {
  double Run = 0;
  /// Zero if the module needs no check.
  double Check = 0;
};
} // namespace

/// Takes out every other merge. The check includes parsing the result.
static Share measureShare(const Words &Structured, bool Validates,
                          unsigned Runs) {
  bool Drops = true;
  Words Input = stripMerges(Structured, [&] { return Drops = !Drops; });
  api::Session Tool;
  api::Result Done;
  Share Spent{bestOf(Runs, [&] {
    Done =
        Tool.structurize(Input, {.validate = Validates, .guess_lanes = true});
  })};
  Module Before = llvm::cantFail(Module::parse(Input, Module::Size::Any));
  CallGraph Calls(Before);
  if (Done.words != Input &&
      llvm::any_of(Before.functions(),
                   [&](const Function &F) { return promisesLanes(F, Calls); }))
    Spent.Check = bestOf(Runs, [&] {
      llvm::cantFail(findLaneDifferences(
          Before, llvm::cantFail(Module::parse(Done.words, Module::Size::Any)),
          Calls));
    });
  return Spent;
}

static void runTrials(uint32_t Count) {
  Tally Graphs, Shaders;
  for (uint32_t Seed : llvm::seq(Count)) {
    std::mt19937 Random(Seed);
    auto Pick = [&](uint32_t Below) { return Random() % Below; };
    auto Try = [&](Words Structured, Tally &Counts) {
      if (Trials Each(std::move(Structured), Pick, Counts); Each.canJudge()) {
        Each.tryDefaults();
        Each.tryUniformity();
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
  std::vector<double> Added;
  for (const Path &File : shadersIn("glsl"))
    if (Share Spent = measureShare(
            compileGlsl(readText(File), File.filename().string()), true, 200);
        Spent.Check != 0)
      Added.push_back(Spent.Check / (Spent.Run - Spent.Check));
  llvm::sort(Added);
  llvm::outs() << llvm::formatv("\nOn {0} shaders the lane check adds {1:P1} "
                                "in the median, and {2:P1} at most.\n",
                                Added.size(), Added[Added.size() / 2],
                                Added.back())
               << "\n| Family | Blocks | Seconds | Of that, the lane check "
                  "|\n|---|--:|--:|--:|\n";
  for (const Family &Shape : families())
    for (uint32_t Size : {MaxBlocks / 10, MaxBlocks}) {
      Graph Targets = Shape.Make(Size / 2);
      Program Shader(Targets);
      Shader.UsesPointers = Shader.VotesSteer = false;
      for (uint32_t Block = 0; Block < Targets.size(); Block += 4)
        Shader.Voters.insert(Block);
      Share Spent =
          measureShare(api::structurize(Shader.binary(), {.validate = false,
                                                          .guess_lanes = true})
                           .words,
                       false, 3);
      llvm::outs() << llvm::formatv("| {0} | {1} | {2:F3} | {3:F3} |\n",
                                    Shape.Name, Targets.size(), Spent.Run,
                                    Spent.Check);
    }
}

} // namespace structurize::test
