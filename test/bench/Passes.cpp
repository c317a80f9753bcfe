// How many loops --whilify recovers, and what --thread-jumps gives back.

#include "bench/Bench.h"
#include "spirv-structurize/structurize.hpp"
#include "support/LoopCount.h"

#include "llvm/Support/FormatVariadic.h"

namespace structurize::test {

namespace api = spirv_structurize;

static Words structured(const Words &Input, const api::Options &Options) {
  api::Result Done = api::structurize(Input, Options);
  if (Done.status != api::Status::Success)
    throw std::runtime_error("the tool refused a benchmark's input");
  return Done.words;
}

void benchLoops() {
  llvm::outs() << "\n| Source | Its loops | Loops in the output | Test first: "
                  "default options | With `--whilify` |\n|---|--:|--:|--:|--:|\n";
  auto Print = [](StringRef Name, const std::array<LoopCount, 3> &Row) {
    llvm::outs() << llvm::formatv("| {0} | {1} | {2} | {3} | {4} |\n", Name,
                                  Row[0].TestFirst, Row[2].All, Row[1].TestFirst,
                                  Row[2].TestFirst);
  };
  std::array<LoopCount, 3> Sums;
  for (const char *Folder : {"loops", "hlsl"})
    for (const Path &File : shadersIn(Folder)) {
      std::string Source = readText(File);
      bool IsKernel = File.extension() == ".cl";
      Words Input = IsKernel ? compileOpenCl(Source, "-O2")
                             : compileIrBare(hlslToIr(Source));
      auto Count = [&](const api::Options &Options) {
        Words Output = structured(Input, Options);
        return IsKernel ? countLoopsByShape(Output)
                        : countLoopsInText(printGlsl(Output));
      };
      std::array Row{countLoopsInText(Source), Count({}),
                     Count({.passes = {api::Pass::Whilify}})};
      Print(File.filename().string(), Row);
      for (auto [Sum, Own] : llvm::zip(Sums, Row))
        Sum += Own;
    }
  Print("All", Sums);
}

} // namespace structurize::test
