// Every small graph, and random larger ones with hints, under each policy. Each
// plan is verified and walked.

#include "engine/EveryPlan.h"
#include "engine/Walk.h"

#include <gmock/gmock.h>

#include <algorithm>

namespace structurize::test {
namespace {

using namespace engine;

struct NamedPolicy {
  const char *Name;
  Policy Rules;
};

template <typename T>
Policy with(T Policy::*Entry, T Value, Policy Rules = {}) {
  Rules.*Entry = Value;
  return Rules;
}

class UnderPolicy : public testing::TestWithParam<NamedPolicy> {};

} // namespace

static testing::AssertionResult isRight(const std::optional<Plan> &Planned,
                                        const Problem &Input,
                                        const Policy &Rules) {
  std::string Flaw =
      Planned ? verifyPlan(*Planned, Input, Rules).value_or("") : "no plan";
  if (Flaw.empty())
    Flaw = walkEveryEdge(*Planned, Input);
  if (Flaw.empty())
    return testing::AssertionSuccess();
  testing::AssertionResult Failed = testing::AssertionFailure();
  Failed << Flaw << ", for";
  for (Node From : Input.Graph.nodes())
    for (Node To : Input.Graph.successors(From))
      Failed << " " << From << ">" << To;
  if (Planned)
    Failed << "\n"
           << printPlan(*Planned, Input,
                        [](Node N) { return std::to_string(N); });
  return Failed;
}

static testing::AssertionResult isPlanned(const Problem &Input,
                                          const Policy &Rules) {
  return isRight(planStructure(Input, Rules), Input, Rules);
}

/// Visits each graph of up to Size blocks, all reachable, with up to Width
/// distinct targets each, in every order. Blocks are numbered as they are first
/// named, so that no graph comes twice under other numbers.
static void forEachGraph(Graph &Targets, size_t Block, size_t Size,
                         size_t Width,
                         const std::function<void(const Graph &)> &Visit) {
  if (Block == Targets.size())
    return Visit(Targets);
  forEachGraph(Targets, Block + 1, Size, Width, Visit);
  if (Targets[Block].size() == Width)
    return;
  size_t Named = Targets.size();
  for (uint32_t To = 0; To < std::min(Named + 1, Size); ++To) {
    if (std::count(Targets[Block].begin(), Targets[Block].end(), To) != 0)
      continue;
    Targets.resize(std::max<size_t>(Named, To + 1));
    Targets[Block].push_back(To);
    forEachGraph(Targets, Block, Size, Width, Visit);
    Targets[Block].pop_back();
    Targets.resize(Named);
  }
}

static size_t planEveryGraph(size_t Size, size_t Width, const Policy &Rules) {
  size_t Count = 0;
  Graph Start(1);
  forEachGraph(Start, 0, Size, Width, [&](const Graph &Targets) {
    ++Count;
    if (testing::Test::HasFailure())
      return;
    // The search takes many times as long as the rules, so it gets a sample.
    Problem Input = problemOf(Targets);
    std::optional<Plan> ByRules = planNested(Input, Rules, nullptr);
    if (ByRules) {
      EXPECT_TRUE(isRight(ByRules, Input, Rules));
    }
    if (!ByRules || Count % 17 == 0) {
      EXPECT_TRUE(isPlanned(Input, Rules));
    }
  });
  return Count;
}

TEST_P(UnderPolicy, EverySmallGraphIsPlanned) {
  EXPECT_EQ(planEveryGraph(5, 2, GetParam().Rules), 182178U);
  EXPECT_EQ(planEveryGraph(3, 3, GetParam().Rules), 1569U);
}

TEST(Engine, EveryGraphOfFourBlocksWithSwitchesIsPlanned) {
  EXPECT_EQ(planEveryGraph(4, 3, {}), 373316U);
}

/// Any facts, and merges that are mostly wrong.
static void addRandomFacts(Problem &Input, std::mt19937 &Random) {
  auto AnyBlock = [&] {
    return Random() % 8 == 0 ? NoNode : Node(Random() % Input.Blocks.size());
  };
  for (BlockFacts &Own : Input.Blocks) {
    Own.IsSwitch |= Random() % 16 == 0;
    Own.Lanes.SeesOthers = Random() % 8 == 0;
    Own.HasCall = Random() % 8 == 0;
    Own.SharesAccessChain = Random() % 8 == 0;
    Own.HasSelectablePhis = Random() % 8 != 0;
    Own.HasUndefinablePhis = Own.HasSelectablePhis || Random() % 2 == 0;
    Own.MayFold = Random() % 8 != 0;
    Own.Size = 1 + Random() % 8;
    if (Random() % 8 == 0)
      Own.SelectSize.reset();
    if (Random() % 6 == 0)
      Own.Hint = {MergeHint::Kind::Selection, Random() % 8 != 0,
                  Random() % 4 == 0, AnyBlock()};
    else if (Random() % 6 == 0)
      Own.Hint = {MergeHint::Kind::Loop, Random() % 8 != 0, false, AnyBlock(),
                  AnyBlock()};
  }
}

TEST_P(UnderPolicy, RandomGraphsArePlanned) {
  for (uint32_t Seed = 0; Seed < 5000; ++Seed) {
    Problem Input = problemOf(randomGraph(Seed));
    std::mt19937 Random(Seed);
    if (Seed % 2 == 0)
      addRandomFacts(Input, Random);
    ASSERT_TRUE(isPlanned(Input, GetParam().Rules)) << "\nseed " << Seed;
  }
}

// These are cut into regions.
TEST_P(UnderPolicy, LargeRandomGraphsArePlanned) {
  for (uint32_t Seed = 0; Seed < 40; ++Seed) {
    Problem Input = problemOf(chainOfRandomGraphs(
        Seed, 12, Seed % 4 < 2 ? Chain::Straight : Chain::InLoop));
    std::mt19937 Random(Seed);
    if (Seed % 2 == 0)
      addRandomFacts(Input, Random);
    ASSERT_TRUE(isPlanned(Input, GetParam().Rules)) << "\nseed " << Seed;
  }
}

// The search keeps only the cheap ones.
TEST_P(UnderPolicy, EveryChoiceIsRight) {
  const Policy &Rules = GetParam().Rules;
  for (uint32_t Seed = 0; Seed < 400 && !HasFailure(); ++Seed) {
    std::mt19937 Random(Seed);
    auto Pick = [&](uint32_t Below) { return Random() % Below; };
    Problem Input = problemOf(randomGraph(4 + Pick(7), Seed % 3 * 18, Pick));
    if (Seed % 2 == 0)
      addRandomFacts(Input, Random);
    forEachPlan(Input, Rules, 100, [&](const Plan &Own) {
      EXPECT_TRUE(isRight(Own, Input, Rules)) << "\nseed " << Seed;
    });
  }
}

TEST_P(UnderPolicy, FamiliesArePlanned) {
  for (const Family &Own : families())
    EXPECT_TRUE(isPlanned(problemOf(Own.Make(400)), GetParam().Rules))
        << Own.Name;
}

INSTANTIATE_TEST_SUITE_P(
    , UnderPolicy,
    testing::Values(
        NamedPolicy{"Spirv", {}}, NamedPolicy{"Safe", Policy::safe()},
        NamedPolicy{"SafeWithoutWrappers",
                    with(&Policy::AllowsRunOnceLoop, false, Policy::safe())},
        NamedPolicy{"Portable", Policy::portable()},
        NamedPolicy{"SingleExit", Policy::singleExit()},
        NamedPolicy{"SingleExitAtDepthFour",
                    with(&Policy::MaxDepth, 4U, Policy::singleExit())},
        NamedPolicy{"SingleExitWithShortRows",
                    with(&Policy::MaxNestedGuards, 1U, Policy::singleExit())},
        NamedPolicy{"NoCodeInContinueAndNoSelect",
                    with(&Policy::AllowsCodeInContinue, false,
                         with(&Policy::AllowsSelect, false))},
        NamedPolicy{"BreakPathsAfter", with(&Policy::BreakPathsInside, false)},
        NamedPolicy{"DepthFour", with(&Policy::MaxDepth, 4U)},
        NamedPolicy{"TwoCases", with(&Policy::MaxCases, 2U)},
        NamedPolicy{"NoOneCaseSwitch",
                    with(&Policy::AllowsOneCaseSwitch, false)},
        NamedPolicy{"NoFallthrough",
                    with(&Policy::Fallthrough, Allowed::Never)},
        NamedPolicy{"NoLoopExitFromSwitch",
                    with(&Policy::LoopExitFromSwitch, Allowed::Never)},
        NamedPolicy{"NoBranchInContinue",
                    with(&Policy::BranchInContinue, Allowed::Never)},
        NamedPolicy{"NoMesaWorkaround",
                    with(&Policy::AvoidsMesaLostContinue, false)}),
    [](const auto &Info) { return Info.param.Name; });

} // namespace structurize::test
