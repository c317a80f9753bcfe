// How many routes the prover walks.

#include "prove/Routes.h"
#include "support/Fixture.h"

namespace structurize::test {

// A dispatch loop's switch must not lend its cases to the input's switches.
TEST(Prover, WalksOneRouteForEachEdge) {
  Graph Targets = familyGraph("tangle", 500);
  Words Input = Program(Targets).binary();
  Module Before = parsed(Input);
  Module After =
      parsed(lift(Input, {.max_depth = 8, .validate = false}).Binary);
  const Function &Old = Before.functions().front();
  Pairing Both(Before, Old, After, After.functions().front());
  GlueRules Rules(After);
  GlueEvaluator Glue(Both, Rules, GuardRows(Both, Rules));

  size_t StartAndEdges = 1;
  for (const BasicBlock &Block : Old.Blocks)
    StartAndEdges +=
        std::max<size_t>(Before.targets(Block.terminator()).size(), 1);
  EXPECT_LE(llvm::cantFail(findRoutes(Both, Glue)).size(), StartAndEdges);
}

} // namespace structurize::test
