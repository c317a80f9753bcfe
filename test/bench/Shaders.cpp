// The parts of the benchmark that use real shaders.

#include "bench/Bench.h"
#include "binary/Module.h"
#include "spirv-structurize/structurize.hpp"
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

static double secondsOf(const Command &Line, const Path &Folder,
                        unsigned Runs) {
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
  std::vector<double> Whole(Inputs.size(), HUGE_VAL), Alone = Whole;
  for (int Round = 0; Round < 200; ++Round) {
    for (auto [Input, Best] : llvm::zip(Inputs, Whole))
      Best = std::min(Best, bestOf(1, [&] { Session.structurize(Input); }));
    for (auto [Output, Best] : llvm::zip(Outputs, Alone))
      Best = std::min(Best, bestOf(1, [&] { validate(Output, {}); }));
  }
  return {Whole, Alone};
}

/// The peers get this tool's output, since they refuse its input.
static void benchEachOf(StringRef Name, const std::vector<Words> &Inputs) {
  Scratch Own;
  Path In = Own.Folder / "in.spv", Out = Own.Folder / "out.spv";
  Path Done = Own.Folder / "done.spv";
  std::vector<Words> Outputs;
  std::vector<std::vector<double>> Times(4);
  for (const Words &Input : Inputs) {
    Outputs.push_back(spirv_structurize::structurize(Input).words);
    writeText(In, toBytes(Input));
    writeText(Done, toBytes(Outputs.back()));
    // Twice a turn, to warm the caches.
    std::vector<double> Best =
        bestInTurns({{Tool, In, "-o", Out},
                     {Tool, "--verify", In, "-o", Out},
                     {"spirv-opt", "--skip-block-layout", Done, "-o", Out},
                     {"spirv-val", "--skip-block-layout", Done}},
                    Own.Folder, 20, 2);
    for (auto [Column, Seconds] : llvm::zip(Times, Best))
      Column.push_back(Seconds);
  }
  llvm::append_range(Times, timeInProcess(Inputs, Outputs));
  llvm::outs() << formatv("| {0} | {1} |", Name, Inputs.size());
  for (const std::vector<double> &Column : Times)
    llvm::outs() << formatv(" {0:F3} |", 1e3 * median(Column));
  for (auto [Ours, Peer] : {std::pair(0, 2), {0, 3}, {4, 5}}) {
    std::vector<double> Ratios;
    for (auto [Over, Under] : llvm::zip(Times.at(Ours), Times.at(Peer)))
      Ratios.push_back(Over / Under);
    llvm::outs() << formatv(" {0:F2} |", median(Ratios));
  }
  llvm::outs() << "\n";
}

static void benchDirectory(const std::vector<Words> &Inputs) {
  constexpr size_t Batch = 1000;
  Scratch Own;
  Path Many = Own.Folder / "many", Done = Own.Folder / "done";
  auto NameOf = [](size_t Index) { return std::to_string(Index) + ".spv"; };
  create_directory(Many);
  for (size_t Index : llvm::seq(Batch))
    writeText(Many / NameOf(Index), toBytes(Inputs[Index % Inputs.size()]));
  double Ours = secondsOf({Tool, Many, "--output-dir", Done}, Own.Folder, 3);
  double Peer = 0;
  for (size_t Index : llvm::seq(Batch))
    Peer += secondsOf({"spirv-opt", "--skip-block-layout", Done / NameOf(Index),
                       "-o", Own.Folder / "out.spv"},
                      Own.Folder, 1);
  llvm::outs() << formatv("\nA directory of {0} takes {1:F2} s, and one "
                          "spirv-opt for each file {2:F2} s.\n",
                          Batch, Ours, Peer);
}

