// Seeded graphs in the cf dialect, judged by what they do once they are lifted.

#include "target/scf/CfFunctionWriter.h"
#include "target/scf/Interpreter.h"

#include <gmock/gmock.h>

namespace structurize::test {

static LiftedCfFunction liftAndCompare(const Graph &Targets, uint32_t Seed,
                                       unsigned MaxDepth = 64,
                                       unsigned ReturnKinds = 1) {
  std::string Text = CfFunctionWriter(Targets, Seed, ReturnKinds).run();
  LiftedCfFunction Function(Text, {.maxDepth = MaxDepth});
  for (int64_t Argument = 1; Argument <= 12; ++Argument)
    EXPECT_EQ(Function.findDifference(Argument * 7919, 200), std::nullopt)
        << "seed " << Seed;
  EXPECT_LE(Function.count("cf."), ReturnKinds == 1 ? 0U : 1U)
      << "seed " << Seed;
  EXPECT_EQ(Function.count("scf.execute_region") +
                Function.count("builtin.unreal"),
            0U);
  return Function;
}

TEST(Scf, RandomGraphsDoWhatTheyDid) {
  for (uint32_t Seed = 0; Seed < 900 && !HasFailure(); ++Seed) {
    std::mt19937 Random(Seed);
    auto Pick = [&](uint32_t Below) { return Random() % Below; };
    Graph Targets =
        Seed % 2 == 0 ? randomGraph(Seed) : reducibleGraph(3 + Pick(30), Pick);
    // Redirecting some blocks at random makes endless loops and dead blocks.
    for (std::vector<uint32_t> &Next : Targets)
      if (Seed % 7 == 0 && Pick(6) == 0)
        Next = {static_cast<uint32_t>(Pick(Targets.size()))};
    liftAndCompare(Targets, Seed, Seed % 5 == 0 ? 4 + Pick(5) : 64,
                   Seed % 4 == 3 ? 3 : 1);
  }
}

TEST(Scf, ConvergentOpsChangeNothingForOneLane) {
  for (uint32_t Seed = 0; Seed < 600 && !HasFailure(); ++Seed) {
    std::mt19937 Random(Seed);
    auto Pick = [&](uint32_t Below) { return Random() % Below; };
    Graph Targets = Seed % 2 == 0 ? randomGraph(2 + Pick(12), 40, Pick)
                                  : reducibleGraph(3 + Pick(20), Pick);
    CfFunctionWriter Writer(Targets, Seed, 1);
    for (uint32_t Left = 1 + Pick(4); Left != 0; --Left)
      Writer.Convergent[Pick(Targets.size())] =
          Pick(3) == 0 ? "subgroup_reduce" : "barrier";
    LiftedCfFunction Function(
        Writer.run(),
        {.loopExits = std::array{"", "inside", "after"}.at(Pick(3)),
         .guessLanes = true});
    for (int64_t Argument = 1; Argument <= 12; ++Argument)
      EXPECT_EQ(Function.findDifference(Argument * 7919, 200), std::nullopt)
          << "seed " << Seed;
    EXPECT_EQ(Function.count("cf."), 0U) << "seed " << Seed;
  }
}

TEST(Scf, FamiliesDoWhatTheyDidAndStayShallow) {
  for (const Family &Shape : families())
    for (unsigned MaxDepth : {4, 64})
      EXPECT_LT(liftAndCompare(Shape.Make(400), 1, MaxDepth).depth(), 24U)
          << Shape.Name;
}

TEST(Scf, RowsOfGuardsDoNotNestAsDeepAsTheyAreLong) {
  // Each pattern is repeated in a row. Its last block is the first of the next.
  for (const char *Guard :
       {"a:bc", "a:bc b:d c:de d:", "a:bc c:bd b:", "a:bc b:cd d: c:e",
        "a:b b:cd c:eb e: d:f", "a:bcd", "a:bc b: c:de d:f e:f"}) {
    Graph Piece = parseGraph(Guard), Targets;
    for (uint32_t Base = 0; Base < 600; Base = Targets.size())
      for (const std::vector<uint32_t> &Successors : llvm::drop_end(Piece))
        for (uint32_t &To : Targets.emplace_back(Successors))
          To += Base;
    Targets.emplace_back();
    EXPECT_LT(liftAndCompare(Targets, 2).depth(), 24U) << Guard;
  }
}

TEST(Scf, GuardsThatShareCleanupCodeAreARowToo) {
  constexpr uint32_t Guards = 60, Labels = 10;
  Graph Targets;
  for (uint32_t Guard : llvm::seq(Guards))
    Targets.push_back({Guard + 1, Guards + Labels - Guard * Labels / Guards});
  for (uint32_t Label : llvm::seq(Labels))
    Targets.push_back({Guards + Label + 1});
  Targets.emplace_back();
  EXPECT_LT(liftAndCompare(Targets, 3).depth(), 16U);
}

TEST(Scf, SwitchesBecomeIfsIfAsked) {
  for (uint32_t Seed = 0; Seed < 200 && !HasFailure(); ++Seed) {
    Graph Targets = Seed % 20 == 0 ? familyGraph("state-machine", 20 + Seed)
                                   : randomGraph(Seed);
    LiftedCfFunction Function(
        CfFunctionWriter(Targets, Seed, 1).run(),
        {.maxDepth = Seed % 3 == 0 ? 4U : 0U, .indexSwitch = false});
    for (int64_t Argument = 1; Argument <= 12; ++Argument)
      EXPECT_EQ(Function.findDifference(Argument * 7919, 200), std::nullopt)
          << "seed " << Seed;
    EXPECT_EQ(Function.count("scf.index_switch"), 0U) << "seed " << Seed;
  }
}

TEST(Scf, ArmsDoNotAllYieldWhatOneOfThemDefines) {
  constexpr size_t Cases = 300;
  LiftedCfFunction Function(switchWithOneRichArm(Cases));
  for (int64_t Stride : {1, 7, 101, 299, 300})
    EXPECT_EQ(Function.findDifference({Stride}, 3 * Cases), std::nullopt);
  EXPECT_LT(Function.countOperands(), 50 * Cases);
}

} // namespace structurize::test
