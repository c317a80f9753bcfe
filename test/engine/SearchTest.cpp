// Tests the cost model, and what the search for cheaper plans may choose.

#include "engine/Cost.h"
#include "engine/EveryPlan.h"
#include "engine/TextProblem.h"

#include <gmock/gmock.h>

namespace structurize::test {

using namespace engine;

static uint64_t branchesTakenIn(const Plan &Planned, const Problem &Input) {
  return countBranchesTaken(Planned, estimateArcFrequencies(Input));
}

static Graph smallGraph(uint32_t Seed) {
  std::mt19937 Random(Seed);
  auto Pick = [&](uint32_t Below) { return Random() % Below; };
  return randomGraph(5 + Pick(4), Seed % 3 * 18, Pick);
}

TEST(Cost, IsTheBranchesThatLanesTake) {
  TextProblem Function("a:bc b:cd c:e d:e");
  // All lanes take a's branch, and half of them take b's.
  Plan Planned = planStructure(Function.Input, {}).value();
  EXPECT_EQ(branchesTakenIn(Planned, Function.Input), EntryFrequency * 3 / 2);
  Function['a'].Weights = {1, 3};
  EXPECT_EQ(branchesTakenIn(Planned, Function.Input), EntryFrequency * 5 / 4);
}

TEST(Cost, InnerLoopsWeighMore) {
  TextProblem Function("e:a a:bx b:c c:bd d:a");
  ArcFrequencies Frequencies = estimateArcFrequencies(Function.Input);
  auto FrequencyOf = [&](char From, char To) {
    return Frequencies.at({Function.node(From), Function.node(To)});
  };
  EXPECT_GT(FrequencyOf('a', 'b'), FrequencyOf('e', 'a'));
  EXPECT_GT(FrequencyOf('b', 'c'), 2 * FrequencyOf('a', 'b'));
}

// The floor is the cost of the best plan that any choices give.
TEST(Search, ComesWithinThreePercentOfTheFloor) {
  uint64_t Heuristic = 0;
  uint64_t Searched = 0;
  uint64_t Floor = 0;
  for (uint32_t Seed = 0; Seed < 150; ++Seed) {
    Problem Input = problemOf(smallGraph(Seed));
    uint64_t Least = UINT64_MAX;
    if (!forEachPlan(Input, {}, 500, [&](const Plan &Planned) {
          Least = std::min(Least, branchesTakenIn(Planned, Input));
        }))
      continue;
    Floor += Least;
    Heuristic += branchesTakenIn(planNested(Input, {}, nullptr).value(), Input);
    Searched += branchesTakenIn(planStructure(Input, {}).value(), Input);
  }
  EXPECT_GT(Heuristic, Floor * 103 / 100);
  EXPECT_LE(Searched, Floor * 103 / 100);
}

TEST(Search, GainsNearlyAsMuchInALargeFunctionAsInItsPieces) {
  Policy Rules = Policy::safe();
  auto GainIn = [&](const Graph &Targets, const ArcFrequencies &Frequencies) {
    Problem Input = problemOf(Targets);
    auto Taken = [&](const std::optional<Plan> &Planned) {
      return static_cast<double>(
          countBranchesTaken(Planned.value(), Frequencies));
    };
    return Taken(planNested(Input, Rules, nullptr)) -
           Taken(planStructure(Input, Rules));
  };
  constexpr uint32_t Pieces = 120;
  double GainInPieces = 0;
  ArcFrequencies ChainFrequencies =
      trafficOfChain(Pieces, [&](const Graph &Piece) {
        ArcFrequencies Frequencies = estimateArcFrequencies(problemOf(Piece));
        GainInPieces += GainIn(Piece, Frequencies);
        return Frequencies;
      });
  ASSERT_GT(GainInPieces, 10 * EntryFrequency);
  for (Chain Shape : {Chain::Straight, Chain::InLoop})
    EXPECT_GT(GainIn(chainOfRandomGraphs(0, Pieces, Shape), ChainFrequencies),
              0.7 * GainInPieces);
}

TEST(Search, FollowsBranchWeights) {
  TextProblem Function("e:ab a:bx b:ax");
  auto DirectArcs = [&](char Hot, char Cold) {
    Function['e'].MayFold = false;
    Function['e'].Weights = {Hot == 'a' ? 99 : 1, Hot == 'a' ? 1 : 99};
    Function[Hot].Weights = {1, 1};
    Function[Cold].Weights = {1, 99};
    return planStructure(Function.Input, {}).value().Rounds.front().Direct;
  };
  auto Only = [&](char From, char To) {
    return testing::ElementsAre(
        std::pair(Function.node(From), Function.node(To)));
  };
  EXPECT_THAT(DirectArcs('a', 'b'), Only('a', 'b'));
  EXPECT_THAT(DirectArcs('b', 'a'), Only('b', 'a'));
}

TEST(Search, LeavesAPlanWithoutFlags) {
  for (const char *Text :
       {"a:bc b:d c:d", "e:h h:bx b:ly l:h y:x", "s:abj a:b b:j"}) {
    TextProblem Function(Text);
    EXPECT_EQ(Function.print(planStructure(Function.Input, {}).value()),
              Function.print(planNested(Function.Input, {}, nullptr).value()));
  }
}

TEST(Search, GivesUpNoMerge) {
  auto CountKept = [](const std::optional<Plan> &Planned) {
    return std::count_if(
        Planned.value().Blocks.begin(), Planned.value().Blocks.end(),
        [](const PlannedBlock &Block) { return Block.IsKept; });
  };
  for (uint32_t Seed = 0; Seed < 5000; ++Seed) {
    Problem Input = problemOf(smallGraph(Seed));
    std::mt19937 Random(Seed);
    for (BlockFacts &Facts : Input.Blocks)
      Facts.Hint = {MergeHint::Kind::Selection, /*NamesBlocks=*/true,
                    /*HasControl=*/false, Node(Random() % Input.Blocks.size())};
    ASSERT_GE(CountKept(planStructure(Input, {})),
              CountKept(planNested(Input, {}, nullptr)))
        << "seed " << Seed;
  }
}

TEST(Search, ChoosesNoLoopsWhereLanesCouldTell) {
  TextProblem Function("e:ab a:bx b:ay x:z y:z");
  auto Offered = [&] {
    Choices Chosen;
    planNested(Function.Input, {}, &Chosen);
    std::set<Choice> Kinds;
    for (auto [Point, Options] : Chosen.Offered)
      Kinds.insert(Point.first);
    return Kinds;
  };
  EXPECT_THAT(Offered(),
              testing::IsSupersetOf({Choice::DirectEntry, Choice::MainExit}));
  Function['x'].Lanes.SeesOthers = true;
  EXPECT_THAT(Offered(),
              testing::Each(testing::AllOf(testing::Ne(Choice::DirectEntry),
                                           testing::Ne(Choice::MainExit))));
}

} // namespace structurize::test
