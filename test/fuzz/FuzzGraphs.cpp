// Builds a graph with some merge instructions, right or wrong, from the
// fuzzer's bytes. The tool must structure it in both forms, under the
// validator, the prover, and the verifiers of plans and of the IR. Then the
// trials of oracle/Trials.h run on the same graph, and sometimes on random
// loops.

#include "fuzz/Harness.h"
#include "oracle/Trials.h"
#include "support/Program.h"

#include "llvm/Support/FormatVariadic.h"

#include <fuzzer/FuzzedDataProvider.h>

namespace api = spirv_structurize;
using namespace structurize;
using namespace structurize::test;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  FuzzedDataProvider Bytes(Data, Size);
  auto Pick = [&](uint32_t Below) {
    return Bytes.ConsumeIntegralInRange<uint32_t>(0, Below - 1);
  };
  api::Options Options;
  Options.portable = Pick(4) == 1;
  Options.loop_exits = static_cast<api::LoopExits>(Pick(3));
  Options.guess_lanes = true;
  Options.max_depth = Pick(4) == 1 ? 4 + Pick(7) : 0;
  if (Pick(4) == 1)
    Options.passes = {api::Pass::NormalizeLoops, api::Pass::Whilify,
                      api::Pass::Mem2Reg,        api::Pass::ThreadJumps,
                      api::Pass::Sccp,           api::Pass::Reg2Mem};

  // Emitting MLIR verifies the closed form of the IR, and the statistics
  // compute trip counts on its open form.
  if (Pick(4) == 1)
    Options.emit = api::Emit::Mlir;
  if (Pick(4) == 1)
    Options.stats = api::Stats::Json;

  Graph Targets(1 + Pick(20));
  uint32_t Blocks = Targets.size();
  for (std::vector<uint32_t> &Successors : Targets)
    for (uint32_t Count = std::array{1, 2, 2, 2, 1, 0, 3, 4}.at(Pick(8));
         Count != 0; --Count)
      Successors.push_back(Pick(Blocks));
  Program Shader(Targets);
  Shader.ReconvergesMaximally = Pick(2) == 1;
  auto AnyLabel = [&] { return Program::FirstLabel + Pick(Blocks); };
  for (uint32_t Block : llvm::seq(Blocks)) {
    uint32_t Extra = Pick(8);
    if (Extra == 1)
      Shader.Voters.insert(Block);
    if (Extra == 6)
      Shader.Counting.insert(Block);
    if (Extra == 5)
      Shader.Decided[Block] = Pick(3);
    if (Extra == 2 || Extra == 3)
      Shader.Merges[Block] =
          llvm::formatv("OpSelectionMerge %{0} {1}", AnyLabel(),
                        Extra == 2 ? "None" : "Flatten");
    if (uint32_t Merge = Extra == 4 ? AnyLabel() : 0)
      Shader.Merges[Block] = llvm::formatv(
          "OpLoopMerge %{0} %{1} Unroll|MaxIterations 99", Merge, AnyLabel());
  }

  Words Input = Shader.binary();
  Words Output = liftOrDie(Input, Options).words;
  liftOrDie(Input, {.form = api::Form::SingleExit, .guess_lanes = true});
  liftOrDie(stripMerges(Output, [&] { return Pick(3) == 0; }), Options);
  if (!Shader.terminates())
    return 0;

  // The trials make more choices than an input has bytes, so they draw from a
  // generator that the input seeds.
  std::seed_seq Seed(Data, Data + Size);
  std::mt19937 Random(Seed);
  auto PickAgain = [&](uint32_t Below) { return Random() % Below; };
  TrialStatistics Counts;
  try {
    if (Trials Trial(structuredSample(Targets, PickAgain), PickAgain, Counts);
        Trial.canJudge())
      Trial.run(PickAgain(Trials::NumTrials));
    if (PickAgain(4) == 0)
      tryBarrierInCycle(Targets, PickAgain, Counts);
    if (PickAgain(4) == 0)
      if (Trials Trial(structuredLoops(PickAgain), PickAgain, Counts);
          Trial.canJudge())
        Trial.tryPasses();
  } catch (const FailedTrial &Failure) {
    save("meant.spv", Failure.Reference);
    save("failed.spv", Failure.Input);
    std::cerr
        << Failure.what()
        << "meant.spv has the structured module, and failed.spv the input\n";
    std::abort();
  }
  return 0;
}
