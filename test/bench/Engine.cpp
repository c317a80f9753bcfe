// The engine's two other clients: the pass from cf to scf, and the graph API.

#include "bench/Bench.h"
#include "spirv-structurize/graph.h"

#include "llvm/Support/FormatVariadic.h"

namespace structurize::test {

using llvm::formatv;

/// Writes random functions of 3 to 26 blocks, until they have Blocks in all.
/// They share a name, so each is put into a separate module.
static std::string smallFunctions(uint32_t Blocks) {
  std::string Text;
  for (uint32_t Seed = 0, Written = 0; Written < Blocks; ++Seed) {
    Graph Targets = randomGraph(Seed);
    Text += "module {\n" + asControlFlowDialect(Targets) + "}\n";
    Written += Targets.size();
  }
  return Text;
}

void benchScf(uint32_t Blocks, unsigned TimeLimit) {
  Scratch Temp;
  Path In = Temp.Folder / "in.mlir", Out = Temp.Folder / "out.mlir";
  const std::string Stock = STRUCTURIZE_LLVM_BIN "/mlir-opt";
  const std::string Opt = STRUCTURIZE_BIN "/spirv-structurize-opt";
  const Argv OurCommand{Opt, "--structurize-cf", In, "-o", Out};
  const Argv StockCommand{Stock, "--lift-cf-to-scf", In, "-o", Out};
  auto OutputSizeOf = [&](const Argv &Command) {
    return measure(Command, Temp.Folder / "log", 1, TimeLimit).succeeded()
               ? static_cast<double>(file_size(Out))
               : NAN;
  };
  llvm::outs()
      << "\n| Family | --structurize-cf | Parsing and printing | Ratio "
         "| --lift-cf-to-scf | Text over its text, at 100 blocks |\n"
         "|---|--:|--:|--:|--:|--:|\n";
  auto PrintRow = [&](StringRef Name,
                      llvm::function_ref<std::string(uint32_t)> InputOf) {
    writeText(In, InputOf(100));
    double SizeRatio = OutputSizeOf(OurCommand) / OutputSizeOf(StockCommand);
    writeText(In, InputOf(Blocks));
    std::vector<double> Best =
        bestInTurns({OurCommand, {Stock, In, "-o", Out}}, Temp.Folder, 3);
    Measurement Peer = measure(StockCommand, Temp.Folder / "log", 3, TimeLimit);
    llvm::outs() << formatv(
        "| {0} | {1:F2} | {2:F2} | {3:F1} | {4} | {5:F2} |\n", Name, Best[0],
        Best[1], Best[0] / Best[1],
        Peer.succeeded() ? formatv("{0:F2}", Peer.Seconds).str()
                         : outcomeName(Peer.Outcome).str(),
        SizeRatio);
  };
  for (const Family &Shape : families())
    PrintRow(Shape.Name, [&](uint32_t Size) {
      return asControlFlowDialect(Shape.Make(Size));
    });
  PrintRow("small functions", smallFunctions);
}

static double secondsOfGraphApi(const Graph &Targets) {
  std::vector<spvs_graph_input_block> Blocks;
  for (const std::vector<uint32_t> &Next : Targets)
    Blocks.push_back({Next.data(), static_cast<uint32_t>(Next.size())});
  return bestOf(3, [&] {
    spvs_graph_result *Result = nullptr;
    if (spvs_graph_structurize(Blocks.data(), Blocks.size(), nullptr, &Result))
      throw std::runtime_error("the graph API refuses a family");
    spvs_graph_free(Result);
  });
}

void benchGraphApi(uint32_t Blocks) {
  Scratch Temp;
  Path In = Temp.Folder / "in.spv", Out = Temp.Folder / "out.spv";
  llvm::outs() << "\n| Family | Blocks | The tool | The graph API | Ratio |\n"
                  "|---|--:|--:|--:|--:|\n";
  for (const Family &Shape : families()) {
    Graph Targets = Shape.Make(Blocks);
    writeText(In, toBytes(asSpirv(Targets)));
    double ToolSeconds =
        bestInTurns({{Tool, In, "-o", Out}}, Temp.Folder, 2)[0];
    double ApiSeconds = secondsOfGraphApi(Targets);
    llvm::outs() << formatv("| {0} | {1} | {2:F2} | {3:F3} | {4:F3} |\n",
                            Shape.Name, Targets.size(), ToolSeconds, ApiSeconds,
                            ApiSeconds / ToolSeconds);
  }
}

} // namespace structurize::test
