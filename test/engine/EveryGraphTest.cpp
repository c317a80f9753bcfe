// Every small graph, and random larger ones with hints, under each policy. Each
// plan is verified and walked.

#include "engine/EveryPlan.h"
#include "engine/Problems.h"
#include "engine/Walk.h"
#include "support/Effort.h"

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

/// The policy for a tree that has only if, loop and break.
Policy ifLoopBreak() {
  Policy Rules = Policy::portable();
  Rules.forbidSwitches();
  Rules.AllowsIfBreak = Rules.AllowsContinue = false;
  Rules.AllowsCodeInContinue = Rules.AllowsSelect = false;
  return Rules;
}

class UnderPolicy : public testing::TestWithParam<NamedPolicy> {};

} // namespace

static testing::AssertionResult isRight(const std::optional<Plan> &Planned,
                                        const Problem &Input,
                                        const Policy &Rules) {
  std::optional<std::string> Error =
      Planned ? verifyPlan(*Planned, Input, Rules) : "no plan";
  if (!Error)
    Error = walkEveryEdge(*Planned, Input);
  if (!Error)
    return testing::AssertionSuccess();
  testing::AssertionResult Failed = testing::AssertionFailure();
  Failed << *Error << ", for";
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
  size_t BlockCount = Targets.size();
  for (uint32_t To = 0; To < std::min(BlockCount + 1, Size); ++To) {
    if (std::count(Targets[Block].begin(), Targets[Block].end(), To) != 0)
      continue;
    Targets.resize(std::max<size_t>(BlockCount, To + 1));
    Targets[Block].push_back(To);
    forEachGraph(Targets, Block, Size, Width, Visit);
    Targets[Block].pop_back();
    Targets.resize(BlockCount);
  }
}

static size_t planEveryGraph(size_t Size, size_t Width, const Policy &Rules) {
  size_t Count = 0;
  Graph Start(1);
  forEachGraph(Start, 0, Size, Width, [&](const Graph &Targets) {
    ++Count;
    if (testing::Test::HasFailure() || !isSampled(Count))
      return;
    // Searching for a cheaper plan takes many times as long as planning once,
    // so only a sample of the graphs goes through the search.
    Problem Input = problemOf(Targets);
    std::optional<Plan> ByRules = planNested(Input, Rules, /*Chosen=*/nullptr);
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

/// Gives the blocks random facts, and merge hints that are mostly wrong.
static void addRandomFacts(Problem &Input, std::mt19937 &Random) {
  auto AnyBlock = [&] {
    return Random() % 8 == 0 ? NoNode : Node(Random() % Input.Blocks.size());
  };
  for (BlockFacts &Facts : Input.Blocks) {
    Facts.IsSwitch |= Random() % 16 == 0;
    Facts.Lanes.SeesOthers = Random() % 8 == 0;
    Facts.HasCall = Random() % 8 == 0;
    Facts.SharesAccessChain = Random() % 8 == 0;
    Facts.HasSelectablePhis = Random() % 8 != 0;
    Facts.HasUndefinablePhis = Facts.HasSelectablePhis || Random() % 2 == 0;
    Facts.MayFold = Random() % 8 != 0;
    Facts.Size = 1 + Random() % 8;
    if (Random() % 8 == 0)
      Facts.HasSelectableOperands = false;
    if (Random() % 6 == 0)
      Facts.Hint = {MergeHint::Kind::Selection,
                    /*NamesBlocks=*/Random() % 8 != 0,
                    /*HasControl=*/Random() % 4 == 0, AnyBlock()};
    else if (Random() % 6 == 0)
      Facts.Hint = {MergeHint::Kind::Loop, /*NamesBlocks=*/Random() % 8 != 0,
                    /*HasControl=*/false, AnyBlock(), AnyBlock()};
  }
}

TEST_P(UnderPolicy, RandomGraphsArePlanned) {
  for (uint32_t Seed = 0; Seed < sampleSize(5000); ++Seed) {
    Problem Input = problemOf(randomGraph(Seed));
    std::mt19937 Random(Seed);
    if (Seed % 2 == 0)
      addRandomFacts(Input, Random);
    ASSERT_TRUE(isPlanned(Input, GetParam().Rules)) << "\nseed " << Seed;
  }
}

// These are large enough for the search to cut them into regions.
TEST_P(UnderPolicy, LargeRandomGraphsArePlanned) {
  for (uint32_t Seed = 0; Seed < sampleSize(40); ++Seed) {
    Problem Input = problemOf(chainOfRandomGraphs(
        Seed, 12, Seed % 4 < 2 ? Chain::Straight : Chain::InLoop));
    std::mt19937 Random(Seed);
    if (Seed % 2 == 0)
      addRandomFacts(Input, Random);
    ASSERT_TRUE(isPlanned(Input, GetParam().Rules)) << "\nseed " << Seed;
  }
}

// The search keeps only the cheapest plans, so the other tests never see the
// rest.
TEST_P(UnderPolicy, EveryChoiceIsRight) {
  const Policy &Rules = GetParam().Rules;
  for (uint32_t Seed = 0; Seed < sampleSize(400) && !HasFailure(); ++Seed) {
    std::mt19937 Random(Seed);
    auto Pick = [&](uint32_t Below) { return Random() % Below; };
    Problem Input = problemOf(randomGraph(4 + Pick(7), Seed % 3 * 18, Pick));
    if (Seed % 2 == 0)
      addRandomFacts(Input, Random);
    forEachPlan(Input, Rules, 100, [&](const Plan &Planned) {
      EXPECT_TRUE(isRight(Planned, Input, Rules)) << "\nseed " << Seed;
    });
  }
}

TEST_P(UnderPolicy, FamiliesArePlanned) {
  for (const Family &Shape : families())
    EXPECT_TRUE(isPlanned(problemOf(Shape.Make(400)), GetParam().Rules))
        << Shape.Name;
}

INSTANTIATE_TEST_SUITE_P(
    , UnderPolicy,
    testing::Values(
        NamedPolicy{"Spirv", {}}, NamedPolicy{"Safe", Policy::safe()},
        NamedPolicy{"SafeWithoutWrappers",
                    with(&Policy::AllowsRunOnceLoop, false, Policy::safe())},
        NamedPolicy{"Portable", Policy::portable()},
        NamedPolicy{"SingleExit", Policy::singleExit()},
        NamedPolicy{"DoWhile", with(&Policy::AllowsCodeAfterLoopTest, false,
                                    Policy::singleExit())},
        NamedPolicy{"DoWhileAtDepthFour",
                    with(&Policy::MaxDepth, 4U,
                         with(&Policy::AllowsCodeAfterLoopTest, false,
                              Policy::singleExit()))},
        NamedPolicy{"SingleExitAtDepthFour",
                    with(&Policy::MaxDepth, 4U, Policy::singleExit())},
        NamedPolicy{"SingleExitWithShortRows",
                    with(&Policy::MaxNestedGuards, 1U, Policy::singleExit())},
        NamedPolicy{"NoCodeInContinueAndNoSelect",
                    with(&Policy::AllowsCodeInContinue, false,
                         with(&Policy::AllowsSelect, false))},
        NamedPolicy{"IfLoopBreak", ifLoopBreak()},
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
