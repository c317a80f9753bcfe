// --portable avoids each of the shapes that the default uses.

#include "check/Constructs.h"
#include "oracle/Oracle.h"
#include "support/Fixture.h"
#include "support/RandomGlsl.h"

#include <set>

namespace structurize::test {

using Kind = DeclaredConstructs::Kind;

static std::set<std::string> dislikedShapes(const Words &Binary,
                                            uint32_t FirstAdded) {
  Module M = parsed(Binary);
  const Function &F = M.functions().back();
  DeclaredConstructs Nest(M, F);
  std::set<std::string> Found;
  for (Node Block : Nest.order()) {
    const auto &Own = Nest[Nest.within(Block)];
    const auto &Loop = Nest[Own.Loop];
    ArrayRef<Node> Targets = F.Graph.successors(Block);
    const Instruction &Branch = F.Blocks[Block].terminator();
    if (Branch.is(Op::OpSwitch) && Targets.size() == 1)
      Found.insert("one-body switch");
    if (Loop.Is == Kind::Continue && Targets.size() > 1)
      Found.insert("branch in a continue construct");
    for (Node To : Targets) {
      if (Own.Is == Kind::Case && Nest[Nest.around(To)].Is == Kind::Case &&
          Nest[Nest.around(To)].Header == To)
        Found.insert("fallthrough");
      if (Own.Switch != 0 && Own.Loop != 0 &&
          (To == Nest.merge(Loop.Header) ||
           To == Nest.continueTarget(Loop.Header)))
        Found.insert("loop exit from a switch");
    }
  }
  for (const Instruction &I : M.instructions())
    if (I.is(Op::OpUndef) && I.Result >= FirstAdded)
      Found.insert("undefined value");
  return Found;
}

TEST(Portable, AvoidsWhatTheDefaultUses) {
  std::set<std::string> ByDefault;
  for (uint32_t Seed : llvm::seq(300U)) {
    Words Input = Program(randomGraph(Seed)).binary();
    ByDefault.merge(dislikedShapes(lift(Input).Binary, Input[BoundWord]));
    EXPECT_THAT(dislikedShapes(lift(Input, Portable).Binary, Input[BoundWord]),
                testing::IsEmpty())
        << Seed;
  }
  EXPECT_EQ(ByDefault.size(), 5U) << "the sample no longer shows every shape";
}

TEST(Portable, ReachesStructuredFunctions) {
  for (uint32_t Seed : llvm::seq(100U)) {
    Words Structured = lift(Program(randomGraph(Seed)).binary()).Binary;
    Words Output = lift(Structured, Portable).Binary;
    EXPECT_THAT(dislikedShapes(Output, Structured[BoundWord]),
                testing::IsEmpty())
        << Seed;
    EXPECT_EQ(lift(Output, Portable).Binary, Output) << Seed;
  }
}

TEST(Portable, PutsNoBallotIntoACaseWithSeveralWaysIn) {
  for (StringRef Body : {"switch (key) { case 0u: v = 1u; case 1u: VOTE; "
                         "break; default: v = 7u; }",
                         "switch (key) { case 0u: case 3u: if (lane > 1u) "
                         "VOTE; break; case 1u: v = 7u; }"})
    for (const Words &Input : {voting(Body), stripMerges(voting(Body))}) {
      Module M = parsed(lift(Input, Portable).Binary);
      EXPECT_EQ(simulate(M, LooseJoins::StayApart).buffer(16),
                simulate(parsed(voting(Body)), LooseJoins::Meet).buffer(16))
          << Body.str();
    }
}

TEST(Portable, HoldsAfterThePasses) {
  api::Options Options = AllPasses;
  Options.portable = Options.force = true;
  for (uint32_t Seed : llvm::seq(30U)) {
    Words Input = compileGlsl(randomGlsl(Seed));
    EXPECT_THAT(dislikedShapes(lift(Input, Options).Binary, Input[BoundWord]),
                testing::IsEmpty())
        << Seed;
  }
}

} // namespace structurize::test
