// Each family of graphs at each size, for this tool and its peers.

#include "bench/Bench.h"
#include "support/Program.h"

#include "llvm/Support/FormatVariadic.h"

namespace structurize::test {
namespace {

struct Contestant {
  Command Start;
  std::string (*Input)(const Graph &);
  /// Whether its output is SPIR-V that nothing has checked.
  bool NeedsValidation = false;
};

} // namespace

Words asSpirv(const Graph &Targets) {
  Program Own(Targets);
  Own.UsesPointers = false;
  return Own.binary();
}

static std::string asBytes(const Graph &Targets) {
  return toBytes(asSpirv(Targets)).str();
}

void benchGraphs(uint32_t MaxBlocks, unsigned TimeLimit) {
  const std::string Llvm = STRUCTURIZE_LLVM_BIN;
  const Contestant Field[] = {
      {{Tool}, asBytes},
      {{Tool, "--skip-validation"}, asBytes},
      {{Tool, "--verify"}, asBytes},
      {{Tool, "--form=single-exit"}, asBytes},
      {{Llvm + "/llc", "-O0", "-mtriple=spirv1.6-unknown-vulkan1.3-compute",
        "-filetype=obj"},
       [](const Graph &G) { return asLlvmIr(G, true); },
       true},
      {{Llvm + "/opt", "-S",
        "-passes=lower-switch,fix-irreducible,unify-loop-exits,structurizecfg"},
       [](const Graph &G) { return asLlvmIr(G, false); }},
      {{Llvm + "/mlir-opt", "--lift-cf-to-scf"}, asControlFlowDialect}};
  llvm::outs()
      << "\nSeconds, peak MiB, and the size of the output over the input's:\n\n"
      << "| Family | Blocks | Default options | --skip-validation | --verify "
         "| --form=single-exit | llc | opt | mlir-opt |\n"
      << "|---|--:|---|---|---|---|---|---|---|\n";
  Scratch Own;
  Path In = Own.Folder / "in";
  Path Out = Own.Folder / "out";
  for (const Family &Shape : families()) {
    // A tool that failed on a smaller graph is not given a larger one.
    BitVector Dropped(std::size(Field));
    for (uint32_t Size = 100; Size <= MaxBlocks; Size *= 10) {
      Graph Targets = Shape.Make(Size);
      llvm::outs() << "| " << Shape.Name << " | " << Targets.size() << " |";
      for (auto [Index, Entry] : llvm::enumerate(Field)) {
        if (Dropped[Index]) {
          llvm::outs() << " |";
          continue;
        }
        writeText(In, Entry.Input(Targets));
        Command Line = Entry.Start;
        Line.insert(Line.end(), {In, "-o", Out});
        Cost Spent = measure(Line, Own.Folder / "log", 3, TimeLimit);
        if (Spent.Failure.empty() && Entry.NeedsValidation && Size == 100 &&
            validate(toWords(readText(Out)), {}))
          Spent.Failure = "invalid";
        Dropped[Index] = !Spent.Failure.empty();
        if (Dropped[Index])
          llvm::outs() << " " << Spent.Failure << " |";
        else
          llvm::outs() << llvm::formatv(" {0:F3}, {1:F0}, x{2:F2} |",
                                        Spent.Seconds, Spent.MiB,
                                        static_cast<double>(file_size(Out)) /
                                            static_cast<double>(file_size(In)));
      }
      llvm::outs() << "\n";
    }
  }
}

} // namespace structurize::test
