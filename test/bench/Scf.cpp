// The pass from cf to scf, and the driver for other dialects, beside
// upstream's.

#include "bench/Bench.h"
#include "spirv-structurize/mlir/CFGToSCF.h"
#include "target/scf/CPrograms.h"
#include "target/scf/CountFlags.h"

#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/FormatVariadic.h"

namespace structurize::test {

using llvm::formatv;

static const char *const StockOpt = STRUCTURIZE_LLVM_BIN "/mlir-opt";
static const char *const OurOpt = STRUCTURIZE_BIN "/spirv-structurize-opt";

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

namespace {
struct DriverRun {
  double Seconds;
  size_t NumFlags;
};
} // namespace

/// Lifts each function with upstream's implementation of the interface.
static DriverRun runDriver(
    mlir::FailureOr<bool> (*Transform)(Region &, mlir::CFGToSCFInterface &,
                                       mlir::DominanceInfo &),
    StringRef Text) {
  MLIRContext Context(MLIRContext::Threading::DISABLED);
  Context.loadDialect<mlir::arith::ArithDialect, mlir::cf::ControlFlowDialect,
                      mlir::func::FuncDialect, mlir::scf::SCFDialect,
                      mlir::ub::UBDialect>();
  auto Module = mlir::parseSourceString<mlir::ModuleOp>(Text, &Context);
  double Seconds = bestOf(1, [&] {
    Module->walk([&](mlir::func::FuncOp Function) {
      mlir::ControlFlowToSCFTransformation Interface;
      mlir::DominanceInfo Dominance;
      if (failed(Transform(Function.getBody(), Interface, Dominance)))
        throw std::runtime_error("a driver refuses a function");
    });
  });
  return {Seconds, countFlags(*Module)};
}

static void benchCountedLoops() {
  llvm::outs() << "\n| Program | Counted loops | scf.for | With upstream's "
                  "passes |\n|---|--:|--:|--:|\n";
  auto CountFors = [](const std::string &Text, Argv Command) {
    Command.insert(Command.end(), {"IN", "-o", "OUT"});
    return StringRef(runOnFile(Command, Text, "in.mlir")).count("scf.for ");
  };
  std::array<size_t, 3> Totals{};
  auto PrintRow = [](StringRef Name, const std::array<size_t, 3> &Row) {
    llvm::outs() << formatv("| {0} | {1} | {2} | {3} |\n", Name, Row[0], Row[1],
                            Row[2]);
  };
  for (const ImportedProgram &Program : importCPrograms()) {
    std::array Row{Program.NumCountedLoops,
                   CountFors(Program.Text, {OurOpt, "--structurize-cf"}),
                   CountFors(Program.Text, {StockOpt, "--lift-cf-to-scf",
                                            "--test-scf-uplift-while-to-for"})};
    PrintRow(Program.Name, Row);
    for (auto [Total, Count] : llvm::zip(Totals, Row))
      Total += Count;
  }
  PrintRow("all", Totals);
}

void benchScf(uint32_t Blocks, unsigned TimeLimit) {
  Scratch Temp;
  Path In = Temp.Folder / "in.mlir", Out = Temp.Folder / "out.mlir";
  const Argv OurCommand{OurOpt, "--structurize-cf", In, "-o", Out};
  const Argv StockCommand{StockOpt, "--lift-cf-to-scf", In, "-o", Out};
  auto OutputSizeOf = [&](const Argv &Command) {
    return measure(Command, Temp.Folder / "log", 1, TimeLimit).succeeded()
               ? static_cast<double>(file_size(Out))
               : NAN;
  };
  llvm::outs()
      << "\n| Family | --structurize-cf | Parsing and printing | Ratio "
         "| --lift-cf-to-scf | Text over its text, at 100 blocks | The "
         "driver alone | Its flags, and upstream's, at 100 blocks |\n"
         "|---|--:|--:|--:|--:|--:|--:|--:|\n";
  auto PrintRow = [&](StringRef Name,
                      llvm::function_ref<std::string(uint32_t)> InputOf) {
    std::string Small = InputOf(100), Large = InputOf(Blocks);
    writeText(In, Small);
    double SizeRatio = OutputSizeOf(OurCommand) / OutputSizeOf(StockCommand);
    writeText(In, Large);
    std::vector<double> Best =
        bestInTurns({OurCommand, {StockOpt, In, "-o", Out}}, Temp.Folder, 3);
    Measurement Peer = measure(StockCommand, Temp.Folder / "log", 3, TimeLimit);
    llvm::outs() << formatv(
        "| {0} | {1:F2} | {2:F2} | {3:F1} | {4} | {5:F2} | {6:F2} | {7}, {8} "
        "|\n",
        Name, Best[0], Best[1], Best[0] / Best[1],
        Peer.succeeded() ? formatv("{0:F2}", Peer.Seconds).str()
                         : outcomeName(Peer.Outcome).str(),
        SizeRatio, runDriver(structurize::transformCFGToSCF, Large).Seconds,
        runDriver(structurize::transformCFGToSCF, Small).NumFlags,
        runDriver(mlir::transformCFGToSCF, Small).NumFlags);
  };
  for (const Family &Shape : families())
    PrintRow(Shape.Name, [&](uint32_t Size) {
      return asControlFlowDialect(Shape.Make(Size));
    });
  PrintRow("small functions", smallFunctions);
  DriverRun Ours =
      runDriver(structurize::transformCFGToSCF, smallFunctions(Blocks));
  DriverRun Upstream =
      runDriver(mlir::transformCFGToSCF, smallFunctions(Blocks));
  llvm::outs() << formatv(
      "\nOn the small functions, the driver takes {0:F2} s "
      "and makes {1} flags; upstream's, {2:F2} s and {3}.\n",
      Ours.Seconds, Ours.NumFlags, Upstream.Seconds, Upstream.NumFlags);
  benchCountedLoops();
}

} // namespace structurize::test
