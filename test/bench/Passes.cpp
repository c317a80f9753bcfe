// How many loops --whilify recovers, and what --thread-jumps gives back.

#include "bench/Bench.h"
#include "engine/graph/Cycles.h"
#include "oracle/Oracle.h"
#include "spirv-structurize/structurize.hpp"
#include "support/Device.h"
#include "support/LoopCount.h"
#include "support/Program.h"
#include "support/RandomGlsl.h"

#include "llvm/Support/FormatVariadic.h"

namespace structurize::test {

namespace api = spirv_structurize;

static Words structured(api::Input Input, api::Options Options) {
  Options.code_generator = STRUCTURIZE_GENERATOR_PATH;
  api::Result Result = api::structurize(Input, Options);
  if (Result.status != api::Status::Success)
    throw std::runtime_error("the tool refused a benchmark's input");
  return Result.words;
}

static size_t countCycles(const Words &Binary) {
  Module M = llvm::cantFail(Module::parse(Binary));
  size_t Count = 0;
  for (const Function &F : M.functions())
    forEachCycle(F.Graph, [&](const Cycle &) { return ++Count != 0; });
  return Count;
}

/// Not all of these loops can test first: the sources also have do-while loops
/// and loops without a condition. LLVM unrolls many of the others.
static void countRandomLoops(uint32_t Count) {
  LoopCount Plain;
  LoopCount Whilified;
  size_t Loops = 0;
  unsigned Wrong = 0;
  for (uint32_t Seed : llvm::seq(Count)) {
    ShaderPair Sources = randomShaderPair(Seed);
    std::string Input = hlslToIr(Sources.Hlsl);
    Words Output = structured(Input, {.passes = {api::Pass::Whilify}});
    std::string Printed = printGlsl(Output);
    Words Default = structured(Input, {});
    Plain += countPrintedLoops(Default);
    Whilified += countPrintedLoops(Output);
    std::vector<uint32_t> Expected = predictBuffer(compileGlsl(Sources.Glsl));
    Loops += countCycles(Default);
    if (execute(Output) != Expected ||
        execute(compileGlsl(Printed)) != Expected)
      ++Wrong;
  }
  llvm::outs() << llvm::formatv(
      "\nOf {0} loops in {1} random shaders, {2} test first with default "
      "options, and {3} with --whilify. {4} shaders then give a wrong "
      "result.\n",
      Loops, Count, Plain.TestFirst, Whilified.TestFirst, Wrong);
}

/// Times a pass on a large shader. Start is GLSL that opens a block. Part is
/// repeated in that block, with {0} as its number and {1} as that number
/// rounded down to a multiple of three.
static void timePass(api::Pass Kind, StringRef Start, const char *Part) {
  llvm::outs() << "\n| Count | `--mem2reg` | With the pass |\n|--:|--:|--:|\n";
  for (unsigned Count : {1000U, 10000U}) {
    std::string Body = Start.str();
    for (unsigned Number : llvm::seq(Count))
      Body += llvm::formatv(Part, Number, Number - Number % 3);
    Words Input = compileGlsl(
        "#version 460\nlayout(binding = 0) buffer Out { uint n, v; };\n"
        "void main() { uint i = 0u, bound = n; " +
        Body + "}}");
    auto Seconds = [&](const api::Options &Options) {
      return bestOf(3, [&] { structured(Input, Options); });
    };
    llvm::outs() << llvm::formatv(
        "| {0} | {1:F2} s | {2:F2} s |\n", Count,
        Seconds({.passes = {api::Pass::Mem2Reg}}),
        Seconds({.passes = {api::Pass::Mem2Reg, Kind}}));
  }
}

void benchLoops() {
  llvm::outs()
      << "\n| Source | Its loops | Loops in the output | Test first: "
         "default options | With `--whilify` |\n|---|--:|--:|--:|--:|\n";
  auto Print = [](StringRef Name, const std::array<LoopCount, 3> &Row) {
    llvm::outs() << llvm::formatv("| {0} | {1} | {2} | {3} | {4} |\n", Name,
                                  Row[0].TestFirst, Row[2].All,
                                  Row[1].TestFirst, Row[2].TestFirst);
  };
  std::array<LoopCount, 3> Sums;
  for (const char *Folder : {"loops", "hlsl"})
    for (const Path &File : shadersIn(Folder)) {
      std::string Source = readText(File);
      bool IsKernel = File.extension() == ".cl";
      std::string Input = IsKernel ? openClToIr(Source) : hlslToIr(Source);
      auto Count = [&](const api::Options &Options) {
        Words Output = structured(Input, Options);
        return IsKernel ? countLoopsByShape(Output) : countPrintedLoops(Output);
      };
      std::array Row{countLoopsInText(Source), Count({}),
                     Count({.passes = {api::Pass::Whilify}})};
      Print(File.filename().string(), Row);
      for (auto [Sum, Cell] : llvm::zip(Sums, Row))
        Sum += Cell;
    }
  Print("All", Sums);
  countRandomLoops(200);
  timePass(api::Pass::Whilify, "if (bound > 0u) {",
           "i = 0u; do v += i + {0}u * {1}u; while (++i != bound);\n");
}

void benchThreads() {
  const api::Options Threaded{
      .passes = {api::Pass::Mem2Reg, api::Pass::ThreadJumps}};
  const std::pair<StringRef, api::Options> Forms[] = {
      {"Default options", {}},
      {"`--max-depth=4`", {.max_depth = 4}},
      {"`--form=single-exit`", {.form = api::Form::SingleExit}}};
  llvm::outs()
      << "\n| Made with | Branches taken | Threaded | Words | Threaded "
         "|\n|---|--:|--:|--:|--:|\n";
  std::array<double, 4> Default{};
  for (const auto &[Name, Options] : Forms) {
    std::array<double, 4> Sums{};
    for (uint32_t Seed : llvm::seq(300U)) {
      Program Shader(randomGraph(Seed));
      if (!Shader.terminates())
        continue;
      Words Structured = structured(Shader.binary(), Options);
      Words AfterThreading = structured(Structured, Threaded);
      Sums = {Sums[0] + double(branchesTaken(Structured)),
              Sums[1] + double(branchesTaken(AfterThreading)),
              Sums[2] + double(Structured.size()),
              Sums[3] + double(AfterThreading.size())};
    }
    Default = Default[0] == 0 ? Sums : Default;
    llvm::outs() << llvm::formatv(
        "| {0} | x{1:F2} | x{2:F2} | x{3:F2} | x{4:F2} |\n", Name,
        Sums[0] / Default[0], Sums[1] / Default[0], Sums[2] / Default[2],
        Sums[3] / Default[2]);
  }

  std::string Source = readText(STRUCTURIZE_SHADERS "/emulated.comp");
  Words Dispatch = compileGlsl(Source);
  Words Direct =
      compileGlsl(Source.insert(Source.find('\n'), "\n#define DIRECT"));
  llvm::outs()
      << "\n| emulated.comp | Run time over the direct form's |\n|---|--:|\n";
  for (const auto &[Name, Shader] :
       {std::pair("The dispatch loop", Dispatch),
        std::pair("Threaded", structured(Dispatch, Threaded))})
    llvm::outs() << llvm::formatv(
        "| {0} | x{1:F2} |\n", Name,
        compareRunTimes(Direct, Shader).RebuiltOverOriginal);
  timePass(api::Pass::ThreadJumps, "for (;;) switch (i) { default: return;",
           "case {0}u: i = ++v < bound ? {1}u : {0}u + 1u; break;\n");
}

} // namespace structurize::test
