// What the search for fewer flags may choose, and what it goes by.

#include "engine/Cost.h"
#include "engine/EveryPlan.h"
#include "engine/Written.h"

#include <gmock/gmock.h>

namespace structurize::test {

using namespace engine;

static uint64_t takenIn(const Plan &Planned, const Problem &Input) {
  return countBranchesTaken(Planned, estimateTraffic(Input));
}

static Graph smallGraph(uint32_t Seed) {
  std::mt19937 Random(Seed);
  auto Pick = [&](uint32_t Below) { return Random() % Below; };
  return randomGraph(5 + Pick(4), Seed % 3 * 18, Pick);
}

TEST(Cost, IsTheBranchesThatLanesTake) {
  Written Own("a:bc b:cd c:e d:e");
  // All take a's branch, and half of them b's.
  Plan Planned = planStructure(Own.Input, {}).value();
  EXPECT_EQ(takenIn(Planned, Own.Input), OneRun * 3 / 2);
  Own['a'].Weights = {1, 3};
  EXPECT_EQ(takenIn(Planned, Own.Input), OneRun * 5 / 4);
}

TEST(Cost, InnerLoopsWeighMore) {
  Written Own("e:a a:bx b:c c:bd d:a");
  Traffic Arcs = estimateTraffic(Own.Input);
  auto Into = [&](char From, char To) {
    return Arcs.at({Own.node(From), Own.node(To)});
  };
  EXPECT_GT(Into('a', 'b'), Into('e', 'a'));
  EXPECT_GT(Into('b', 'c'), 2 * Into('a', 'b'));
}

TEST(Search, ComesWithinThreePercentOfTheFloor) {
  uint64_t ByRules = 0;
  uint64_t Searched = 0;
  uint64_t Floor = 0;
  for (uint32_t Seed = 0; Seed < 150; ++Seed) {
    Problem Input = problemOf(smallGraph(Seed));
    uint64_t Least = UINT64_MAX;
    if (!forEachPlan(Input, {}, 500, [&](const Plan &Own) {
          Least = std::min(Least, takenIn(Own, Input));
        }))
      continue;
    Floor += Least;
    ByRules += takenIn(planNested(Input, {}, nullptr).value(), Input);
    Searched += takenIn(planStructure(Input, {}).value(), Input);
  }
  EXPECT_GT(ByRules, Floor * 103 / 100);
  EXPECT_LE(Searched, Floor * 103 / 100);
}

TEST(Search, GainsNearlyAsMuchInALargeFunctionAsInItsPieces) {
  Policy Rules = Policy::safe();
  auto GainIn = [&](const Graph &Targets, const Traffic &Arcs) {
    Problem Input = problemOf(Targets);
    auto Taken = [&](const std::optional<Plan> &Planned) {
      return static_cast<double>(countBranchesTaken(Planned.value(), Arcs));
    };
    return Taken(planNested(Input, Rules, nullptr)) -
           Taken(planStructure(Input, Rules));
  };
  constexpr uint32_t Pieces = 120;
  double Apart = 0;
  Traffic OfAll = trafficOfChain(Pieces, [&](const Graph &Piece) {
    Traffic Arcs = estimateTraffic(problemOf(Piece));
    Apart += GainIn(Piece, Arcs);
    return Arcs;
  });
  ASSERT_GT(Apart, 10 * OneRun);
  for (Chain Shape : {Chain::Straight, Chain::InLoop})
    EXPECT_GT(GainIn(chainOfRandomGraphs(0, Pieces, Shape), OfAll),
              0.7 * Apart);
}

TEST(Search, FollowsBranchWeights) {
  Written Own("e:ab a:bx b:ax");
  auto DirectArcs = [&](char Hot, char Cold) {
    Own['e'].MayFold = false;
    Own['e'].Weights = {Hot == 'a' ? 99 : 1, Hot == 'a' ? 1 : 99};
    Own[Hot].Weights = {1, 1};
    Own[Cold].Weights = {1, 99};
    return planStructure(Own.Input, {}).value().Rounds.front().Direct;
  };
  auto Only = [&](char From, char To) {
    return testing::ElementsAre(std::pair(Own.node(From), Own.node(To)));
  };
  EXPECT_THAT(DirectArcs('a', 'b'), Only('a', 'b'));
  EXPECT_THAT(DirectArcs('b', 'a'), Only('b', 'a'));
}

TEST(Search, LeavesAPlanWithoutFlags) {
  for (const char *Text :
       {"a:bc b:d c:d", "e:h h:bx b:ly l:h y:x", "s:abj a:b b:j"}) {
    Written Own(Text);
    EXPECT_EQ(Own.print(planStructure(Own.Input, {}).value()),
              Own.print(planNested(Own.Input, {}, nullptr).value()));
  }
}

TEST(Search, GivesUpNoMerge) {
  auto CountKept = [](const std::optional<Plan> &Planned) {
    return std::count_if(Planned.value().Blocks.begin(),
                         Planned.value().Blocks.end(),
                         [](const PlannedBlock &Own) { return Own.IsKept; });
  };
  for (uint32_t Seed = 0; Seed < 5000; ++Seed) {
    Problem Input = problemOf(smallGraph(Seed));
    std::mt19937 Random(Seed);
    for (BlockFacts &Own : Input.Blocks)
      Own.Hint = {MergeHint::Kind::Selection, true, false,
                  Node(Random() % Input.Blocks.size())};
    ASSERT_GE(CountKept(planStructure(Input, {})),
              CountKept(planNested(Input, {}, nullptr)))
        << "seed " << Seed;
  }
}

TEST(Search, ChoosesNoLoopsWhereLanesCouldTell) {
  Written Own("e:ab a:bx b:ay x:z y:z");
  auto Offered = [&] {
    Choices Made;
    planNested(Own.Input, {}, &Made);
    std::set<Choice> Kinds;
    for (auto [Point, Options] : Made.Offered)
      Kinds.insert(Point.first);
    return Kinds;
  };
  EXPECT_THAT(Offered(),
              testing::IsSupersetOf({Choice::DirectEntry, Choice::MainExit}));
  Own['x'].Lanes.SeesOthers = true;
  EXPECT_THAT(Offered(),
              testing::Each(testing::AllOf(testing::Ne(Choice::DirectEntry),
                                           testing::Ne(Choice::MainExit))));
}

} // namespace structurize::test
