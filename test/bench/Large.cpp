// Large functions and modules, beside tools that do no more than read them.

#include "bench/Bench.h"
#include "spirv/binary/Module.h"
#include "support/CallingModule.h"
#include "support/Emulator.h"

#include "llvm/Support/FormatVariadic.h"

namespace structurize::test {

using llvm::formatv;

/// A shader with about as many instructions as Model, nearly all in one block.
static Words straightLine(const Words &Model) {
  size_t Count = llvm::cantFail(Module::parse(Model)).instructions().size();
  std::string Text = startOfShader("%k1 = OpConstant %u 1\n"
                                   "%k2 = OpConstant %u 2\n",
                                   "");
  Text += formatv("%{0} = OpLabel\n%v0 = OpCopyObject %u %lane\n",
                  Program::FirstLabel);
  for (size_t Index : llvm::seq(Count))
    Text += formatv("%v{0} = OpIAdd %u %v{1} %k1\n", Index + 1, Index);
  return llvm::cantFail(
      assemble(Text + "OpReturn OpFunctionEnd", SPV_ENV_UNIVERSAL_1_5));
}

static void benchDefaults(uint32_t Blocks) {
  Scratch Temp;
  Path In = Temp.Folder / "in.spv", Out = Temp.Folder / "out.spv";
  Path StraightLine = Temp.Folder / "line.spv";
  llvm::outs() << "\n| Input | Blocks | Default options | Through the library "
                  "| With --stats | spirv-val, straight line | Default over "
                  "spirv-val |\n|---|--:|--:|--:|--:|--:|--:|\n";
  auto PrintRow = [&](StringRef Name, size_t Size, const Words &Binary) {
    writeText(In, toBytes(Binary));
    writeText(StraightLine, toBytes(straightLine(Binary)));
    std::vector<double> Best =
        bestInTurns({{Tool, In, "-o", Out},
                     {STRUCTURIZE_BIN "/library-client", In, "-o", Out},
                     {Tool, "--stats", In, "-o", Out},
                     {"spirv-val", "--skip-block-layout", StraightLine}},
                    Temp.Folder, 5);
    llvm::outs() << formatv(
        "| {0} | {1} | {2:F3} | {3:F3} | {4:F3} | {5:F3} | {6:F2} |\n", Name,
        Size, Best[0], Best[1], Best[2], Best[3], Best[0] / Best[3]);
  };
  for (const Family &Shape : families()) {
    Graph Targets = Shape.Make(Blocks);
    PrintRow(Shape.Name, Targets.size(), asSpirv(Targets));
  }
  PrintRow("emulator, variables", Blocks,
           Emulator(Blocks, 256, 0).binary(Emulator::Storage::InVariables));
  PrintRow("emulator, SSA", Blocks / 5,
           Emulator(Blocks / 5, 256, 0).binary(Emulator::Storage::InPhis));
}

static void benchUnvalidated(uint32_t Blocks) {
  Scratch Temp;
  Path In = Temp.Folder / "in.spv", Out = Temp.Folder / "out.spv";
  llvm::outs() << "\n| Family | Blocks | Default options | MiB | "
                  "--skip-validation | MiB | spirv-opt --skip-validation | "
                  "Over spirv-opt | Output over input |\n"
                  "|---|--:|--:|--:|--:|--:|--:|--:|--:|\n";
  for (const Family &Shape : families()) {
    Graph Targets = Shape.Make(Blocks);
    writeText(In, toBytes(asSpirv(Targets)));
    Argv Unvalidated{Tool, "--skip-validation", In, "-o", Out};
    std::vector<double> Best = bestInTurns(
        {Unvalidated, {"spirv-opt", "--skip-validation", In, "-o", Out}},
        Temp.Folder, 3);
    Measurement Default =
        measure({Tool, In, "-o", Out}, Temp.Folder / "log", 2);
    if (!Default.succeeded())
      throw std::runtime_error(readText(Temp.Folder / "log"));
    llvm::outs() << formatv(
        "| {0} | {1} | {2:F2} | {3:F0} | {4:F2} | {5:F0} | {6:F2} | {7:F2} | "
        "{8:F2} |\n",
        Shape.Name, Targets.size(), Default.Seconds, Default.MiB, Best[0],
        measure(Unvalidated, Temp.Folder / "log").MiB, Best[1],
        Best[0] / Best[1],
        static_cast<double>(file_size(Out)) /
            static_cast<double>(file_size(In)));
  }
}

/// spirv-val gets this tool's output, since it refuses the input.
static void benchModules(uint32_t Functions) {
  Scratch Temp;
  Path In = Temp.Folder / "in.spv", Out = Temp.Folder / "out.spv";
  llvm::outs() << "\n| Module | Functions | Default options | -j 1 | "
                  "spirv-val on the result |\n|---|--:|--:|--:|--:|\n";
  for (auto [Name, Make] :
       {std::pair("a chain of calls", &CallingModule::chain),
        {"entry points", &CallingModule::kernels}})
    for (uint32_t Count : {Functions / 10, Functions}) {
      writeText(In, toBytes(Make(Count, BareLoopCode).binary()));
      std::vector<double> Best = bestInTurns({{Tool, In, "-o", Out},
                                              {Tool, "-j", "1", In, "-o", Out},
                                              {"spirv-val", Out}},
                                             Temp.Folder, 3);
      llvm::outs() << formatv("| {0} | {1} | {2:F3} | {3:F3} | {4:F3} |\n",
                              Name, Count, Best[0], Best[1], Best[2]);
    }
}

void benchLarge(uint32_t MaxBlocks) {
  benchModules(std::max(MaxBlocks / 10, 10U));
  benchDefaults(MaxBlocks / 10);
  benchUnvalidated(MaxBlocks);
}

} // namespace structurize::test
