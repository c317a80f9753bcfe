// How many routes the prover walks.

#include "spirv/prove/Routes.h"
#include "support/Fixture.h"

#include "llvm/Support/FormatVariadic.h"

namespace structurize::test {

// The switch of a dispatch loop tests a flag. Its cases must not be taken for
// values of a selector of the input, since each would then get a route.
TEST(Prover, WalksOneRouteForEachEdge) {
  Graph Targets = familyGraph("tangle", 500);
  Words Input = Program(Targets).binary();
  Module Before = parsed(Input);
  Module After =
      parsed(lift(Input, {.max_depth = 8, .validate = false}).Binary);
  const Function &Old = Before.functions().front();
  Pairing Pair(Before, Old, After, After.functions().front());
  GlueRules Rules(After);
  GlueEvaluator Glue(Pair, Rules, GuardRowIndex(Pair, Rules));

  size_t StartAndEdges = 1;
  for (const BasicBlock &Block : Old.Blocks)
    StartAndEdges +=
        std::max<size_t>(Before.targets(Block.terminator()).size(), 1);
  EXPECT_LE(llvm::cantFail(findRoutes(Pair, Glue)).size(), StartAndEdges);
}

TEST(Prover, FollowsALongRowOfSelectsInOneStep) {
  constexpr uint64_t Cases = 12000;
  std::string Switch, Blocks;
  for (uint64_t Case : llvm::seq(Cases)) {
    Switch += llvm::formatv(" {0} %b{1}", Case << 31, Case);
    Blocks += llvm::formatv("%b{0} = OpLabel OpReturnValue %key\n", Case);
  }
  Words Input = llvm::cantFail(assemble(
      "OpCapability Shader OpCapability Int64 OpCapability Linkage "
      "OpMemoryModel Logical GLSL450 %long = OpTypeInt 64 0 "
      "%type = OpTypeFunction %long %long %f = OpFunction %long None %type "
      "%key = OpFunctionParameter %long %start = OpLabel OpSwitch %key %end" +
          Switch + "\n" + Blocks +
          "%end = OpLabel OpReturnValue %key OpFunctionEnd",
      SPV_ENV_UNIVERSAL_1_3));
  Words Output = lift(Input, Portable).Binary;

  // Make the first select give the second one's value, which must be caught.
  Module M = parsed(Output);
  auto Selects =
      llvm::make_filter_range(M.instructions(), [](const Instruction &I) {
        return I.is(Op::OpSelect);
      });
  const Instruction &First = *Selects.begin();
  Words Mutant = Output;
  Mutant[First.Begin - M.words().data() + 4] = (*std::next(Selects.begin()))[4];
  EXPECT_EQ(api::compare(Input, Mutant), api::Status::Different);
}

} // namespace structurize::test
