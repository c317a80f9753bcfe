// The parts of the benchmark that use GLSL shaders.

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
  Cost Spent = measure(Line, Folder / "log", Runs, 0);
  if (!Spent.Failure.empty())
    throw std::runtime_error(Line[0] + ": " + readText(Folder / "log"));
  return Spent.Seconds;
}

static double median(std::vector<double> Numbers) {
  llvm::sort(Numbers);
  return Numbers[Numbers.size() / 2];
}

void benchShaders() {
  constexpr size_t Batch = 1000;
  Scratch Own;
  Path Out = Own.Folder / "out.spv";
  std::vector<Command> PeerRuns;
  std::vector<Words> Stripped;
  std::array<std::vector<double>, 3> Times;
  for (const Path &File : shadersIn("glsl")) {
    Words Original = compile(File);
    Path Whole = Own.Folder / File.filename();
    Path Bare = Own.Folder / "bare.spv";
    writeText(Whole, toBytes(Original));
    writeText(Bare, toBytes(Stripped.emplace_back(stripMerges(Original))));
    PeerRuns.push_back({"spirv-opt", "--skip-block-layout", Whole, "-o", Out});
    const Command Lines[] = {{Tool, Bare, "-o", Out},
                             {Tool, "--verify", Bare, "-o", Out},
                             PeerRuns.back()};
    for (std::vector<double> &Best : Times)
      Best.push_back(HUGE_VAL);
    // In turns, so that a busy spell hits them alike, and twice, to warm
    // caches.
    for (int Round = 0; Round < 20; ++Round)
      for (auto [Line, Best] : llvm::zip(Lines, Times))
        Best.back() = std::min(Best.back(), secondsOf(Line, Own.Folder, 2));
  }

  create_directory(Own.Folder / "many");
  double PeerBatch = 0;
  for (size_t Index : llvm::seq(Batch)) {
    writeText(Own.Folder / "many" / (std::to_string(Index) + ".spv"),
              toBytes(Stripped[Index % Stripped.size()]));
    PeerBatch += secondsOf(PeerRuns[Index % PeerRuns.size()], Own.Folder, 1);
  }
  double OwnBatch = secondsOf(
      {Tool, Own.Folder / "many", "--output-dir", Own.Folder / "done"},
      Own.Folder, 1);
  llvm::outs()
      << "\n| Real shaders | This tool | With --verify | spirv-opt, no passes "
         "|\n"
      << "|---|--:|--:|--:|\n"
      << formatv("| One, median of {0} | {1:F2} ms | {2:F2} ms | {3:F2} ms |\n",
                 Stripped.size(), 1e3 * median(Times[0]),
                 1e3 * median(Times[1]), 1e3 * median(Times[2]))
      << formatv("| A directory of {0} | {1:F2} s | | {2:F2} s |\n", Batch,
                 OwnBatch, PeerBatch);
}

namespace {
struct RunTime {
  double Seconds;
  double RebuiltOverOriginal;
  double OriginalOverItself;
};
} // namespace

/// Runs the two in short turns, so that a busy spell hits them alike. What the
/// driver spends on an empty shader is taken off: it would hide a difference.
static RunTime compareRunTimes(const Words &Original, const Words &Rebuilt) {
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
  // Waking lavapipe's workers takes longer than most of these shaders.
  setenv("LP_NUM_THREADS", "0", /*overwrite=*/0);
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
