// Measures the time that is saved by reading straight-line code into one op,
// instead of an op for each instruction.

#include "api/LiftedFunctions.h"
#include "bench/Bench.h"
#include "support/Program.h"

#include "llvm/Support/FormatVariadic.h"

#include <cmath>

namespace structurize::test {

/// The time includes creating and destroying the MLIR context.
static double secondsToRebuild(const Module &M, ReadDetail Level) {
  api::Options Defaults;
  ApiRequest Request(Defaults, {});
  CallGraph Calls(M);
  auto Start = std::chrono::steady_clock::now();
  {
    ContextCache Contexts;
    LiftedFunctions Lifted(M, Request, Contexts, Level);
    llvm::cantFail(Lifted.lift(
        LiftTask{&M.functions().front(), Treatment::Rebuilt}, Calls));
    llvm::cantFail(Lifted.write());
  }
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - Start)
      .count();
}

void benchReading(uint32_t Blocks) {
  llvm::outs() << "\n| Seconds to read, lift and write | Blocks | Verbatim ops "
                  "| An op for each instruction |\n|---|--:|--:|--:|\n";
  for (const Family &Shape : families()) {
    Graph Targets = Shape.Make(Blocks);
    Program Shader(Targets);
    Shader.UsesPointers = false;
    Module M = llvm::cantFail(Module::parse(Shader.binary()));
    double Verbatim = HUGE_VAL;
    double Whole = HUGE_VAL;
    for (int Round = 0; Round < 3; ++Round) {
      Verbatim =
          std::min(Verbatim, secondsToRebuild(M, ReadDetail::ForLifting));
      Whole =
          std::min(Whole, secondsToRebuild(M, ReadDetail::EveryInstruction));
    }
    llvm::outs() << llvm::formatv("| {0} | {1} | {2:F2} | {3:F2} |\n",
                                  Shape.Name, Targets.size(), Verbatim, Whole);
  }
}

} // namespace structurize::test
