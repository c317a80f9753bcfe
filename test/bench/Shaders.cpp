// The parts of the benchmark that use real shaders.

#include "bench/Bench.h"
#include "spirv-structurize/structurize.hpp"
#include "spirv/binary/Module.h"
#include "support/Device.h"
#include "support/Program.h"

#include "llvm/Support/FormatVariadic.h"

#include <cmath>
#include <cstdlib>

namespace structurize::test {

using llvm::formatv;

static Words compile(const Path &File) {
  return compileGlsl(readText(File), File.filename().string());
}

static double secondsOf(const Argv &Line, const Path &Folder, unsigned Runs) {
  return bestInTurns({Line}, Folder, Runs)[0];
}

static double median(std::vector<double> Numbers) {
  llvm::sort(Numbers);
  return Numbers[Numbers.size() / 2];
}

/// The least seconds for each module, in a Session and in the validator. Each
/// pass takes all modules in turn, as a batch would.
static std::array<std::vector<double>, 2>
timeInProcess(const std::vector<Words> &Inputs,
              const std::vector<Words> &Outputs) {
  spirv_structurize::Session Session;
  std::vector<double> SessionSeconds(Inputs.size(), HUGE_VAL),
      ValidatorSeconds = SessionSeconds;
  for (int Round = 0; Round < 200; ++Round) {
    for (auto [Input, Best] : llvm::zip(Inputs, SessionSeconds))
      Best = std::min(Best, bestOf(1, [&] { Session.structurize(Input); }));
    for (auto [Output, Best] : llvm::zip(Outputs, ValidatorSeconds))
      Best = std::min(Best, bestOf(1, [&] { validate(Output, {}); }));
  }
  return {SessionSeconds, ValidatorSeconds};
}

/// Prints one row. spirv-opt and spirv-val get this tool's output, since they
/// refuse its input.
static void benchEachOf(StringRef Name, const std::vector<Words> &Inputs) {
  Scratch Temp;
  Path In = Temp.Folder / "in.spv", Out = Temp.Folder / "out.spv";
  Path Structured = Temp.Folder / "done.spv";
  std::vector<Words> Outputs;
  std::vector<std::vector<double>> Times(4);
  for (const Words &Input : Inputs) {
    Outputs.push_back(spirv_structurize::structurize(Input).words);
    writeText(In, toBytes(Input));
    writeText(Structured, toBytes(Outputs.back()));
    // Each command runs twice in a turn, so that the caches are warm.
    std::vector<double> Best = bestInTurns(
        {{Tool, In, "-o", Out},
         {Tool, "--verify", In, "-o", Out},
         {"spirv-opt", "--skip-block-layout", Structured, "-o", Out},
         {"spirv-val", "--skip-block-layout", Structured}},
        Temp.Folder, 20, 2);
    for (auto [Column, Seconds] : llvm::zip(Times, Best))
      Column.push_back(Seconds);
  }
  llvm::append_range(Times, timeInProcess(Inputs, Outputs));
  llvm::outs() << formatv("| {0} | {1} |", Name, Inputs.size());
  for (const std::vector<double> &Column : Times)
    llvm::outs() << formatv(" {0:F3} |", 1e3 * median(Column));
  for (auto [ToolColumn, PeerColumn] : {std::pair(0, 2), {0, 3}, {4, 5}}) {
    std::vector<double> Ratios;
    for (auto [Numerator, Denominator] :
         llvm::zip(Times.at(ToolColumn), Times.at(PeerColumn)))
      Ratios.push_back(Numerator / Denominator);
    llvm::outs() << formatv(" {0:F2} |", median(Ratios));
  }
  llvm::outs() << "\n";
}

static void benchDirectory(const std::vector<Words> &Inputs) {
  constexpr size_t Batch = 1000;
  Scratch Temp;
  Path InputFolder = Temp.Folder / "many", OutputFolder = Temp.Folder / "done";
  auto NameOf = [](size_t Index) { return std::to_string(Index) + ".spv"; };
  create_directory(InputFolder);
  for (size_t Index : llvm::seq(Batch))
    writeText(InputFolder / NameOf(Index),
              toBytes(Inputs[Index % Inputs.size()]));
  double ToolSeconds = secondsOf(
      {Tool, InputFolder, "--output-dir", OutputFolder}, Temp.Folder, 3);
  double PeerSeconds = 0;
  for (size_t Index : llvm::seq(Batch))
    PeerSeconds +=
        secondsOf({"spirv-opt", "--skip-block-layout",
                   OutputFolder / NameOf(Index), "-o", Temp.Folder / "out.spv"},
                  Temp.Folder, 1);
  llvm::outs() << formatv("\nA directory of {0} takes {1:F2} s, and one "
                          "spirv-opt for each file {2:F2} s.\n",
                          Batch, ToolSeconds, PeerSeconds);
}

void benchShaders() {
  std::vector<Words> Glsl, Hlsl, OpenCl;
  for (const Path &File : shadersIn("glsl"))
    Glsl.push_back(stripMerges(compile(File)));
  for (const Path &File : shadersIn("hlsl"))
    Hlsl.push_back(compileIrBare(
        hlslToIr("#define uint unsigned int\n" + readText(File))));
  for (const Path &File : shadersIn("opencl"))
    OpenCl.push_back(toWords(runOnFile(
        {"clang-22", "--target=spirv64", "-O2", "-c", "IN", "-o", "OUT"},
        readText(File), "in.cl")));
  llvm::outs()
      << "\nMedian milliseconds and ratios, with default options:\n\n"
         "| Shaders | Count | This tool | With --verify | spirv-opt | "
         "spirv-val | In a Session | Validation alone | Over spirv-opt "
         "| Over spirv-val | Session over validation |\n"
         "|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|\n";
  benchEachOf("GLSL", Glsl);
  benchEachOf("HLSL, from LLVM", Hlsl);
  benchEachOf("OpenCL C, from LLVM", OpenCl);
  benchDirectory(Glsl);
}

RunTime compareRunTimes(const Words &Original, const Words &Rebuilt) {
  constexpr double SecondsPerTurn = 2e-3;
  constexpr int Pipelines = 5;
  constexpr int Rounds = 40;
  static const Words Empty = compileGlsl(
      "#version 460\nlayout(local_size_x = 32) in;\nvoid main() {}\n");
  auto Trial = prepareTimedRun(Original, 20);
  // The driver finishes compiling in a first run.
  Trial();
  auto Repeats = static_cast<unsigned>(std::ceil(SecondsPerTurn / Trial()));

  std::vector<double> Seconds;
  std::vector<double> Ratios;
  std::vector<double> Noise;
  // Each shader is compiled several times, because the address of its code
  // affects its speed.
  for (int Pipeline = 0; Pipeline < Pipelines; ++Pipeline) {
    auto Idle = prepareTimedRun(Empty, Repeats);
    auto After = prepareTimedRun(Rebuilt, Repeats);
    auto Before = prepareTimedRun(Original, Repeats);
    auto BeforeAgain = prepareTimedRun(Original, Repeats);
    for (int Round = 0; Round < Rounds; ++Round) {
      double Overhead = Idle();
      double Restructured = After() - Overhead;
      Seconds.push_back(Before() - Overhead);
      Ratios.push_back(Restructured / Seconds.back());
      Noise.push_back((BeforeAgain() - Overhead) / Seconds.back());
    }
  }
  return {median(Seconds), median(Ratios), median(Noise)};
}

void benchDriver() {
  std::vector<double> Ratios;
  std::vector<double> Noise;
  llvm::outs() << "\n| Shader | Original, ms | Restructured over original | "
                  "Original over itself "
                  "|\n|---|--:|--:|--:|\n";
  for (const Path &File : shadersIn("glsl", ".comp")) {
    Words Original = compile(File);
    RunTime Time = compareRunTimes(
        Original, spirv_structurize::structurize(stripMerges(Original)).words);
    Ratios.push_back(Time.RebuiltOverOriginal);
    Noise.push_back(Time.OriginalOverItself);
    llvm::outs() << formatv("| {0} | {1:F3} | {2:F3} | {3:F3} |\n",
                            File.stem().string(), 1e3 * Time.Seconds,
                            Ratios.back(), Noise.back());
  }
  llvm::outs() << formatv("| median | | {0:F3} | {1:F3} |\n", median(Ratios),
                          median(Noise));
}

/// How many stores of a module write a constant.
static size_t constantStores(const Path &File) {
  Module M = llvm::cantFail(Module::parse(toWords(readText(File))));
  return llvm::count_if(M.instructions(), [&](const Instruction &I) {
    return I.is(Op::OpStore) && M.scalarConstant(I.id(2));
  });
}

void benchConstants() {
  constexpr unsigned Pieces = 100;
  std::string Source = "#version 460\nlayout(binding = 0) buffer B { int w[]; "
                       "};\nvoid main() {\n";
  for (unsigned N : llvm::seq(Pieces))
    Source += formatv(
        "{{ int k = {0}; if (k * 2 > 50) k += 3; w[0] = k; }\n"
        "{{ int k = 4; for (int i = 0; i < w[1]; ++i) k = 8 - k; w[2] = k; }\n"
        "{{ int c = 0; for (int i = 0; i < 5; ++i) if (i == 2) c = {0}; w[3] = "
        "c + 1; }\n",
        N);
  Scratch Temp;
  auto PathOf = [&](const char *Name) -> std::string {
    return Temp.Folder / Name;
  };
  writeText(PathOf("variables.spv"), toBytes(compileGlsl(Source + "}\n")));
  secondsOf(
      {Tool, "--mem2reg", PathOf("variables.spv"), "-o", PathOf("in.spv")},
      Temp.Folder, 1);
  secondsOf({Tool, "--emit=mlir", PathOf("in.spv"), "-o", PathOf("in.mlir")},
            Temp.Folder, 1);

  llvm::outs() << formatv("\n| Constant propagation | Time | Constant stores, "
                          "of {0} |\n|---|--:|--:|\n",
                          3 * Pieces);
  auto PrintRow = [&](StringRef Name, const Argv &Line,
                      const Argv &Finish = {}) {
    double Seconds = secondsOf(Line, Temp.Folder, 3);
    if (!Finish.empty())
      secondsOf(Finish, Temp.Folder, 1);
    llvm::outs() << formatv("| {0} | {1:F1} ms | {2} |\n", Name, 1e3 * Seconds,
                            constantStores(PathOf("out.spv")));
  };
  std::string Opt = Tool + "-opt";
  Argv Serialize{Tool, "--skip-validation", PathOf("out.mlir"), "-o",
                 PathOf("out.spv")};
  PrintRow("--sccp", {Tool, "--skip-validation", "--sccp", PathOf("in.spv"),
                      "-o", PathOf("out.spv")});
  PrintRow("spirv-opt --ccp", {"spirv-opt", "--skip-validation", "--ccp",
                               PathOf("in.spv"), "-o", PathOf("out.spv")});
  PrintRow("--sccp, on MLIR text",
           {Opt, "--sccp", PathOf("in.mlir"), "-o", PathOf("out.mlir")},
           Serialize);
  PrintRow(
      "MLIR's -sccp, on MLIR text",
      {Opt, "--upstream-sccp", PathOf("in.mlir"), "-o", PathOf("out.mlir")},
      Serialize);
  secondsOf({Opt, "--sccp=report=true", "--mlir-print-op-on-diagnostic=false",
             PathOf("in.mlir"), "-o", PathOf("out.mlir")},
            Temp.Folder, 1);
  llvm::outs() << "\n--sccp: "
               << StringRef(readText(PathOf("log"))).rsplit(": ").second;
}

} // namespace structurize::test
