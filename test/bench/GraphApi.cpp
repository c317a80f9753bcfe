// The graph API, beside the tool.

#include "bench/Bench.h"
#include "spirv-structurize/graph.h"

#include "llvm/Support/FormatVariadic.h"

namespace structurize::test {

using llvm::formatv;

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
