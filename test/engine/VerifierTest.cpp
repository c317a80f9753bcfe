// Each invariant and each rule of the policy, with a plan that breaks it.

#include "engine/Written.h"

#include <gmock/gmock.h>

namespace structurize::test {

using namespace engine;
using testing::HasSubstr;

/// What the verifier says of a sound plan once Damage has changed it.
static std::string flawAfter(const Written &Own,
                             const std::function<void(Plan &)> &Damage) {
  Plan Planned = planNested(Own.Input, {}, nullptr).value();
  EXPECT_EQ(verifyPlan(Planned, Own.Input, {}), std::nullopt);
  Damage(Planned);
  return verifyPlan(Planned, Own.Input, {}).value_or("sound");
}

static std::string flawAfterRedirecting(const Written &Own, unsigned From,
                                        unsigned Number, unsigned To) {
  return flawAfter(Own, [&](Plan &Planned) {
    Planned.Blocks[BlockIndex(From)].Edges.at(Number).To = BlockIndex(To);
  });
}

/// What it says of a plan that was made under other rules.
static std::string flawUnder(const Written &Own, const Policy &Checked,
                             const Policy &Planned = {}) {
  return verifyPlan(planNested(Own.Input, Planned, nullptr).value(), Own.Input,
                    Checked)
      .value_or("sound");
}

static Policy without(bool Policy::*Entry) {
  Policy Rules;
  Rules.*Entry = false;
  return Rules;
}

static Policy without(Allowed Policy::*Entry, Allowed But = Allowed::Never) {
  Policy Rules;
  Rules.*Entry = But;
  return Rules;
}

// PlanTest.cpp shows the plans of most of these graphs.
constexpr const char *IfElse = "a:bc b:d c:d";
constexpr const char *OrElse = "a:tb b:tf t:j f:j";
constexpr const char *TwoLoops = "e:o o:i i:bx b:il l:ox";

TEST(Verifier, JumpsGoForward) {
  EXPECT_THAT(flawAfterRedirecting(IfElse, 2, 0, 1), HasSubstr("goes back"));
  EXPECT_THAT(flawAfterRedirecting(TwoLoops, 4, 1, 1), HasSubstr("goes back"));
}

TEST(Verifier, ConstructsAreEnteredAtTheirStart) {
  for (unsigned InsideOrMerge : {4, 5})
    EXPECT_THAT(flawAfterRedirecting(TwoLoops, 1, 0, InsideOrMerge),
                HasSubstr("enters a construct past its header"));
  EXPECT_THAT(flawAfterRedirecting(TwoLoops, 1, 0, 3),
              HasSubstr("no preheader"));
  EXPECT_THAT(flawAfter(OrElse,
                        [](Plan &Planned) {
                          Planned.Blocks[BlockIndex(2)].Merge = BlockIndex(6);
                        }),
              HasSubstr("no range within the one around it"));
}

TEST(Verifier, JumpsTakeTheOutermostOpenExit) {
  EXPECT_THAT(flawAfterRedirecting(TwoLoops, 3, 1, 7),
              HasSubstr("by no open exit"));
  EXPECT_THAT(flawAfterRedirecting(OrElse, 3, 0, 6),
              HasSubstr("passes its target"));
  EXPECT_THAT(flawAfterRedirecting(OrElse, 4, 0, 5),
              HasSubstr("not take the outermost open exit"));
}

TEST(Verifier, APolicyCanCloseEveryEarlyExit) {
  Policy Checked = without(&Policy::AllowsEarlyExit);
  EXPECT_EQ(flawUnder("e:h h:bx b:h", Checked), "sound");
  EXPECT_THAT(flawUnder("e:h h:bx b:cx c:h", Checked),
              HasSubstr("no second way"));
  EXPECT_THAT(flawUnder("a:bx b:cx c:x", Checked), HasSubstr("no early exit"));
  EXPECT_THAT(flawUnder("e:h h:bx b:h", without(&Policy::AllowsCodeInContinue)),
              HasSubstr("no code in a continue"));
  EXPECT_THAT(flawUnder("a:bc b:cd c:de d:e", without(&Policy::AllowsSelect),
                        Policy::singleExit()),
              HasSubstr("no select"));
}

TEST(Verifier, TheMesaWorkaroundExcusesNoJumpThatItHasNoCauseToStop) {
  const char *Break = "e:a a:tb b:tf t:j f:j j:k k:lm l:m m:ax";
  EXPECT_THAT(flawAfterRedirecting(Break, 5, 0, 6),
              HasSubstr("not take the outermost open exit"));
  const char *Continue = "e:h h:ax a:bj b:cd c:l d:j j:l l:h";
  EXPECT_THAT(flawAfterRedirecting(Continue, 4, 0, 5),
              HasSubstr("not take the outermost open exit"));
}

TEST(Verifier, LanesMeetOnlyWhereAConstructSaysSo) {
  EXPECT_THAT(flawAfterRedirecting(IfElse, 1, 0, 2),
              HasSubstr("no construct says so"));
  EXPECT_THAT(flawAfter("a:xb b:c",
                        [](Plan &Planned) {
                          Planned.Blocks[BlockIndex(0)].Heads = Construct::None;
                        }),
              HasSubstr("has no merge"));
}

TEST(Verifier, LanesReachTheirNode) {
  EXPECT_THAT(flawAfter(IfElse,
                        [](Plan &Planned) {
                          auto &Edges = Planned.Blocks[BlockIndex(0)].Edges;
                          std::swap(Edges[0], Edges[1]);
                        }),
              HasSubstr("misnames"));
  EXPECT_THAT(flawAfter(IfElse,
                        [](Plan &Planned) {
                          Planned.Blocks[BlockIndex(2)] =
                              Planned.Blocks[BlockIndex(1)];
                        }),
              HasSubstr("copies a node"));
  EXPECT_THAT(flawAfter(TwoLoops,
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
  EXPECT_THAT(flawAfter(Irreducible, SwapTargets),
              HasSubstr("other successors"));
  EXPECT_THAT(
      flawAfter(Irreducible,
                [](Plan &Planned) { Planned.Rounds[0].Folded.clear(); }),
      HasSubstr("other successors"));
  auto SpareAnArc = [](Plan &Planned) {
    const std::vector<Node> &Targets =
        Planned.Rounds[0].Multiplexers[0].Targets;
    Planned.Rounds[0].Direct.emplace(Targets[0], Targets[1]);
  };
  EXPECT_THAT(flawAfter(Irreducible, SpareAnArc),
              HasSubstr("other successors"));
  EXPECT_THAT(verifyPlan(planStructure(Written(IfElse).Input, {}).value(),
                         Written("a:bc b:d c:b").Input, {})
                  .value_or("sound"),
              HasSubstr("other successors"));
}

TEST(Verifier, HoldsAPlanToItsPolicy) {
  EXPECT_THAT(flawUnder(OrElse, without(&Policy::AllowsOneCaseSwitch)),
              HasSubstr("no switch with one case"));
  EXPECT_THAT(flawUnder("s:abj a:b b:j", without(&Policy::Fallthrough)),
              HasSubstr("no fallthrough"));
  EXPECT_THAT(
      flawUnder("e:h h:abx a:h b:hx", without(&Policy::LoopExitFromSwitch)),
      HasSubstr("no loop exit from a switch"));
  EXPECT_THAT(flawUnder(TwoLoops, without(&Policy::BranchInContinue)),
              HasSubstr("no branch in a continue construct"));
  EXPECT_THAT(flawUnder(OrElse, without(&Policy::AllowsRunOnceLoop),
                        without(&Policy::AllowsOneCaseSwitch)),
              HasSubstr("no loop that runs once"));
  for (auto Limit : {&Policy::MaxDepth, &Policy::MaxTotalDepth}) {
    Policy Shallow;
    Shallow.*Limit = 1;
    EXPECT_THAT(flawUnder(TwoLoops, Shallow), HasSubstr("too deep"));
  }
  Policy Narrow;
  Narrow.MaxCases = 2;
  EXPECT_THAT(flawUnder("e:abcd a:b b:c c:d d:ax", Narrow),
              HasSubstr("too many cases"));
}

TEST(Verifier, TellsADeclaredShapeFromAnAddedOne) {
  Written Switch("s:abj a:b b:j");
  Policy Rules = without(&Policy::Fallthrough, Allowed::IfDeclared);
  EXPECT_THAT(flawUnder(Switch, Rules), HasSubstr("no fallthrough"));
  Switch['s'].Hint = {MergeHint::Kind::Selection, true, false,
                      Switch.node('j')};
  EXPECT_EQ(flawUnder(Switch, Rules), "sound");
}

TEST(Verifier, FindsALoneArmWithSeveralExits) {
  Written Guarded("s:ar a:cj c:dj d:j");
  Guarded['s'].Hint = {MergeHint::Kind::Selection, true, false,
                       Guarded.node('j')};
  Policy Rules = without(&Policy::LoneArmExits);
  EXPECT_THAT(flawUnder(Guarded, Rules), HasSubstr("a lone arm"));
  EXPECT_EQ(flawUnder(Guarded, Rules, Rules), "sound");
}

TEST(Verifier, FindsTheShapeThatMesaMiscompiles) {
  const char *Shape = "h:arb a:ch b:hd d:ef f:c c:gk g:e e:xk k:x";
  EXPECT_EQ(flawUnder(Shape, {}), "sound");
  EXPECT_THAT(flawUnder(Shape, {}, without(&Policy::AvoidsMesaLostContinue)),
              HasSubstr("a continue crosses two constructs"));
  const char *Switches = "e:h h:sx s:abl a:cdj c:j d:j j:l b:l l:h";
  EXPECT_EQ(flawUnder(Switches, {}), "sound");
  EXPECT_THAT(flawUnder(Switches, {}, without(&Policy::AvoidsMesaLostContinue)),
              HasSubstr("names its merge block"));
}

/// Whatever the verifier lets through has to walk right.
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
      EXPECT_EQ(walkEveryEdge(Planned, Input), "") << Seed;
  }
  EXPECT_GT(Refused, 2000U);
}

TEST(Walk, NoticesAnEdgeThatGoesAstray) {
  Written Own(IfElse);
  Plan Planned = planStructure(Own.Input, {}).value();
  Planned.Blocks[BlockIndex(1)].Edges[0].To = BlockIndex(2);
  EXPECT_EQ(walkEveryEdge(Planned, Own.Input), "1 to 3");
}

TEST(Engine, RefusesADepthThatNothingFits) {
  Policy Rules;
  Rules.MaxDepth = 1;
  EXPECT_FALSE(planStructure(Written("e:h h:abx a:h b:hx").Input, Rules));
}

} // namespace structurize::test
