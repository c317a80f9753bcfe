// The parts of the benchmark, and how it measures a process.

#ifndef STRUCTURIZE_TEST_BENCH_H
#define STRUCTURIZE_TEST_BENCH_H

#include "support/Compilers.h"
#include "support/Graphs.h"

namespace structurize::test {

using Command = std::vector<std::string>;

inline const std::string Tool = STRUCTURIZE_BIN "/spirv-structurize";

struct Cost {
  /// Empty after a success.
  std::string Failure;
  double Seconds = 0;
  double MiB = 0;
};

/// The best of some runs of a process, whose output goes to Log. With no time
/// limit it is started directly, and its memory is not measured.
Cost measure(const Command &Words, const Path &Log, unsigned Runs = 1,
             unsigned TimeLimit = 60);

/// The least seconds of each command. They run in turns, so that a busy spell
/// hits them alike. Throws if one fails.
std::vector<double> bestInTurns(const std::vector<Command> &Lines,
                                const Path &Folder, unsigned Rounds,
                                unsigned RunsPerTurn = 1);

/// The least seconds that Work takes in this process.
double bestOf(unsigned Runs, function_ref<void()> Work);

struct RunTime {
  double Seconds;
  double RebuiltOverOriginal;
  double OriginalOverItself;
};

/// Runs two shaders in short turns, so that a busy spell hits them alike. What
/// the driver spends on an empty one is taken off: it would hide a difference.
RunTime compareRunTimes(const Words &Original, const Words &Rebuilt);

/// Empty if the compiler fails.
Words orNothing(Words (*Compile)(StringRef), StringRef Ir);

/// A Program without pointers, and its function in the peers' languages.
Words asSpirv(const Graph &Targets);
std::string asLlvmIr(const Graph &Targets, bool ForVulkan);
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
