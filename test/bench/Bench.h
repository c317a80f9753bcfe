// The parts of the benchmark, and how it measures a process.

#ifndef STRUCTURIZE_TEST_BENCH_H
#define STRUCTURIZE_TEST_BENCH_H

#include "support/Compilers.h"
#include "support/Graphs.h"

namespace structurize::test {

/// A program and its arguments.
using Argv = std::vector<std::string>;

inline const std::string Tool = STRUCTURIZE_BIN "/spirv-structurize";

enum class ProcessOutcome : uint8_t {
  Success,
  TooSlow,
  Refused,
  Crashed,
  InvalidOutput
};

/// The word for an outcome in the tables.
StringRef outcomeName(ProcessOutcome Outcome);

struct Measurement {
  bool succeeded() const { return Outcome == ProcessOutcome::Success; }

  ProcessOutcome Outcome = ProcessOutcome::Success;
  double Seconds = 0;
  /// The peak of resident memory.
  double MiB = 0;
};

/// Runs a process up to Runs times, with its output going to Log, and keeps the
/// least time. TimeLimit is in seconds. If it is 0, the process is started
/// without a wrapper, and its memory is not measured.
Measurement measure(const Argv &Command, const Path &Log, unsigned Runs = 1,
                    unsigned TimeLimit = 60);

/// The least time of each command, in seconds. They run in turns, so that other
/// load on the machine affects them alike. Throws if one fails.
std::vector<double> bestInTurns(const std::vector<Argv> &Commands,
                                const Path &Folder, unsigned Rounds,
                                unsigned RunsPerTurn = 1);

/// The least seconds that Work takes in this process.
double bestOf(unsigned Runs, function_ref<void()> Work);

/// Medians over many runs on the driver.
struct RunTime {
  /// The time of the original shader.
  double Seconds;
  double RebuiltOverOriginal;
  /// The ratio between two pipelines of the original, which shows the noise.
  double OriginalOverItself;
};

/// Runs two shaders in short turns, so that other load on the machine affects
/// them alike. The time of an empty shader is subtracted, since the driver's
/// overhead would hide a difference.
RunTime compareRunTimes(const Words &Original, const Words &Rebuilt);

/// Whether a function in LLVM IR is marked as a Vulkan compute shader.
enum class IrFlavour : uint8_t { Plain, Vulkan };

/// These write a Program without pointers, and the equivalent function in the
/// input languages of the tools that the benchmark compares with.
Words asSpirv(const Graph &Targets);
std::string asLlvmIr(const Graph &Targets, IrFlavour Flavour);
std::string asControlFlowDialect(const Graph &Targets);

// Each prints a Markdown table.
void benchGraphs(uint32_t MaxBlocks, unsigned TimeLimit);
void benchLarge(uint32_t MaxBlocks);
void benchReading(uint32_t Blocks);
void benchLanes(uint32_t MaxBlocks);
void benchShaders();
void benchHlsl(uint32_t Count);
void benchTokens(uint32_t MaxBlocks);
void benchMending(uint32_t MaxBlocks);
void benchDriver();
void benchAmd();
void benchConstants();
void benchLoops();
void benchThreads();
void benchFloor();
void benchScf(uint32_t Blocks, unsigned TimeLimit);
void benchGraphApi(uint32_t Blocks);

} // namespace structurize::test

#endif
