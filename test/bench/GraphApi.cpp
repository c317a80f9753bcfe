// The graph API: its time beside the tool, and its results beside those of goto
// elimination.

#include "bench/Bench.h"
#include "bench/GotoElimination.h"
#include "oracle/Oracle.h"
#include "support/Emulator.h"
#include "system/consumers/Consumers.h"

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

/// Prints the means over the emulator's functions of the AMD benchmark. Each
/// result has to be valid and right.
static void printCosts(StringRef Name,
                       function_ref<Translated(const Words &)> Structure) {
  constexpr uint32_t Seeds = 8, Lanes = 16;
  double Branches = 0, Flags = 0;
  std::vector<GpuCost> Costs;
  for (uint32_t Seed : llvm::seq(Seeds)) {
    Emulator Guest(24, 64, Seed);
    Translated Output = Structure(Guest.binary(Emulator::Storage::InVariables));
    if (auto Fault = validate(Output.Binary, {.target_env = "vulkan1.2"}))
      throw std::runtime_error(Name.str() + ": " + Fault->Text);
    std::vector<uint32_t> Expected = Guest.predict();
    Expected.resize(size_t(2) * Lanes);
    if (simulate(llvm::cantFail(Module::parse(Output.Binary)), LooseJoins::Meet)
            .buffer(Expected.size()) != Expected)
      throw std::runtime_error(Name.str() + ": a result is wrong");
    Branches += static_cast<double>(branchesTaken(Output.Binary));
    Flags += Output.Flags;
    Costs.push_back(costOnRadv(Output.Binary));
  }
  GpuCost Mean = meanOf(Costs);
  llvm::outs() << formatv("| {0} | {1:F0} | {2:F1} | {3:F0} | {4:F0} |\n", Name,
                          Branches / Seeds / Lanes, Flags / Seeds,
                          Mean.Registers, Mean.Instructions);
}

static void benchBesideGotoElimination() {
  llvm::outs()
      << "\n| An emulator's function | Branches per lane | Flags | VGPRs "
         "| Instructions |\n|---|--:|--:|--:|--:|\n";
  auto PrintApi = [](StringRef Name, View Emitted, uint32_t Rules) {
    printCosts(Name, [&](const Words &Guest) {
      return translate(Guest, Emitted, Rules);
    });
  };
  constexpr uint32_t IfLoopBreak =
      SPVS_GRAPH_NO_SWITCH | SPVS_GRAPH_NO_CONTINUE;
  PrintApi("Blocks, default policy", View::Blocks, 0);
  PrintApi("Tree, default policy", View::Tree, 0);
  PrintApi("Tree of if, loop and break", View::Tree, IfLoopBreak);
  printCosts("Goto elimination, first to last", [](const Words &Guest) {
    return eliminateGotos(Guest, GotoOrder::FirstToLast);
  });
  printCosts("Goto elimination, last to first", [](const Words &Guest) {
    return eliminateGotos(Guest, GotoOrder::LastToFirst);
  });
}

void benchGraphApi(uint32_t Blocks) {
  benchBesideGotoElimination();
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
