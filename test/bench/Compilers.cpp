// Compares the ways to compile HLSL through LLVM, and measures mending.

#include "bench/Bench.h"
#include "oracle/FlawInjection.h"
#include "oracle/Oracle.h"
#include "spirv-structurize/structurize.hpp"
#include "spirv/check/WellFormed.h"
#include "spirv/mend/Mend.h"
#include "support/Device.h"
#include "support/Program.h"
#include "support/RandomWaves.h"

#include "llvm/Support/FormatVariadic.h"

namespace structurize::test {

namespace api = spirv_structurize;

namespace {
struct PipelineOutcomes {
  /// Binary is empty if LLVM failed, or the tool refused what it made.
  void count(const Words &Binary, bool LlvmSucceeded,
             ArrayRef<uint32_t> Expected) {
    if (!LlvmSucceeded)
      ++LlvmFailures;
    else if (Binary.empty() || validate(Binary, {.target_env = "vulkan1.3"}))
      ++Invalid;
    else
      ++(Expected == ArrayRef(execute(Binary)) ? Right : Wrong);
  }

  StringRef Name;
  unsigned LlvmFailures = 0;
  unsigned Invalid = 0;
  unsigned Wrong = 0;
  unsigned Right = 0;
};
} // namespace

/// Returns no words if the compiler fails.
static Words compileOrEmpty(Words (*Compile)(StringRef), StringRef Ir) {
  try {
    return Compile(Ir);
  } catch (const std::runtime_error &) {
    return {};
  }
}

static void comparePipelines(StringRef Name, ShaderPair (*Generate)(uint32_t),
                             uint32_t Count) {
  PipelineOutcomes Direct{"This tool, on the IR"};
  PipelineOutcomes LlcAlone{"`llc` alone"};
  PipelineOutcomes AfterLlc{"`llc`, then this tool with `--repair-ssa`"};
  PipelineOutcomes AfterBareLlc{
      "`llc` without its structurizer, then this tool"};
  api::Session Session;
  Scratch Files;
  std::vector<double> ToolTimes, LlcTimes;
  for (uint32_t Seed : llvm::seq(Count)) {
    ShaderPair Sources = Generate(Seed);
    std::vector<uint32_t> Expected = predictBuffer(compileGlsl(Sources.Glsl));
    std::string Ir =
        hlslToIr(Sources.Hlsl, "-O" + std::to_string(1 + Seed % 3));
    std::string Messages;
    auto Collect = [](api::Severity, const char *Message, void *Into) {
      *static_cast<std::string *>(Into) += Message;
    };
    Words ToolOutput =
        Session
            .structurize(Ir,
                         {.strict = true,
                          .verify = true,
                          .code_generator = STRUCTURIZE_GENERATOR_PATH},
                         {Collect, &Messages})
            .words;
    Words LlcOutput = compileOrEmpty(compileIr, Ir);
    Words BareOutput = compileOrEmpty(compileIrBare, Ir);
    Direct.count(ToolOutput,
                 !StringRef(Messages).contains("cannot be compiled"), Expected);
    LlcAlone.count(LlcOutput, !LlcOutput.empty(), Expected);
    AfterLlc.count(
        Session.structurize(LlcOutput, {.verify = true, .repair_ssa = true})
            .words,
        !LlcOutput.empty(), Expected);
    AfterBareLlc.count(Session.structurize(BareOutput, {.verify = true}).words,
                       !BareOutput.empty(), Expected);
    if (ToolOutput.empty() || LlcOutput.empty())
      continue;
    std::string In = Files.Folder / "in.ll", Out = Files.Folder / "out.spv";
    writeText(In, Ir);
    std::vector<double> Seconds = bestInTurns(
        {{Tool, In, "-o", Out},
         {"llc-22", "-O3", "-disable-verify", "-filetype=obj", In, "-o", Out}},
        Files.Folder, 3);
    ToolTimes.push_back(Seconds[0]);
    LlcTimes.push_back(Seconds[1]);
  }
  llvm::outs() << "\n| " << Name
               << " | LLVM fails | Invalid or refused | Wrong result "
                  "| Right |\n|---|--:|--:|--:|--:|\n";
  for (const PipelineOutcomes &Pipeline :
       {Direct, LlcAlone, AfterLlc, AfterBareLlc})
    llvm::outs() << llvm::formatv("| {0} | {1} | {2} | {3} | {4} |\n",
                                  Pipeline.Name, Pipeline.LlvmFailures,
                                  Pipeline.Invalid, Pipeline.Wrong,
                                  Pipeline.Right);
  llvm::sort(ToolTimes);
  llvm::sort(LlcTimes);
  llvm::outs() << llvm::formatv(
      "\nOn the {0} that both compile, this tool takes {1:F1} ms in the median "
      "with default options, and llc {2:F1} ms.\n",
      ToolTimes.size(), 1000 * ToolTimes.at(ToolTimes.size() / 2),
      1000 * LlcTimes.at(LlcTimes.size() / 2));
}

void benchHlsl(uint32_t Count) {
  comparePipelines("With wave operations", randomWaveShaderPair, Count);
  comparePipelines("Without", randomShaderPair, Count);
}

static double secondsToMend(const Words &Binary, unsigned Runs) {
  return bestOf(Runs, [&] {
    FlawLog Log;
    if (Error E = parseAndMend(Binary, {.RepairsSsa = true}, Log).takeError())
      throw std::runtime_error(llvm::toString(std::move(E)));
    for (const FlawSummary &Summary : Log.summarize())
      if (Summary.Kind == Flaw::UnmendedChoice)
        throw std::runtime_error(Summary.First);
  });
}

void benchMending(uint32_t MaxBlocks) {
  std::vector<double> Shares;
  api::Session Session;
  for (const Path &File : shadersIn("glsl")) {
    constexpr unsigned Runs = 300;
    Words Clean = compileGlsl(readText(File), File.filename().string());
    double Reading = bestOf(Runs, [&] {
      llvm::cantFail(checkWellFormed(llvm::cantFail(Module::parse(Clean))));
    });
    Shares.push_back((secondsToMend(Clean, Runs) - Reading) /
                     bestOf(Runs, [&] { Session.structurize(Clean); }));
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
      Words Flawed = addFlawedCode(Program(familyGraph(Name, Size)).binary(),
                                   SsaFlaws::Include, Pick);
      llvm::outs() << llvm::formatv("| {0} | {1} | {2:F2} |\n", Name, Size,
                                    secondsToMend(Flawed, 3));
    }
}

} // namespace structurize::test
