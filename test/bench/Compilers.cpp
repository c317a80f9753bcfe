// What becomes of LLVM's output, and what mending costs.

#include "bench/Bench.h"
#include "check/WellFormed.h"
#include "mend/Mend.h"
#include "oracle/Flaws.h"
#include "oracle/Oracle.h"
#include "spirv-structurize/structurize.hpp"
#include "support/Device.h"
#include "support/Program.h"
#include "support/RandomWaves.h"

#include "llvm/Support/FormatVariadic.h"

namespace structurize::test {

namespace api = spirv_structurize;

namespace {
struct RouteOutcomes {
  /// Binary is empty if LLVM failed, or the tool refused what it made.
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

static void compareRoutes(StringRef Name, ShaderPair (*Generate)(uint32_t),
                          uint32_t Count) {
  RouteOutcomes Direct{"This tool, on the IR"};
  RouteOutcomes Alone{"`llc` alone"};
  RouteOutcomes After{"`llc`, then this tool with `--repair-ssa`"};
  RouteOutcomes Bare{"`llc` without its structurizer, then this tool"};
  api::Session Session;
  Scratch Files;
  std::vector<double> OurTimes, LlcTimes;
  for (uint32_t Seed : llvm::seq(Count)) {
    ShaderPair Sources = Generate(Seed);
    std::vector<uint32_t> Expected = predictBuffer(compileGlsl(Sources.Glsl));
    std::string Ir =
        hlslToIr(Sources.Hlsl, "-O" + std::to_string(1 + Seed % 3));
    std::string Said;
    auto Hear = [](api::Severity, const char *Message, void *Into) {
      *static_cast<std::string *>(Into) += Message;
    };
    Words Ours =
        Session
            .structurize(Ir,
                         {.strict = true,
                          .verify = true,
                          .code_generator = STRUCTURIZE_GENERATOR_PATH},
                         {Hear, &Said})
            .words;
    Words Full = orNothing(compileIr, Ir);
    Words Plain = orNothing(compileIrBare, Ir);
    Direct.count(Ours, !StringRef(Said).contains("cannot be compiled"),
                 Expected);
    Alone.count(Full, !Full.empty(), Expected);
    After.count(
        Session.structurize(Full, {.verify = true, .repair_ssa = true}).words,
        !Full.empty(), Expected);
    Bare.count(Session.structurize(Plain, {.verify = true}).words,
               !Plain.empty(), Expected);
    if (Ours.empty() || Full.empty())
      continue;
    std::string In = Files.Folder / "in.ll", Out = Files.Folder / "out.spv";
    writeText(In, Ir);
    std::vector<double> Seconds = bestInTurns(
        {{Tool, In, "-o", Out},
         {"llc-22", "-O3", "-disable-verify", "-filetype=obj", In, "-o", Out}},
        Files.Folder, 3);
    OurTimes.push_back(Seconds[0]);
    LlcTimes.push_back(Seconds[1]);
  }
  llvm::outs() << "\n| " << Name
               << " | LLVM fails | Invalid or refused | Wrong result "
                  "| Right |\n|---|--:|--:|--:|--:|\n";
  for (const RouteOutcomes &Route : {Direct, Alone, After, Bare})
    llvm::outs() << llvm::formatv("| {0} | {1} | {2} | {3} | {4} |\n",
                                  Route.Name, Route.Unmade, Route.Invalid,
                                  Route.Wrong, Route.Right);
  llvm::sort(OurTimes);
  llvm::sort(LlcTimes);
  llvm::outs() << llvm::formatv(
      "\nOn the {0} that both compile, this tool takes {1:F1} ms in the median "
      "with default options, and llc {2:F1} ms.\n",
      OurTimes.size(), 1000 * OurTimes.at(OurTimes.size() / 2),
      1000 * LlcTimes.at(LlcTimes.size() / 2));
}

void benchHlsl(uint32_t Count) {
  compareRoutes("With wave operations", randomWaveShaderPair, Count);
  compareRoutes("Without", randomShaderPair, Count);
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
