// Each invariant and each rule of the policy, with a plan that breaks it.

#include "engine/TextProblem.h"

#include <gmock/gmock.h>

namespace structurize::test {

using namespace engine;
using testing::HasSubstr;

/// The verifier's message for a sound plan once Damage has changed it, or
/// "sound".
static std::string verdictAfter(const TextProblem &Example,
                                const std::function<void(Plan &)> &Damage) {
  Plan Planned = planNested(Example.Input, {}, /*Chosen=*/nullptr).value();
  EXPECT_EQ(verifyPlan(Planned, Example.Input, {}), std::nullopt);
  Damage(Planned);
  return verifyPlan(Planned, Example.Input, {}).value_or("sound");
}

static std::string verdictAfterRedirecting(const TextProblem &Example,
                                           unsigned From, unsigned EdgeNumber,
                                           unsigned To) {
  return verdictAfter(Example, [&](Plan &Planned) {
    Planned.Blocks[BlockIndex(From)].Edges.at(EdgeNumber).To = BlockIndex(To);
  });
}

/// The verifier's message for a plan that was made under other rules than it is
/// checked against, or "sound".
static std::string verdictUnder(const TextProblem &Example,
                                const Policy &VerifyRules,
                                const Policy &PlanRules = {}) {
  return verifyPlan(
             planNested(Example.Input, PlanRules, /*Chosen=*/nullptr).value(),
             Example.Input, VerifyRules)
      .value_or("sound");
}

static Policy without(bool Policy::*Entry) {
  Policy Rules;
  Rules.*Entry = false;
  return Rules;
}

static Policy without(Allowed Policy::*Entry, Allowed Where = Allowed::Never) {
  Policy Rules;
  Rules.*Entry = Where;
  return Rules;
}

// PlanTest.cpp shows the plans of most of these graphs.
constexpr const char *IfElse = "a:bc b:d c:d";
constexpr const char *OrElse = "a:tb b:tf t:j f:j";
constexpr const char *TwoLoops = "e:o o:i i:bx b:il l:ox";

TEST(Verifier, JumpsGoForward) {
  EXPECT_THAT(verdictAfterRedirecting(IfElse, 2, 0, 1), HasSubstr("goes back"));
  EXPECT_THAT(verdictAfterRedirecting(TwoLoops, 4, 1, 1),
              HasSubstr("goes back"));
}

TEST(Verifier, ConstructsAreEnteredAtTheirStart) {
  for (unsigned InsideOrMerge : {4, 5})
    EXPECT_THAT(verdictAfterRedirecting(TwoLoops, 1, 0, InsideOrMerge),
                HasSubstr("enters a construct past its header"));
  EXPECT_THAT(verdictAfterRedirecting(TwoLoops, 1, 0, 3),
              HasSubstr("no preheader"));
  EXPECT_THAT(verdictAfter(OrElse,
                           [](Plan &Planned) {
                             Planned.Blocks[BlockIndex(2)].Merge =
                                 BlockIndex(6);
                           }),
              HasSubstr("no range within the one around it"));
}

TEST(Verifier, JumpsTakeTheOutermostOpenExit) {
  EXPECT_THAT(verdictAfterRedirecting(TwoLoops, 3, 1, 7),
              HasSubstr("by no open exit"));
  EXPECT_THAT(verdictAfterRedirecting(OrElse, 3, 0, 6),
              HasSubstr("passes its target"));
  EXPECT_THAT(verdictAfterRedirecting(OrElse, 4, 0, 5),
              HasSubstr("not take the outermost open exit"));
}

TEST(Verifier, APolicyCanCloseEveryEarlyExit) {
  Policy Checked = without(&Policy::AllowsEarlyExit);
  EXPECT_EQ(verdictUnder("e:h h:bx b:h", Checked), "sound");
  EXPECT_THAT(verdictUnder("e:h h:bx b:cx c:h", Checked),
              HasSubstr("no second way"));
  EXPECT_THAT(verdictUnder("a:bx b:cx c:x", Checked),
              HasSubstr("no early exit"));
  EXPECT_THAT(
      verdictUnder("e:h h:bx b:h", without(&Policy::AllowsCodeInContinue)),
      HasSubstr("no code in a continue"));
  EXPECT_THAT(verdictUnder("a:bc b:cd c:de d:e", without(&Policy::AllowsSelect),
                           Policy::singleExit()),
              HasSubstr("no select"));
}

TEST(Verifier, APolicyCanAskForOnlyIfLoopAndBreak) {
  for (auto [Entry, Example, Message] :
       {std::tuple(&Policy::AllowsIfBreak, "a:bx b:cx c:x", "within an arm"),
        std::tuple(&Policy::AllowsContinue, "e:h h:bx b:hc c:h", "no continue"),
        std::tuple(&Policy::AllowsCodeInSwitch, "s:abj a:j b:j",
                   "no code in a switch")}) {
    EXPECT_THAT(verdictUnder(Example, without(Entry)), HasSubstr(Message));
    Policy Rules = without(Entry);
    Rules.forbidSwitches();
    EXPECT_EQ(verdictUnder(Example, Rules, Rules), "sound");
  }
}

TEST(Verifier, APolicyCanAskForDoWhileLoops) {
  Policy DoWhile = Policy::singleExit();
  DoWhile.AllowsCodeAfterLoopTest = false;
  EXPECT_EQ(verdictUnder("e:h h:hx", DoWhile, Policy::singleExit()), "sound");
  EXPECT_THAT(verdictUnder("e:h h:bx b:h", DoWhile, Policy::singleExit()),
              HasSubstr("no code after a loop's test"));
  DoWhile.MaxDepth = 1;
  EXPECT_THAT(verdictUnder("e:h h:hx", DoWhile, Policy::singleExit()),
              HasSubstr("test nests too deep"));
}

TEST(Verifier, TheMesaWorkaroundExcusesNoJumpThatItHasNoCauseToStop) {
  const char *Break = "e:a a:tb b:tf t:j f:j j:k k:lm l:m m:ax";
  EXPECT_THAT(verdictAfterRedirecting(Break, 5, 0, 6),
              HasSubstr("not take the outermost open exit"));
  const char *Continue = "e:h h:ax a:bj b:cd c:l d:j j:l l:h";
  EXPECT_THAT(verdictAfterRedirecting(Continue, 4, 0, 5),
              HasSubstr("not take the outermost open exit"));
}

TEST(Verifier, LanesMeetOnlyWhereAConstructSaysSo) {
  EXPECT_THAT(verdictAfterRedirecting(IfElse, 1, 0, 2),
              HasSubstr("no construct says so"));
  EXPECT_THAT(verdictAfter("a:xb b:c",
                           [](Plan &Planned) {
                             Planned.Blocks[BlockIndex(0)].Heads =
                                 Construct::None;
                           }),
              HasSubstr("has no merge"));
}

TEST(Verifier, LanesReachTheirNode) {
  EXPECT_THAT(verdictAfter(IfElse,
                           [](Plan &Planned) {
                             auto &Edges = Planned.Blocks[BlockIndex(0)].Edges;
                             std::swap(Edges[0], Edges[1]);
                           }),
              HasSubstr("misnames"));
  EXPECT_THAT(verdictAfter(IfElse,
                           [](Plan &Planned) {
                             Planned.Blocks[BlockIndex(2)] =
                                 Planned.Blocks[BlockIndex(1)];
                           }),
              HasSubstr("copies a node"));
  EXPECT_THAT(verdictAfter(TwoLoops,
                           [](Plan &Planned) {
                             for (uint32_t &Flag : Planned.Flags)
                               Flag = 0;
                           }),
              HasSubstr("a flag that names two nodes"));
}

TEST(Verifier, TheGraphIsWhatTheRoundsMakeOfTheInput) {
  const char *Irreducible = "e:ab a:bx b:ax";
  auto SwapTargets = [](Plan &Planned) {
    std::vector<Node> &Targets = Planned.Rounds[0].Multiplexers[0].Targets;
    std::swap(Targets[0], Targets[1]);
  };
  EXPECT_THAT(verdictAfter(Irreducible, SwapTargets),
              HasSubstr("other successors"));
  EXPECT_THAT(
      verdictAfter(Irreducible,
                   [](Plan &Planned) { Planned.Rounds[0].Folded.clear(); }),
      HasSubstr("other successors"));
  auto SpareAnArc = [](Plan &Planned) {
    const std::vector<Node> &Targets =
        Planned.Rounds[0].Multiplexers[0].Targets;
    Planned.Rounds[0].Direct.emplace(Targets[0], Targets[1]);
  };
  EXPECT_THAT(verdictAfter(Irreducible, SpareAnArc),
              HasSubstr("other successors"));
  EXPECT_THAT(verifyPlan(planStructure(TextProblem(IfElse).Input, {}).value(),
                         TextProblem("a:bc b:d c:b").Input, {})
                  .value_or("sound"),
              HasSubstr("other successors"));
}

TEST(Verifier, HoldsAPlanToItsPolicy) {
  EXPECT_THAT(verdictUnder(OrElse, without(&Policy::AllowsOneCaseSwitch)),
              HasSubstr("no switch with one case"));
  EXPECT_THAT(verdictUnder("s:abj a:b b:j", without(&Policy::Fallthrough)),
              HasSubstr("no fallthrough"));
  EXPECT_THAT(
      verdictUnder("e:h h:abx a:h b:hx", without(&Policy::LoopExitFromSwitch)),
      HasSubstr("no loop exit from a switch"));
  EXPECT_THAT(verdictUnder(TwoLoops, without(&Policy::BranchInContinue)),
              HasSubstr("no branch in a continue construct"));
  EXPECT_THAT(verdictUnder(OrElse, without(&Policy::AllowsRunOnceLoop),
                           without(&Policy::AllowsOneCaseSwitch)),
              HasSubstr("no loop that runs once"));
  for (auto Limit : {&Policy::MaxDepth, &Policy::MaxTotalDepth}) {
    Policy Shallow;
    Shallow.*Limit = 1;
    EXPECT_THAT(verdictUnder(TwoLoops, Shallow), HasSubstr("too deep"));
  }
  Policy Narrow;
  Narrow.MaxCases = 2;
  EXPECT_THAT(verdictUnder("e:abcd a:b b:c c:d d:ax", Narrow),
              HasSubstr("too many cases"));
}

TEST(Verifier, TellsADeclaredShapeFromAnAddedOne) {
  TextProblem Switch("s:abj a:b b:j");
  Policy Rules = without(&Policy::Fallthrough, Allowed::IfDeclared);
  EXPECT_THAT(verdictUnder(Switch, Rules), HasSubstr("no fallthrough"));
  Switch['s'].Hint = {MergeHint::Kind::Selection, /*NamesBlocks=*/true,
                      /*HasControl=*/false, Switch.node('j')};
  EXPECT_EQ(verdictUnder(Switch, Rules), "sound");
}

TEST(Verifier, FindsALoneArmWithSeveralExits) {
  TextProblem Guarded("s:ar a:cj c:dj d:j");
  Guarded['s'].Hint = {MergeHint::Kind::Selection, /*NamesBlocks=*/true,
                       /*HasControl=*/false, Guarded.node('j')};
  Policy Rules = without(&Policy::LoneArmExits);
  EXPECT_THAT(verdictUnder(Guarded, Rules), HasSubstr("a lone arm"));
  EXPECT_EQ(verdictUnder(Guarded, Rules, Rules), "sound");
}

TEST(Verifier, FindsTheShapeThatMesaMiscompiles) {
  const char *Shape = "h:arb a:ch b:hd d:ef f:c c:gk g:e e:xk k:x";
  EXPECT_EQ(verdictUnder(Shape, {}), "sound");
  EXPECT_THAT(verdictUnder(Shape, {}, without(&Policy::AvoidsMesaLostContinue)),
              HasSubstr("a continue crosses two constructs"));
  const char *Switches = "e:h h:sx s:abl a:cdj c:j d:j j:l b:l l:h";
  EXPECT_EQ(verdictUnder(Switches, {}), "sound");
  EXPECT_THAT(
      verdictUnder(Switches, {}, without(&Policy::AvoidsMesaLostContinue)),
      HasSubstr("names its merge block"));
}

/// A damaged plan that the verifier accepts must still take each lane to its
/// block.
TEST(Verifier, PassesNoRedirectedEdgeThatGoesAstray) {
  size_t Refused = 0;
  for (uint32_t Seed = 0; Seed < 3000; ++Seed) {
    Problem Input = problemOf(randomGraph(Seed));
    Plan Planned = planStructure(Input, {}).value();
    std::mt19937 Random(Seed);
    auto AnyBlock = [&] {
      return BlockIndex(Random() % Planned.Blocks.size());
    };
    std::vector<Edge> &Edges = Planned.Blocks[AnyBlock()].Edges;
    if (Edges.empty())
      continue;
    Edge &Changed = Edges[Random() % Edges.size()];
    Changed.To = AnyBlock();
    if (verifyPlan(Planned, Input, {}))
      ++Refused;
    else
      EXPECT_EQ(walkEveryEdge(Planned, Input), std::nullopt) << Seed;
  }
  EXPECT_GT(Refused, 2000U);
}

TEST(Walk, NoticesAnEdgeThatGoesAstray) {
  TextProblem Example(IfElse);
  Plan Planned = planStructure(Example.Input, {}).value();
  Planned.Blocks[BlockIndex(1)].Edges[0].To = BlockIndex(2);
  EXPECT_EQ(walkEveryEdge(Planned, Example.Input), "1 to 3");
}

TEST(Engine, RefusesADepthThatNothingFits) {
  Policy Rules;
  Rules.MaxDepth = 1;
  EXPECT_FALSE(planStructure(TextProblem("e:h h:abx a:h b:hx").Input, Rules));
}

} // namespace structurize::test
