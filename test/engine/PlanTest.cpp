// Small graphs, each with its plan. TextProblem.h explains how the graphs are
// written, and source/engine/PrintPlan.cpp how the plans are.

#include "engine/TextProblem.h"

#include <gmock/gmock.h>

namespace structurize::test {

using namespace engine;

/// Verifies the plan, walks each edge through it, and returns it printed.
static std::string checked(const Plan &Planned, const TextProblem &Function,
                           const Policy &Rules) {
  EXPECT_EQ(verifyPlan(Planned, Function.Input, Rules), std::nullopt);
  EXPECT_EQ(walkEveryEdge(Planned, Function.Input), std::nullopt);
  return "\n" + Function.print(Planned);
}

static std::string planOf(const TextProblem &Function,
                          const Policy &Rules = {}) {
  return checked(planStructure(Function.Input, Rules).value(), Function, Rules);
}

/// Returns the plan without the search, as a graph too large for that gets it.
static std::string heuristicPlanOf(const TextProblem &Function,
                                   const Policy &Rules = {}) {
  return checked(planNested(Function.Input, Rules, nullptr).value(), Function,
                 Rules);
}

TEST(Plan, IfThen) {
  EXPECT_EQ(planOf("a:bc b:c"), R"(
0: a; selection to 2; branch 1 (b), 2 (c)
  1: b; branch 2 (c)
2: c; end
)");
}

TEST(Plan, IfElse) {
  EXPECT_EQ(planOf("a:bc b:d c:d"), R"(
0: a; selection to 3; branch 1 (b), 2 (c)
  1: b; branch 3 (d)
  2: c; branch 3 (d)
3: d; end
)");
}

TEST(Plan, GuardsDoNotNest) {
  EXPECT_EQ(planOf("a:xb b:yc"), R"(
0: a; selection to 2; branch 1 (x), 2 (b)
  1: x; end
2: b; selection to 4; branch 3 (y), 4 (c)
  3: y; end
4: c; end
)");
}

TEST(Plan, While) {
  EXPECT_EQ(planOf("e:h h:bx b:h"), R"(
0: e; branch 1 (h)
1: h; loop to 3, continue 2; branch 2 (b), 3 (x)
  2: b; branch 1 (h)
3: x; end
)");
}

TEST(Plan, DoWhile) {
  EXPECT_EQ(planOf("e:b b:l l:bx"), R"(
0: e; branch 1 (b)
1: b; loop to 3, continue 2; branch 2 (l)
  2: l; branch 1 (b), 3 (x)
3: x; end
)");
}

TEST(Plan, Fallthrough) {
  EXPECT_EQ(planOf("s:abj a:b b:j"), R"(
0: s; switch to 3; branch 1 (a), 2 (b), 3 (j)
  1: a; branch 2 (b)
  2: b; branch 3 (j)
3: j; end
)");
}

TEST(Plan, PortableHasNoFallthrough) {
  EXPECT_EQ(heuristicPlanOf("s:abcj a:b b:j c:j", Policy::portable()), R"(
0: s; jump 1 (s)
1: loop to 9, continue 8; jump 2 (s)
  2: switch to 6; branch of s 4 (a), 6 (b), 3 (c), 5 (j)
    3: c; branch 6 (j)
    4: a; branch 6 (b)
    5: jump 6 (j)
  6: test 7 (b=0), 9 (j)
  7: b; branch 9 (j)
  8: jump 1 (?)
9: j; end
)");
}

TEST(Plan, ForwardJumpBreaksFromAOneCaseSwitch) {
  EXPECT_EQ(planOf("a:tb b:tf t:j f:j"), R"(
0: a; jump 1 (a)
1: switch to 6; jump 2 (a)
  2: selection to 5; branch of a 5 (t), 3 (b)
    3: b; branch 5 (t), 4 (f)
    4: f; branch 6 (j)
  5: t; branch 6 (j)
6: j; end
)");
}

TEST(Plan, PortableJumpsForwardFromALoop) {
  EXPECT_EQ(planOf("a:tb b:tf t:j f:j", Policy::portable()), R"(
0: a; jump 1 (a)
1: loop to 7, continue 6; jump 2 (a)
  2: selection to 5; branch of a 5 (t), 3 (b)
    3: b; branch 5 (t), 4 (f)
    4: f; branch 7 (j)
  5: t; branch 7 (j)
  6: jump 1 (?)
7: j; end
)");
}

TEST(Plan, BreakOfTwoLoopsTakesAFlag) {
  EXPECT_EQ(heuristicPlanOf("e:o o:i i:bx b:il l:ox"), R"(
0: e; branch 1 (o)
1: o; loop to 7, continue 6; branch 2 (i)
  2: jump 3 (i)
  3: i; loop to 5, continue 4; branch 4 (b), 5 (x)
    4: b; branch 3 (i), 5 (l)
  5: test 6 (l=1), 7 (x)
  6: l; branch 1 (o), 7 (x)
7: x; end
)");
}

TEST(Plan, IrreducibleCycleGetsAMultiplexer) {
  EXPECT_EQ(heuristicPlanOf("e:ab a:bx b:ax"), R"(
+1 multiplexes b a
e folds to a jump
0: e; branch 1 (+1)
1: loop to 6, continue 5; jump 2 (+1)
  2: +1; selection to 4; branch 3 (b), 4 (a)
    3: b; branch 5 (+1), 6 (x)
  4: a; branch 5 (+1), 6 (x)
  5: jump 1 (+1)
6: x; end
)");
}

TEST(Plan, SearchTakesAnEdgePastTheMultiplexer) {
  EXPECT_EQ(planOf("e:ab a:bx b:ax"), R"(
+1 multiplexes b a
a goes straight to b
e folds to a jump
0: e; branch 1 (+1)
1: +1; loop to 4, continue 3; branch 3 (b), 2 (a)
  2: a; branch 3 (b), 4 (x)
  3: b; branch 1 (+1), 4 (x)
4: x; end
)");
}

TEST(Plan, SearchDropsAWrapperThatSavesNothing) {
  EXPECT_EQ(planOf("s:abcj a:b b:j c:j", Policy::portable()), R"(
0: s; switch to 4; branch 2 (a), 4 (b), 1 (c), 3 (j)
  1: c; branch 4 (j)
  2: a; branch 4 (b)
  3: jump 4 (j)
4: selection to 6; test 5 (b=0), 6 (j)
  5: b; branch 6 (j)
6: j; end
)");
}

TEST(Plan, SearchKeepsLongCodeAfterItsLoops) {
  TextProblem Function("e:o o:i i:bx b:il l:ox");
  EXPECT_THAT(planOf(Function), testing::Not(testing::HasSubstr("test")));
  Function['x'].Size = 100;
  EXPECT_THAT(planOf(Function), testing::ContainsRegex("\n[0-9]+: x; end"));
}

TEST(Plan, BranchThatCannotFoldGetsAForwarder) {
  TextProblem Function("e:ab a:bx b:ax");
  Function['e'].HasSelectableOperands = false;
  EXPECT_EQ(heuristicPlanOf(Function), R"(
+1 multiplexes b a
+2 forwards e to b
0: e; selection to 2; branch 2 (+1), 1 (+2)
  1: +2; branch 2 (+1)
2: jump 3 (+1)
3: loop to 8, continue 7; jump 4 (+1)
  4: +1; selection to 6; branch 5 (b), 6 (a)
    5: b; branch 7 (+1), 8 (x)
  6: a; branch 7 (+1), 8 (x)
  7: jump 3 (+1)
8: x; end
)");
}

TEST(Plan, WideMultiplexerIsAChain) {
  Policy Rules;
  Rules.MaxCases = 2;
  EXPECT_EQ(heuristicPlanOf("e:abcd a:b b:c c:d d:ax", Rules), R"(
+1 +2 multiplexes d a b c
+3 forwards e to b
+4 forwards e to c
+5 forwards e to d
0: e; switch to 4; branch 4 (+1), 1 (+3), 2 (+4), 3 (+5)
  1: +3; branch 4 (+1)
  2: +4; branch 4 (+1)
  3: +5; branch 4 (+1)
4: jump 5 (+1)
5: loop to 14, continue 13; jump 6 (+1)
  6: +1; switch to 12; branch 7 (+2), 11 (d), 12 (a)
    7: +2; switch to 10; branch 8 (c), 9 (b)
      8: c; branch 13 (+1)
      9: jump 10 (b)
    10: b; branch 13 (+1)
    11: d; branch 13 (+1), 14 (x)
  12: a; branch 13 (+1)
  13: jump 5 (+1)
14: x; end
)");
}

TEST(Plan, TakesRepeatedArcsDeadBlocksAndABranchToTheStart) {
  EXPECT_EQ(planOf("a:bb b:ax d:db"), R"(
0: +1; branch 1 (a)
1: a; loop to 3, continue 2; branch 2 (b)
  2: b; branch 1 (a), 3 (x)
3: x; end
)");
}

TEST(Plan, ValidMergeIsKept) {
  TextProblem Function("a:xb b:k");
  Function['a'].Hint = {MergeHint::Kind::Selection, /*NamesBlocks=*/true,
                        /*HasControl=*/false, Function.node('k')};
  EXPECT_EQ(planOf(Function), R"(
0: a; kept selection to 3; branch 1 (x), 2 (b)
  1: x; end
  2: b; branch 3 (k)
3: k; end
)");
}

TEST(Plan, MainExitTakesNothingFromADeclaredLoop) {
  // The outer loop's only way out is x, which is in the inner one.
  TextProblem Function("e:o o:i i:bm b:xl l:i m:o");
  Function['i'].Hint = {MergeHint::Kind::Loop, /*NamesBlocks=*/true,
                        /*HasControl=*/false, Function.node('m'),
                        Function.node('l')};
  EXPECT_EQ(heuristicPlanOf(Function), R"(
0: e; branch 1 (o)
1: o; loop to 9, continue 8; branch 2 (i)
  2: jump 3 (i)
  3: i; kept loop to 7, continue 6; branch 4 (b), 7 (m)
    4: b; branch 5 (x), 6 (l)
    5: x; end
    6: l; branch 3 (i)
  7: m; branch 8 (o)
  8: jump 1 (o)
9: unreachable
)");
}

TEST(Plan, WrongMergeIsIgnored) {
  TextProblem Function("a:bc b:j c:j");
  Function['b'].Hint = {MergeHint::Kind::Loop, /*NamesBlocks=*/true,
                        /*HasControl=*/false, Function.node('j')};
  EXPECT_EQ(planOf(Function), R"(
0: a; selection to 3; branch 1 (b), 2 (c)
  1: b; branch 3 (j)
  2: c; branch 3 (j)
3: j; end
)");
}

TEST(Plan, BreakPathStandsInside) {
  TextProblem Function("e:h h:lx l:bh b:x");
  Function['b'].Lanes.SeesOthers = true;
  EXPECT_EQ(planOf(Function), R"(
0: e; branch 1 (h)
1: h; loop to 5, continue 4; branch 2 (l), 5 (x)
  2: l; branch 3 (b), 4 (h)
  3: b; branch 5 (x)
  4: jump 1 (h)
5: x; end
warning: b is on a break path
)");
}

TEST(Plan, IndexHoldsABlockWhateverTheNumbersOfTheNodes) {
  auto PlanWithIndex = [](const char *Text, Node LaneFacts::*Since) {
    TextProblem Function(Text);
    Function['x'].Lanes.NeedsUniformValue = true;
    Function['x'].Lanes.*Since = Function.node('h');
    return planOf(Function);
  };
  const char *InOrder = "e:a a:h h:lx l:h x:y";
  EXPECT_NE(PlanWithIndex(InOrder, &LaneFacts::UniformSince), planOf(InOrder));
  for (auto Since : {&LaneFacts::UniformSince, &LaneFacts::PerhapsUniformSince})
    EXPECT_EQ(PlanWithIndex("e:a x:y l:h a:h h:lx", Since),
              PlanWithIndex(InOrder, &LaneFacts::UniformSince));
}

TEST(Plan, BreakPathMayStandAfter) {
  TextProblem Function("e:h h:lx l:bh b:x");
  Function['b'].Lanes.SeesOthers = true;
  Policy Rules;
  Rules.BreakPathsInside = false;
  EXPECT_EQ(planOf(Function, Rules), R"(
0: e; branch 1 (h)
1: h; loop to 3, continue 2; branch 2 (l), 3 (x)
  2: l; branch 3 (b), 1 (h)
3: selection to 5; test 4 (b=1), 5 (x)
  4: b; branch 5 (x)
5: x; end
warning: b is on a break path
)");
}

TEST(Plan, DeepSelectionsGoFlat) {
  Policy Rules;
  Rules.MaxDepth = 2;
  EXPECT_EQ(planOf("a:bx b:cy c:dz d:z z:y y:x", Rules), R"(
0: a; select 1 (?)
1: selection to 3; test 2 (b=0), 3 (x)
  2: b; select 3 (?)
3: selection to 5; test 4 (c=0), 5 (?)
  4: c; select 5 (?)
5: selection to 7; test 6 (d=0), 7 (?)
  6: d; branch 7 (z)
7: selection to 9; test 8 (z=3), 9 (?)
  8: z; branch 9 (y)
9: selection to 11; test 10 (y=2), 11 (x)
  10: y; branch 11 (x)
11: x; end
)");
}

TEST(Plan, DeepLoopsBecomeADispatchLoop) {
  TextProblem Function("e:a a:b b:c c:cd d:bf f:ax");
  Function['c'].Lanes.SeesOthers = true;
  Policy Rules;
  Rules.MaxDepth = 2;
  EXPECT_EQ(planOf(Function, Rules), R"(
+1 multiplexes b c
+2 multiplexes a +1
0: e; branch 1 (+2)
1: loop to 12, continue 11; jump 2 (+2)
  2: +2; select 3 (?)
  3: selection to 5; test 4 (a=0), 5 (+1)
    4: a; branch 11 (+2)
  5: +1; select 6 (?)
  6: selection to 8; test 7 (b=0), 8 (c)
    7: b; branch 11 (+2)
  8: c; branch 11 (+2), 9 (d)
  9: d; branch 11 (+2), 10 (f)
  10: f; branch 11 (+2), 12 (x)
  11: jump 1 (+2)
12: x; end
warning: c is in a dispatch loop
warning: c is in a dispatch loop
)");
}

TEST(Plan, WithoutEarlyExitsALoopHasOneTest) {
  EXPECT_EQ(heuristicPlanOf("e:h h:bx b:cx c:h", Policy::singleExit()), R"(
0: e; branch 1 (h)
1: loop to 7, continue 6; jump 2 (h)
  2: h; selection to 4; branch 3 (b), 4 (x)
    3: b; select 4 (?)
  4: test 5 (c=1), 7 (x)
  5: c; branch 6 (h)
  6: jump 1 (h)
7: x; end
)");
}

TEST(Plan, WithoutEarlyExitsARowOfGuardsIsBroken) {
  Policy Rules = Policy::singleExit();
  Rules.MaxNestedGuards = 1;
  EXPECT_EQ(heuristicPlanOf("s:ax a:bx b:cx c:dx d:ex e:x", Rules), R"(
0: s; selection to 2; branch 1 (a), 2 (x)
  1: a; select 2 (?)
2: selection to 6; test 3 (b=1), 6 (x)
  3: b; selection to 5; branch 4 (c), 5 (x)
    4: c; select 5 (?)
  5: jump 6 (?)
6: selection to 10; test 7 (d=1), 10 (x)
  7: d; selection to 9; branch 8 (e), 9 (x)
    8: e; branch 9 (x)
  9: jump 10 (x)
10: x; end
)");
}

TEST(Plan, ATrueNestIsNoRowOfGuards) {
  Policy Rules = Policy::singleExit();
  Rules.MaxNestedGuards = 1;
  EXPECT_THAT(heuristicPlanOf("a:bz b:cy c:dx d:ew e:w w:x x:y y:z", Rules),
              testing::Not(testing::HasSubstr("?")));
}

} // namespace structurize::test
