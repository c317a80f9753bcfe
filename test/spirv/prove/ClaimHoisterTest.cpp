// How far up the dominator tree the prover moves a claim at once.

#include "spirv/prove/ClaimHoister.h"
#include "support/Fixture.h"

namespace structurize::test {

TEST(Prover, MovesAClaimUpToWhereASideChanges) {
  Module M = parsed(api::structurize(std::string(R"(
      OpCapability Kernel OpCapability Linkage OpCapability Addresses
      OpMemoryModel Physical64 OpenCL
      %1 = OpTypeVoid %2 = OpTypeBool %3 = OpTypeFunction %1 %2
      %4 = OpFunction %1 None %3 %5 = OpFunctionParameter %2
      %10 = OpLabel OpBranch %11
      %11 = OpLabel %21 = OpLogicalNot %2 %5 OpBranch %12
      %12 = OpLabel OpBranch %13
      %13 = OpLabel %23 = OpLogicalNot %2 %5 OpBranch %14
      %14 = OpLabel OpBranch %15
      %15 = OpLabel OpBranch %16
      %16 = OpLabel OpReturn OpFunctionEnd)"))
                        .words);
  const Function &F = M.functions().front();
  Pairing Pair(M, F, M, F);
  GlueRules Rules(M);
  GlueEvaluator Glue(Pair, Rules, GuardRowIndex(Pair, Rules));
  ClaimHoister Hoister = llvm::cantFail(ClaimHoister::create(
      Pair, llvm::cantFail(findRoutes(Pair, Glue)), Glue.Guards));
  // The label that the claim New = Old moves to, from the start of a block.
  auto Earliest = [&](uint32_t New, uint32_t Old, uint32_t From) {
    return F
        .Blocks[Hoister.earliest({{Id(New)}, Id(Old)}, M.block(F, Id(From)))]
        .Label;
  };
  EXPECT_EQ(Earliest(5, 5, 16), 10U);
  EXPECT_EQ(Earliest(5, 21, 16), 12U);
  EXPECT_EQ(Earliest(21, 23, 16), 14U);
  EXPECT_EQ(Earliest(23, 21, 16), 14U);
  EXPECT_EQ(Earliest(23, 21, 13), 13U);
}

} // namespace structurize::test
