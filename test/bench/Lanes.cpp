// What the lane check adds to a run with --verify.

#include "prove/Lanes.h"
#include "bench/Bench.h"
#include "mend/Merges.h"
#include "spirv-structurize/structurize.hpp"
#include "support/Program.h"

#include "llvm/Support/FormatVariadic.h"

namespace structurize::test {

namespace api = spirv_structurize;

namespace {
struct Share {
  double Run = 0;
  double Check = 0;
};
} // namespace

/// Takes out every other merge. The check is timed only where the prover runs
/// it: on a rebuilt function with a merge and a convergent operation.
static Share measureShare(const Words &Structured, bool Validates,
                          unsigned Runs) {
  bool Drops = true;
  Words Input = stripMerges(Structured, [&] { return Drops = !Drops; });
  api::Session Tool;
  api::Result Done;
  Share Own{bestOf(Runs, [&] {
    Done = Tool.structurize(Input, {.verify = true, .validate = Validates});
  })};
  Module Before = llvm::cantFail(Module::parse(Input, Module::Size::Any));
  Module After = llvm::cantFail(Module::parse(Done.words, Module::Size::Any));
  CallGraph Calls(Before);
  GlueRules Rules(After);
  for (auto [Old, New] : llvm::zip(Before.functions(), After.functions())) {
    if (!Calls.isConvergent(Old) || !declaresMerges(Old) ||
        Old.All.size() == New.All.size())
      continue;
    Pairing Both(Before, Old, After, New);
    GlueEvaluator Glue(Both, Rules, GuardRows(Both, Rules));
    std::deque<Route> Routes = llvm::cantFail(findRoutes(Both, Glue));
    Own.Check += bestOf(Runs, [&] {
      std::vector<Remark> Warnings;
      compareLanes(Both, Routes, Calls, Warnings);
    });
  }
  return Own;
}

void benchLanes(uint32_t MaxBlocks) {
  std::vector<double> Added;
  for (const Path &File : shadersIn("glsl"))
    if (Share Own = measureShare(
            compileGlsl(readText(File), File.filename().string()), true, 200);
        Own.Check != 0)
      Added.push_back(Own.Check / (Own.Run - Own.Check));
  llvm::sort(Added);
  llvm::outs() << llvm::formatv("\nOn {0} shaders the lane check adds {1:P1} "
                                "in the median, and {2:P1} at most.\n",
                                Added.size(), Added[Added.size() / 2],
                                Added.back())
               << "\n| Family | Blocks | Seconds with --verify | Of that, the "
                  "lane check |\n|---|--:|--:|--:|\n";
  for (const Family &Shape : families())
    for (uint32_t Size : {MaxBlocks / 10, MaxBlocks}) {
      Graph Targets = Shape.Make(Size / 2);
      Program Shader(Targets);
      Shader.UsesPointers = Shader.VotesSteer = false;
      for (uint32_t Block = 0; Block < Targets.size(); Block += 4)
        Shader.Voters.insert(Block);
      Share Own = measureShare(
          api::structurize(Shader.binary(), {.validate = false}).words, false,
          3);
      llvm::outs() << llvm::formatv("| {0} | {1} | {2:F3} | {3:F3} |\n",
                                    Shape.Name, Targets.size(), Own.Run,
                                    Own.Check);
    }
}

} // namespace structurize::test
