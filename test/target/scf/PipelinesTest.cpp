// A stock pipeline that works on the input has to work on the output. These
// tests take seeded functions through such pipelines, before and after lifting,
// and run both results.

#include "support/Device.h"
#include "support/Effort.h"
#include "support/Fixture.h"
#include "target/scf/CPrograms.h"
#include "target/scf/PipelineFunctionWriter.h"

#include "llvm/Support/Regex.h"

namespace structurize::test {
namespace {

using llvm::formatv;
using testing::HasSubstr;
using testing::Not;

constexpr const char *StockOpt = STRUCTURIZE_LLVM_BIN "/mlir-opt";

std::string runPasses(const char *Program, StringRef Text, StringRef Passes) {
  return runOnFile({Program, "IN", "-o", "OUT",
                    formatv("--pass-pipeline=builtin.module({0})", Passes)},
                   Text, "in.mlir");
}

std::string stock(StringRef Text, StringRef Passes) {
  return runPasses(StockOpt, Text, Passes);
}

std::string lifted(StringRef Text, StringRef Options = "") {
  std::string Result =
      runPasses(STRUCTURIZE_BIN "/spirv-structurize-opt", Text,
                formatv("structurize-cf{{{0}}", Options).str());
  EXPECT_THAT(Result, Not(HasSubstr(" cf.")));
  return Result;
}

/// Lowers a module and returns what its main function does. The conversions are
/// listed one by one, so that an op of any other dialect fails the test.
std::string resultOf(StringRef Text) {
  // The runner cannot parse an imported module's data layout, and has its own.
  std::string Lowered =
      stock(llvm::Regex("module attributes .*", llvm::Regex::Newline)
                .sub("module {", Text),
            "convert-linalg-to-loops, convert-scf-to-cf, "
            "expand-strided-metadata, finalize-memref-to-llvm, "
            "convert-arith-to-llvm, convert-cf-to-llvm, "
            "convert-func-to-llvm, reconcile-unrealized-casts");
  return runOnFile({STRUCTURIZE_LLVM_BIN "/mlir-runner", "IN",
                    "--entry-point-result=i32",
                    "--shared-libs=" STRUCTURIZE_LLVM_BIN
                    "/../lib/libmlir_c_runner_utils.so"},
                   Lowered, "in.mlir");
}

/// A graph of up to a dozen blocks, each of which has a way to a return.
Graph smallGraph(uint32_t Seed) {
  std::mt19937 Random(Seed);
  auto Pick = [&](uint32_t Below) { return Random() % Below; };
  while (true) {
    Graph Targets = Seed % 3 == 0 ? randomGraph(3 + Pick(10), 30, Pick)
                                  : reducibleGraph(3 + Pick(10), Pick);
    if (Program(Targets).terminates())
      return Targets;
  }
}

/// Starting the tools takes longer than their work on one function, so a module
/// has several. Its main function hashes their results for a few arguments.
std::string moduleOf(uint32_t Batch, Payload Kind,
                     Graph (*GraphOf)(uint32_t) = smallGraph,
                     bool UsesVectors = false) {
  constexpr uint32_t Functions = 10, Runs = 8;
  std::string Text, Main;
  uint32_t NumCalls = 0;
  for (uint32_t Seed : llvm::seq(Batch * Functions, (Batch + 1) * Functions)) {
    Graph Targets = GraphOf(Seed);
    PipelineFunctionWriter Writer(Targets, Kind, Seed);
    Writer.HasSwitches = Seed % 4 < 2;
    if (UsesVectors)
      Writer.useVectors();
    Text += formatv("func.func @f{0}(%seed: i32) -> i32 {{\n{1}}\n", Seed,
                    Writer.run());
    for (uint32_t End = NumCalls + Runs; NumCalls < End; ++NumCalls)
      Main += formatv("%r{0} = call @f{1}(%s{0}) : (i32) -> i32\n"
                      "%s{2} = arith.addi %r{0}, %s{0} : i32\n",
                      NumCalls, Seed, NumCalls + 1);
  }
  return Text + formatv("func.func @main() -> i32 {{\n"
                        "%s0 = arith.constant 12345 : i32\n"
                        "{0}return %s{1} : i32\n}",
                        Main, NumCalls)
                    .str();
}

/// Stock bufferization fails on many of these functions before they are lifted.
/// So the right result comes from the same functions on vectors.
std::string resultWithVectors(uint32_t Batch, Payload Kind) {
  return resultOf(stock(moduleOf(Batch, Kind, smallGraph, /*UsesVectors=*/true),
                        "convert-vector-to-llvm, convert-ub-to-llvm"));
}

/// The default, the other way to lift a switch, and a dispatch loop.
StringRef optionsFor(uint32_t Batch) {
  return std::array{"", "index-switch=false", "", "max-depth=4"}.at(Batch % 4);
}

constexpr const char *Bufferize =
    "one-shot-bufferize{bufferize-function-boundaries}";

TEST(Pipelines, IndicesAndMemRefsLowerToLlvm) {
  for (Payload Kind : {Payload::Indices, Payload::MemRefs})
    for (uint32_t Batch : llvm::seq(sampleSize(4))) {
      std::string Input = moduleOf(Batch, Kind);
      EXPECT_EQ(resultOf(lifted(Input, optionsFor(Batch))), resultOf(Input))
          << "batch " << Batch;
    }
}

TEST(Pipelines, UpdatedTensorsBufferizeWithoutACopy) {
  for (uint32_t Batch : llvm::seq(sampleSize(4))) {
    std::string Input = moduleOf(Batch, Payload::UpdatedTensors);
    std::string Output = lifted(Input, optionsFor(Batch));
    EXPECT_THAT(Output, Not(HasSubstr("bufferization.")));
    std::string Buffers = stock(Output, Bufferize);
    EXPECT_EQ(StringRef(Buffers).count("memref.copy"), 0U) << "batch " << Batch;
    EXPECT_EQ(resultOf(Buffers),
              resultWithVectors(Batch, Payload::UpdatedTensors))
        << "batch " << Batch;
  }
}

TEST(Pipelines, AnyTensorsBufferize) {
  for (uint32_t Batch : llvm::seq(sampleSize(8))) {
    SCOPED_TRACE(Batch);
    std::string Input = moduleOf(Batch, Payload::AnyTensors);
    std::string Expected = resultWithVectors(Batch, Payload::AnyTensors);
    std::string Output = lifted(Input, optionsFor(Batch));
    EXPECT_EQ(resultOf(stock(Output, Bufferize)), Expected);
    EXPECT_EQ(resultOf(stock(stock(Output, "canonicalize, cse"), Bufferize)),
              Expected);
  }
}

TEST(Pipelines, TensorsStayTensorsIfCopiesAreForbidden) {
  std::string Input = moduleOf(0, Payload::AnyTensors);
  std::string Output = lifted(Input, "copy-tensors=false");
  EXPECT_THAT(Output, Not(HasSubstr("memref")));
  EXPECT_EQ(
      resultOf(stock(Output, "one-shot-bufferize{allow-return-allocs-from-"
                             "loops bufferize-function-boundaries}")),
      resultWithVectors(0, Payload::AnyTensors));
}

TEST(Pipelines, BuffersAreDeallocated) {
  // The stock pipeline takes no loop of cf.
  auto Acyclic = [](uint32_t Seed) { return randomGraph(3 * Seed); };
  std::string Input = moduleOf(0, Payload::MemRefs, Acyclic);
  EXPECT_EQ(resultOf(stock(lifted(Input), "buffer-deallocation-pipeline")),
            resultOf(Input));
}

TEST(Pipelines, ImportedCProgramsGetTheirCountedLoopsBack) {
  size_t NumCounted = 0, NumRaised = 0;
  for (const ImportedProgram &Program : importCPrograms()) {
    SCOPED_TRACE(Program.Name);
    std::string Output = lifted(Program.Text);
    EXPECT_THAT(Output, Not(HasSubstr("llvm.cond_br")));
    EXPECT_EQ(resultOf(Output), resultOf(Program.Text));
    NumCounted += Program.NumCountedLoops;
    NumRaised += StringRef(Output).count("scf.for ");
  }
  EXPECT_GE(NumRaised * 10, NumCounted * 9);
  EXPECT_GT(NumCounted, 100U);
}

std::vector<uint32_t> runKernel(StringRef Text) {
  std::string Lowered =
      stock(Text, "convert-gpu-to-spirv, spirv.module(spirv-lower-abi-attrs, "
                  "spirv-update-vce)");
  Lowered = runOnFile({StockOpt, "--mlir-print-op-generic", "IN", "-o", "OUT"},
                      Lowered, "in.mlir");
  return execute(lift(Lowered).Binary);
}

/// Wraps the blocks of a function in a kernel, in which %seed is the lane's
/// number and %out is a buffer.
std::string kernelOf(StringRef Blocks) {
  return (R"(
    !buffer = memref<64xi32, #spirv.storage_class<StorageBuffer>>
    module attributes {gpu.container_module, spirv.target_env =
        #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>,
                          #spirv.resource_limits<>>} {
      gpu.module @kernels {
        gpu.func @main(%out: !buffer) kernel attributes {
            spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 1, 1]>} {
          %lane = gpu.thread_id x
          %seed = arith.index_cast %lane : index to i32
  )" + Blocks +
          "}}}")
      .str();
}

TEST(Pipelines, KernelsLowerToSpirv) {
  for (uint32_t Seed : llvm::seq(sampleSize(16))) {
    Graph Targets = smallGraph(Seed);
    PipelineFunctionWriter Writer(Targets, Payload::Indices, Seed);
    Writer.HasSwitches = Seed % 2 == 0;
    Writer.Return = "memref.store {0}, %out[%lane] : !buffer\ngpu.return";
    std::string Blocks = Writer.run();
    std::vector<uint32_t> Buffer = runKernel(lifted(
        kernelOf(Blocks), Writer.HasSwitches ? "index-switch=false" : ""));
    // The same blocks, on the processor.
    uint32_t Sum = 0;
    for (uint32_t Word : ArrayRef(Buffer).take_front(64))
      Sum = Sum * 3 + Word;
    PipelineFunctionWriter Plain(Targets, Payload::Indices, Seed);
    EXPECT_EQ(std::to_string(static_cast<int32_t>(Sum)) + "\n",
              resultOf(formatv(R"(
        func.func @f(%seed: i32) -> i32 {{ {0} }
        func.func @main() -> i32 {{
          %c0 = arith.constant 0 : i32
          %c1 = arith.constant 1 : i32
          %c3 = arith.constant 3 : i32
          %c64 = arith.constant 64 : i32
          %all = scf.for %i = %c0 to %c64 step %c1 iter_args(%sum = %c0) -> i32 : i32 {{
            %word = func.call @f(%i) : (i32) -> i32
            %scaled = arith.muli %sum, %c3 : i32
            %next = arith.addi %scaled, %word : i32
            scf.yield %next : i32
          }
          return %all : i32
        })",
                               Plain.run())
                           .str()))
        << "seed " << Seed;
  }
}

TEST(Pipelines, CountedLoopsLowerToSpirv) {
  // Lane n adds the numbers from 3 up to n to 100, so some run no iteration.
  std::vector<uint32_t> Buffer = runKernel(lifted(kernelOf(R"(
      %c1 = arith.constant 1 : i32
      %c3 = arith.constant 3 : i32
      %c100 = arith.constant 100 : i32
      cf.br ^head(%c3, %c100 : i32, i32)
    ^head(%i: i32, %sum: i32):
      %more = arith.cmpi slt, %i, %seed : i32
      cf.cond_br %more, ^body, ^done
    ^body:
      %next = arith.addi %i, %c1 : i32
      %added = arith.addi %sum, %i : i32
      cf.br ^head(%next, %added : i32, i32)
    ^done:
      memref.store %sum, %out[%lane] : !buffer
      gpu.return)")));
  EXPECT_THAT(ArrayRef(Buffer).take_front(7).vec(),
              testing::ElementsAre(100, 100, 100, 100, 103, 107, 112));
}

} // namespace
} // namespace structurize::test
