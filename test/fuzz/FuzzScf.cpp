// Builds a function of the cf dialect from the fuzzer's bytes, and lifts it
// with the pass or with the driver for other dialects. The result has to
// verify, and to do in the interpreter what the input does.

#include "spirv-structurize/mlir/CFGToSCF.h"
#include "support/Program.h"
#include "target/scf/CfFunctionWriter.h"
#include "target/scf/Interpreter.h"
#include "target/scf/PipelineFunctionWriter.h"
#include "target/scf/RotatedLoop.h"

#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"

#include <fuzzer/FuzzedDataProvider.h>

#include <iostream>

using namespace structurize;
using namespace structurize::test;

static LogicalResult liftWithDriver(Region &Body) {
  mlir::ControlFlowToSCFTransformation Interface;
  mlir::DominanceInfo Dominance;
  return structurize::transformCFGToSCF(Body, Interface, Dominance);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  FuzzedDataProvider Bytes(Data, Size);
  auto Pick = [&](uint32_t Below) {
    return Bytes.ConsumeIntegralInRange<uint32_t>(0, Below - 1);
  };
  enum class Subject : uint8_t { Integers, Driver, Tensors, Loop };
  auto Tried = static_cast<Subject>(Pick(4));
  StructurizeCfPassOptions Options{
      .maxDepth = Pick(4) == 1 ? 4 + Pick(5) : 0,
      .loopExits = std::array{"", "inside", "after"}.at(Pick(3)),
      .guessLanes = true,
      .indexSwitch = Pick(4) != 1,
      .copyTensors = Pick(4) != 1};
  uint32_t Seed = Pick(UINT16_MAX);
  Graph Targets(1 + Pick(20));
  for (std::vector<uint32_t> &Successors : Targets)
    for (uint32_t Count = std::array{1, 2, 2, 2, 1, 0, 3, 6}.at(Pick(8));
         Count != 0; --Count)
      Successors.push_back(Pick(Targets.size()));

  std::string Text;
  if (Tried == Subject::Loop) {
    Text = RotatedLoop::random(Pick).text();
  } else if (Tried == Subject::Tensors && Program(Targets).terminates()) {
    PipelineFunctionWriter Writer(Targets, Payload::AnyTensors, Seed);
    Writer.HasSwitches = Pick(2) == 1;
    Text = "func.func @f(%seed: i32) -> i32 {\n" + Writer.run() + "}";
  } else {
    CfFunctionWriter Writer(Targets, Seed, 1 + Pick(3));
    // Upstream's interface casts a selector to index, which may be too narrow.
    Writer.HasWideCases = Tried != Subject::Driver;
    if (Pick(4) == 1)
      Writer.Convergent[Pick(Targets.size())] =
          Pick(2) == 0 ? "subgroup_reduce" : "barrier";
    Text = Writer.run();
  }
  LiftedCfFunction Function = Tried == Subject::Driver
                                  ? LiftedCfFunction(Text, liftWithDriver)
                                  : LiftedCfFunction(Text, Options);
  std::mt19937 Random(Seed);
  for (unsigned Run = 0; Run < 8; ++Run)
    if (std::optional<std::string> Difference = Function.findDifference(
            {static_cast<int64_t>(Random()), static_cast<int64_t>(Random())},
            100)) {
      std::cerr << Text << "\n" << *Difference << "\n";
      std::abort();
    }
  return 0;
}
