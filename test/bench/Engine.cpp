// The engine's two other clients: the pass from cf to scf, and the graph API.

#include "bench/Bench.h"
#include "spirv-structurize/graph.h"

#include "llvm/Support/FormatVariadic.h"

namespace structurize::test {

using llvm::formatv;

/// Seeded functions of 3 to 26 blocks, until they have that many in all. They
/// share a name, so each has its own module.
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
  Scratch Own;
  Path In = Own.Folder / "in.mlir", Out = Own.Folder / "out.mlir";
  const std::string Stock = STRUCTURIZE_LLVM_BIN "/mlir-opt";
  const std::string Opt = STRUCTURIZE_BIN "/spirv-structurize-opt";
  const Command Ours{Opt, "--structurize-cf", In, "-o", Out};
  const Command Theirs{Stock, "--lift-cf-to-scf", In, "-o", Out};
  auto TextOf = [&](const Command &Line) {
    return measure(Line, Own.Folder / "log", 1, TimeLimit).Failure.empty()
               ? static_cast<double>(file_size(Out))
               : NAN;
  };
  llvm::outs()
      << "\n| Family | --structurize-cf | Parsing and printing | Ratio "
         "| --lift-cf-to-scf | Text over its text, at 100 blocks |\n"
         "|---|--:|--:|--:|--:|--:|\n";
  auto Row = [&](StringRef Name,
                 llvm::function_ref<std::string(uint32_t)> InputOf) {
    writeText(In, InputOf(100));
    double Text = TextOf(Ours) / TextOf(Theirs);
    writeText(In, InputOf(Blocks));
    std::vector<double> Best =
        bestInTurns({Ours, {Stock, In, "-o", Out}}, Own.Folder, 3);
    Cost Peer = measure(Theirs, Own.Folder / "log", 3, TimeLimit);
    llvm::outs() << formatv(
        "| {0} | {1:F2} | {2:F2} | {3:F1} | {4} | {5:F2} |\n", Name, Best[0],
        Best[1], Best[0] / Best[1],
        Peer.Failure.empty() ? formatv("{0:F2}", Peer.Seconds).str()
                             : Peer.Failure,
        Text);
  };
  for (const Family &Shape : families())
    Row(Shape.Name,
        [&](uint32_t Size) { return asControlFlowDialect(Shape.Make(Size)); });
  Row("small functions", smallFunctions);
}

static double secondsOfGraphApi(const Graph &Targets) {
  std::vector<spvs_graph_input_block> Blocks;
  for (const std::vector<uint32_t> &Next : Targets)
    Blocks.push_back({Next.data(), static_cast<uint32_t>(Next.size())});
  return bestOf(3, [&] {
    spvs_graph_result *Made = nullptr;
    if (spvs_graph_structurize(Blocks.data(), Blocks.size(), nullptr, &Made))
      throw std::runtime_error("the graph API refuses a family");
    spvs_graph_free(Made);
  });
}

void benchGraphApi(uint32_t Blocks) {
  Scratch Own;
  Path In = Own.Folder / "in.spv", Out = Own.Folder / "out.spv";
  llvm::outs() << "\n| Family | Blocks | The tool | The graph API | Ratio |\n"
                  "|---|--:|--:|--:|--:|\n";
  for (const Family &Shape : families()) {
    Graph Targets = Shape.Make(Blocks);
    writeText(In, toBytes(asSpirv(Targets)));
    double Whole = bestInTurns({{Tool, In, "-o", Out}}, Own.Folder, 2)[0];
    double Alone = secondsOfGraphApi(Targets);
    llvm::outs() << formatv("| {0} | {1} | {2:F2} | {3:F3} | {4:F3} |\n",
                            Shape.Name, Targets.size(), Whole, Alone,
                            Alone / Whole);
  }
}

} // namespace structurize::test
