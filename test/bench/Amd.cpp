// What results cost on AMD's compiler, beside their originals and beside LLVM.

#include "bench/Bench.h"
#include "spirv-structurize/structurize.hpp"
#include "support/Emulator.h"
#include "system/consumers/Consumers.h"

#include "llvm/Support/FormatVariadic.h"

namespace structurize::test {

namespace api = spirv_structurize;

static GpuCost costOfResult(const Words &Input, const api::Options &Options) {
  api::Result Result = api::structurize(Input, Options);
  if (!Result)
    throw std::runtime_error("a shader was refused");
  return costOnRadv(Result.words);
}

static void benchRealShadersOnAmd() {
  llvm::outs()
      << "\n| Over the original | VGPRs | At worst | Instructions | At "
         "worst |\n|---|--:|--:|--:|--:|\n";
  for (bool IsOptimized : {false, true})
    for (bool IsPortable : {false, true}) {
      std::vector<GpuCost> Ratios;
      GpuCost Worst;
      for (const Path &File : shadersIn("glsl", ".comp")) {
        Words Original = compileWithoutHints(File);
        if (IsOptimized)
          Original = optimize(Original);
        GpuCost Ratio =
            costOfResult(stripMerges(Original), {.portable = IsPortable}) /
            costOnRadv(Original);
        Ratios.push_back(Ratio);
        Worst = {std::max(Worst.Registers, Ratio.Registers),
                 std::max(Worst.Instructions, Ratio.Instructions)};
      }
      GpuCost Mean = meanOf(Ratios);
      llvm::outs() << llvm::formatv(
          "| {0}, {1} | x{2:F3} | x{3:F2} | x{4:F3} | x{5:F2} |\n",
          IsOptimized ? "After spirv-opt -O" : "From glslang",
          IsPortable ? "--portable" : "default options", Mean.Registers,
          Worst.Registers, Mean.Instructions, Worst.Instructions);
    }
}

static void benchEmulatorOnAmd() {
  using enum api::Pass;
  using enum Emulator::Storage;
  llvm::outs() << "\n| An emulator's registers | VGPRs | Instructions |\n"
                  "|---|--:|--:|\n";
  auto PrintRow = [](StringRef Name,
                     function_ref<GpuCost(const Emulator &)> CostOf) {
    std::vector<GpuCost> Costs;
    for (uint32_t Seed : llvm::seq(8U))
      Costs.push_back(CostOf(Emulator(24, 64, Seed)));
    GpuCost Mean = meanOf(Costs);
    llvm::outs() << llvm::formatv("| {0} | {1:F0} | {2:F0} |\n", Name,
                                  Mean.Registers, Mean.Instructions);
  };
  auto PrintToolRow = [&](StringRef Name, Emulator::Storage Form,
                          const std::vector<api::Pass> &Passes) {
    PrintRow(Name, [&](const Emulator &Guest) {
      return costOfResult(Guest.binary(Form), {.passes = Passes});
    });
  };
  PrintToolRow("In variables, default options", InVariables, {});
  PrintToolRow("In phis, default options", InPhis, {});
  PrintToolRow("In variables, with --mem2reg --thread-jumps --sccp --reg2mem",
               InVariables, {Mem2Reg, ThreadJumps, Sccp, Reg2Mem});
  PrintToolRow("The same without --reg2mem", InVariables,
               {Mem2Reg, ThreadJumps, Sccp});
  PrintRow("llc's AMDGPU back end", [](const Emulator &Guest) {
    return costByLlc(Guest.asAmdgpuKernel());
  });
}

void benchAmd() {
  benchRealShadersOnAmd();
  benchEmulatorOnAmd();
}

} // namespace structurize::test
