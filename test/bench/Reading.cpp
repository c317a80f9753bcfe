// What it buys to keep straight-line code in one op, beside an op for each
// instruction.

#include "api/Load.h"
#include "api/Workspace.h"
#include "bench/Bench.h"
#include "support/Program.h"

#include "llvm/Support/FormatVariadic.h"

#include <cmath>

namespace structurize::test {

/// From starting MLIR to stopping it.
static double secondsToRebuild(const Module &M, Detail Wanted) {
  api::Options Defaults;
  Run Own(Defaults, {});
  CallGraph Calls(M);
  auto Start = std::chrono::steady_clock::now();
  {
    ContextCache Contexts;
    Workspace Space(Own, Contexts, M.words().size(), Wanted);
    llvm::cantFail(
        Space.lift(M, M.functions().front(), Calls, Treatment::Rebuilt));
    llvm::cantFail(Space.write(M));
  }
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - Start)
      .count();
}

void benchReading(uint32_t Blocks) {
  llvm::outs() << "\n| Seconds to read, lift and write | Blocks | Verbatim ops "
                  "| An op for each instruction |\n|---|--:|--:|--:|\n";
  for (const Family &Shape : families()) {
    Graph Targets = Shape.Make(Blocks);
    Program Own(Targets);
    Own.UsesPointers = false;
    Module M = llvm::cantFail(Module::parse(Own.binary()));
    double Verbatim = HUGE_VAL;
    double Whole = HUGE_VAL;
    for (int Round = 0; Round < 3; ++Round) {
      Verbatim = std::min(Verbatim, secondsToRebuild(M, Detail::ForLifting));
      Whole = std::min(Whole, secondsToRebuild(M, Detail::Whole));
    }
    llvm::outs() << llvm::formatv("| {0} | {1} | {2:F2} | {3:F2} |\n",
                                  Shape.Name, Targets.size(), Verbatim, Whole);
  }
}

} // namespace structurize::test