void benchShaders() {
  std::vector<Words> Glsl, Hlsl, OpenCl;
  for (const Path &File : shadersIn("glsl"))
    Glsl.push_back(stripMerges(compile(File)));
  for (const Path &File : shadersIn("hlsl"))
    Hlsl.push_back(compileIrBare(
        hlslToIr("#define uint unsigned int\n" + readText(File))));
  for (const Path &File : shadersIn("opencl"))
    OpenCl.push_back(toWords(
        filter({"clang-22", "--target=spirv64", "-O2", "-c", "IN", "-o", "OUT"},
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

namespace {} // namespace

RunTime compareRunTimes(const Words &Original, const Words &Rebuilt) {
  constexpr double SecondsPerTurn = 2e-3;
  constexpr int Pipelines = 5;
  constexpr int Rounds = 40;
  static const Words Empty = compileGlsl(
      "#version 460\nlayout(local_size_x = 32) in;\nvoid main() {}\n");
  auto Trial = prepare(Original, 20);
  // The driver finishes compiling in a first run.
  Trial();
  auto Repeats = static_cast<unsigned>(std::ceil(SecondsPerTurn / Trial()));

  std::vector<double> Seconds;
  std::vector<double> Ratios;
  std::vector<double> Noise;
  // Compiled several times, because where code lies in memory changes its
  // speed.
  for (int Pipeline = 0; Pipeline < Pipelines; ++Pipeline) {
    auto Idle = prepare(Empty, Repeats);
    auto After = prepare(Rebuilt, Repeats);
    auto Before = prepare(Original, Repeats);
    auto Again = prepare(Original, Repeats);
    for (int Round = 0; Round < Rounds; ++Round) {
      double Overhead = Idle();
      double Restructured = After() - Overhead;
      Seconds.push_back(Before() - Overhead);
      Ratios.push_back(Restructured / Seconds.back());
      Noise.push_back((Again() - Overhead) / Seconds.back());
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
  Scratch Own;
  auto At = [&](const char *Name) -> std::string { return Own.Folder / Name; };
  writeText(At("variables.spv"), toBytes(compileGlsl(Source + "}\n")));
  secondsOf({Tool, "--mem2reg", At("variables.spv"), "-o", At("in.spv")},
            Own.Folder, 1);
  secondsOf({Tool, "--emit=mlir", At("in.spv"), "-o", At("in.mlir")},
            Own.Folder, 1);

  llvm::outs() << formatv("\n| Constant propagation | Time | Constant stores, "
                          "of {0} |\n|---|--:|--:|\n",
                          3 * Pieces);
  auto Row = [&](StringRef Name, const Command &Line,
                 const Command &Finish = {}) {
    double Seconds = secondsOf(Line, Own.Folder, 3);
    if (!Finish.empty())
      secondsOf(Finish, Own.Folder, 1);
    llvm::outs() << formatv("| {0} | {1:F1} ms | {2} |\n", Name, 1e3 * Seconds,
                            constantStores(At("out.spv")));
  };
  std::string Opt = Tool + "-opt";
  Command Serialize{Tool, "--skip-validation", At("out.mlir"), "-o",
                    At("out.spv")};
  Row("--sccp",
      {Tool, "--skip-validation", "--sccp", At("in.spv"), "-o", At("out.spv")});
  Row("spirv-opt --ccp", {"spirv-opt", "--skip-validation", "--ccp",
                          At("in.spv"), "-o", At("out.spv")});
  Row("--sccp, on MLIR text",
      {Opt, "--sccp", At("in.mlir"), "-o", At("out.mlir")}, Serialize);
  Row("MLIR's -sccp, on MLIR text",
      {Opt, "--upstream-sccp", At("in.mlir"), "-o", At("out.mlir")}, Serialize);
  secondsOf({Opt, "--sccp=report=true", "--mlir-print-op-on-diagnostic=false",
             At("in.mlir"), "-o", At("out.mlir")},
            Own.Folder, 1);
  llvm::outs() << "\n--sccp: "
               << StringRef(readText(At("log"))).rsplit(": ").second;
}

} // namespace structurize::test
