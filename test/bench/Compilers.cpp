// What becomes of LLVM's output, and what mending costs.

#include "bench/Bench.h"
#include "check/WellFormed.h"
#include "mend/Mend.h"
#include "oracle/Flaws.h"
#include "oracle/Oracle.h"
#include "spirv-structurize/structurize.hpp"
#include "support/Device.h"
#include "support/Program.h"
#include "support/RandomGlsl.h"

#include "llvm/Support/FormatVariadic.h"

namespace structurize::test {

namespace api = spirv_structurize;

namespace {
struct RouteOutcomes {
  /// Binary is empty if llc failed, or the tool refused what it made.
  void count(const Words &Binary, bool WasMade, ArrayRef<uint32_t> Expected) {
    if (!WasMade)
      ++Unmade;
    else if (Binary.empty() || validate(Binary, {.target_env = "vulkan1.3"}))
      ++Invalid;
    else
      ++(Expected == ArrayRef(execute(Binary)) ? Right : Wrong);
  }

  StringRef Name;
  unsigned Unmade = 0;
  unsigned Invalid = 0;
  unsigned Wrong = 0;
  unsigned Right = 0;
};
} // namespace

Words orNothing(Words (*Compile)(StringRef), StringRef Ir) {
  try {
    return Compile(Ir);
  } catch (const std::runtime_error &) {
    return {};
  }
}

void benchHlsl(uint32_t Count) {
  RouteOutcomes Alone{"`llc`"};
  RouteOutcomes After{"`llc`, then this tool with `--repair-ssa`"};
  RouteOutcomes Bare{"`llc` without its structurizer, then this tool"};
  api::Session Tool;
  for (uint32_t Seed : llvm::seq(Count)) {
    ShaderPair Sources = randomShaderPair(Seed);
    std::vector<uint32_t> Expected = predictBuffer(compileGlsl(Sources.Glsl));
    std::string Ir = hlslToIr(Sources.Hlsl);
    Words Full = orNothing(compileIr, Ir);
    Words Plain = orNothing(compileIrBare, Ir);
    Alone.count(Full, !Full.empty(), Expected);
    After.count(
        Tool.structurize(Full, {.verify = true, .repair_ssa = true}).words,
        !Full.empty(), Expected);
    Bare.count(Tool.structurize(Plain, {.verify = true}).words, !Plain.empty(),
               Expected);
  }
  llvm::outs() << "\n| Route | `llc` fails | Invalid or refused | Wrong result "
                  "| Right |\n|---|--:|--:|--:|--:|\n";
  for (const RouteOutcomes &Route : {Alone, After, Bare})
    llvm::outs() << llvm::formatv("| {0} | {1} | {2} | {3} | {4} |\n",
                                  Route.Name, Route.Unmade, Route.Invalid,
                                  Route.Wrong, Route.Right);
}

static double secondsToMend(const Words &Binary, unsigned Runs) {
  return bestOf(Runs, [&] {
    FlawLog Log;
    if (Error E = parseAndMend(Binary, {.RepairsSsa = true}, Log).takeError())
      throw std::runtime_error(llvm::toString(std::move(E)));
    for (const FlawSummary &Own : Log.summarize())
      if (Own.Kind == Flaw::UnmendedChoice)
        throw std::runtime_error(Own.First);
  });
}

void benchMending(uint32_t MaxBlocks) {
  std::vector<double> Shares;
  api::Session Tool;
  for (const Path &File : shadersIn("glsl")) {
    constexpr unsigned Runs = 300;
    Words Clean = compileGlsl(readText(File), File.filename().string());
    double Reading = bestOf(Runs, [&] {
      llvm::cantFail(checkWellFormed(llvm::cantFail(Module::parse(Clean))));
    });
    Shares.push_back((secondsToMend(Clean, Runs) - Reading) /
                     bestOf(Runs, [&] { Tool.structurize(Clean); }));
  }
  llvm::sort(Shares);
  llvm::outs() << llvm::formatv(
                      "\nOn {0} clean shaders mending takes {1:P1} "
                      "of a call in the median, and {2:P1} at most.\n",
                      Shares.size(), Shares[Shares.size() / 2], Shares.back())
               << "\n| Family | Blocks | Seconds to mend |\n|---|--:|--:|\n";
  for (StringRef Name : {"diamonds", "loop-nests", "tangle"})
    for (uint32_t Size : {MaxBlocks / 25, MaxBlocks / 25 * 10}) {
      std::mt19937 Random(Size);
      auto Pick = [&](uint32_t Below) { return Random() % Below; };
      Words Flawed =
          addFlawedCode(Program(familyGraph(Name, Size)).binary(), true, Pick);
      llvm::outs() << llvm::formatv("| {0} | {1} | {2:F2} |\n", Name, Size,
                                    secondsToMend(Flawed, 3));
    }
}

} // namespace structurize::test
