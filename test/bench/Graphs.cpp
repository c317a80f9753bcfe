// Each family of graphs at each size, for this tool and its peers.

#include "bench/Bench.h"
#include "support/Program.h"

#include "llvm/Support/FormatVariadic.h"

namespace structurize::test {
namespace {

struct ComparedTool {
  Argv Prefix;
  std::string (*Input)(const Graph &);
  /// Whether its output is SPIR-V that nothing has checked.
  bool NeedsValidation = false;
};

} // namespace

Words asSpirv(const Graph &Targets) {
  Program Shader(Targets);
  Shader.UsesPointers = false;
  return Shader.binary();
}

static std::string asBytes(const Graph &Targets) {
  return toBytes(asSpirv(Targets)).str();
}

void benchGraphs(uint32_t MaxBlocks, unsigned TimeLimit) {
  const std::string Llvm = STRUCTURIZE_LLVM_BIN;
  const ComparedTool Tools[] = {
      {{Tool}, asBytes},
      {{Tool, "--skip-validation"}, asBytes},
      {{Tool, "--verify"}, asBytes},
      {{Tool, "--form=single-exit"}, asBytes},
      {{Llvm + "/llc", "-O0", "-mtriple=spirv1.6-unknown-vulkan1.3-compute",
        "-filetype=obj"},
       [](const Graph &G) { return asLlvmIr(G, IrFlavour::Vulkan); },
       /*NeedsValidation=*/true},
      {{Llvm + "/opt", "-S",
        "-passes=lower-switch,fix-irreducible,unify-loop-exits,structurizecfg"},
       [](const Graph &G) { return asLlvmIr(G, IrFlavour::Plain); }},
      {{Llvm + "/mlir-opt", "--lift-cf-to-scf"}, asControlFlowDialect}};
  llvm::outs()
      << "\nSeconds, peak MiB, and the size of the output over the input's:\n\n"
      << "| Family | Blocks | Default options | --skip-validation | --verify "
         "| --form=single-exit | llc | opt | mlir-opt |\n"
      << "|---|--:|---|---|---|---|---|---|---|\n";
  Scratch Temp;
  Path In = Temp.Folder / "in";
  Path Out = Temp.Folder / "out";
  for (const Family &Shape : families()) {
    // A tool that failed on a smaller graph is not given a larger one.
    BitVector Dropped(std::size(Tools));
    for (uint32_t Size = 100; Size <= MaxBlocks; Size *= 10) {
      Graph Targets = Shape.Make(Size);
      llvm::outs() << "| " << Shape.Name << " | " << Targets.size() << " |";
      for (auto [Index, Entry] : llvm::enumerate(Tools)) {
        if (Dropped[Index]) {
          llvm::outs() << " |";
          continue;
        }
        writeText(In, Entry.Input(Targets));
        Argv Invocation = Entry.Prefix;
        Invocation.insert(Invocation.end(), {In, "-o", Out});
        Measurement Run =
            measure(Invocation, Temp.Folder / "log", 3, TimeLimit);
        if (Run.succeeded() && Entry.NeedsValidation && Size == 100 &&
            validate(toWords(readText(Out)), {}))
          Run.Outcome = ProcessOutcome::InvalidOutput;
        Dropped[Index] = !Run.succeeded();
        if (Dropped[Index])
          llvm::outs() << " " << outcomeName(Run.Outcome) << " |";
        else
          llvm::outs() << llvm::formatv(" {0:F3}, {1:F0}, x{2:F2} |",
                                        Run.Seconds, Run.MiB,
                                        static_cast<double>(file_size(Out)) /
                                            static_cast<double>(file_size(In)));
      }
      llvm::outs() << "\n";
    }
  }
}

} // namespace structurize::test
