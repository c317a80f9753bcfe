// Named shapes, random graphs and the limits, through the whole tool.

#include "spirv/check/Constructs.h"
#include "spirv/report/FlagTests.h"
#include "support/Effort.h"
#include "support/Fixture.h"
#include "support/SoundDriver.h"

#include "llvm/Support/FormatVariadic.h"

namespace structurize::test {

/// Lifts the program and, if it terminates, checks that a driver computes from
/// the result what the graph predicts.
static void expectPrediction(const Program &Shader,
                             const api::Options &Options) {
  Words Output = lift(Shader.binary(), Options).Binary;
  if (!Shader.terminates())
    return;
  if (!driverIsSound())
    GTEST_SKIP() << UnsoundDriver;
  std::vector<uint32_t> Expected = Shader.predict();
  std::vector<uint32_t> Buffer = execute(Output);
  Buffer.resize(Expected.size());
  EXPECT_EQ(Buffer, Expected);
}

static size_t countFlagTests(const Words &Input, const Words &Output) {
  Module Before = parsed(Input);
  Module After = parsed(Output);
  const Function &F = After.functions().front();
  return llvm::count_if(F.Graph.nodes(), [&](Node Block) {
    return testsFlag(Before, After, F, Block);
  });
}

namespace {

struct NamedShape {
  const char *Name;
  /// The graph, in the notation of parseGraph.
  const char *Edges;
  /// How many branches on a flag the default form adds.
  size_t FlagTests = 0;
};

class Shape : public testing::TestWithParam<NamedShape> {};
class RandomGraphs : public testing::TestWithParam<uint32_t> {};

} // namespace

TEST_P(Shape, ComputesTheSameInEveryForm) {
  Program Shader(parseGraph(GetParam().Edges));
  for (const api::Options &Options : {{}, SingleExit, Portable, AllPasses})
    expectPrediction(Shader, Options);
  expectTextRoundTrip(Shader.binary());
  for (const api::Options &Options : {{}, SingleExit, {.max_depth = 4}})
    expectSameWordsInFullDetail(Shader.binary(), Options);
  Words Output = lift(Shader.binary()).Binary;
  EXPECT_EQ(countFlagTests(Shader.binary(), Output), GetParam().FlagTests);
  EXPECT_LE(countDecisions(Output),
            countDecisions(Shader.binary()) + GetParam().FlagTests);
  if (GetParam().FlagTests == 0) {
    EXPECT_EQ(countDecisions(Output), countDecisions(Shader.binary()));
  }
}

INSTANTIATE_TEST_SUITE_P(
    , Shape,
    testing::Values(
        NamedShape{"IfThen", "a:bc b:c"}, NamedShape{"IfElse", "a:bc b:d c:d"},
        NamedShape{"Guards", "a:xb b:yc c:zd"}, NamedShape{"While", "a:bx b:a"},
        NamedShape{"DoWhile", "a:b b:ax"}, NamedShape{"SelfLoop", "a:ax"},
        NamedShape{"GuardedDoWhile", "g:ax a:b b:ax"},
        NamedShape{"BreakContinueReturn", "h:ax a:kb k:x b:lc c:rd d:l l:h"},
        NamedShape{"TwoBackEdges", "h:ab a:hx b:hx"},
        NamedShape{"OrElse", "a:tb b:tf t:j f:j"},
        NamedShape{"AndThen", "a:bj b:cj c:j"},
        NamedShape{"CrossingJumps", "a:bc b:de c:de d:j e:j", 1},
        NamedShape{"Fallthrough", "s:abcj a:b b:c c:j", 2},
        NamedShape{"FallIntoDefault", "s:bac a:b b:c c:j", 1},
        NamedShape{"SharedCases", "s:abab a:j b:j"},
        NamedShape{"SameTargetTwice", "a:bb b:ccc"},
        NamedShape{"SwitchInLoop", "h:sx s:abl a:j b:jx j:l l:h", 2},
        NamedShape{"SwitchHeadsLoop", "h:abx a:h b:hx", 1},
        NamedShape{"LeavePastSwitch", "a:sb s:cdx c:j d:j j:x b:x", 1},
        NamedShape{"EndlessLoop", "a:a"},
        NamedShape{"EndlessOrReturn", "a:bx b:b"},
        NamedShape{"DeadCycle", "a:x b:c c:bx"},
        NamedShape{"BreakTwoLoops", "o:i i:bx b:il l:ox"},
        NamedShape{"ContinueOuterLoop", "o:ix i:bl b:oi l:o"},
        NamedShape{"Irreducible", "e:ab a:bx b:ax", 1},
        NamedShape{"ThreeEntries", "e:abc a:bx b:c c:ax", 2},
        NamedShape{"IrreducibleInLoop", "h:ab a:bl b:ax l:h", 1},
        NamedShape{"DuffsDevice", "s:abcd a:b b:c c:d d:ax", 3},
        // The switches in the last cycle have unreachable merge blocks.
        NamedShape{"CycleBeforeTheLatch",
                   "a:jbgh b:dgcf c:d d:e f:bh g:l h:i i:j j:kkl k:a l:imi m:l",
                   7},
        // MLIR's own transformCFGToSCF mishandles this graph: it moves operands
        // while it iterates over their uses.
        NamedShape{"NestedIrreducibleCycles",
                   "a:b b:c c:dace e:fd f:gdh h:gij j:dbk k:lmn n:lam l:dc m:i "
                   "i:co o:gke g:f d:d",
                   8},
        // Mesa loses a continue from a switch inside a one-target switch.
        NamedShape{"ContinueFromTwoSwitches",
                   "h:arb a:ch b:hd d:ef f:c c:gk g:e e:xk k:x", 3},
        NamedShape{"SwitchInLoopInCase",
                   "a:db b:ec d:fg f:hd h:gi g:i i:jc c:e e:d j:kil k:xl l:x",
                   4}),
    [](const auto &Info) { return Info.param.Name; });

TEST_P(RandomGraphs, ComputeThePrediction) {
  for (uint32_t Seed : llvm::seq(GetParam(), GetParam() + sampleSize(30))) {
    SCOPED_TRACE(Seed);
    Program Shader(randomGraph(Seed));
    expectPrediction(Shader, {});
    expectPrediction(Shader, Seed % 2 == 0 ? SingleExit : AllPasses);
  }
}

TEST_P(RandomGraphs, MayBranchOnConstants) {
  for (uint32_t Seed : llvm::seq(GetParam(), GetParam() + sampleSize(20))) {
    SCOPED_TRACE(Seed);
    Graph Targets = randomGraph(Seed);
    Program Shader(Targets);
    for (uint32_t Block = Seed % 3; Block < Targets.size(); Block += 3)
      Shader.Decided[Block] = 0;
    expectPrediction(Shader, Seed % 2 == 0 ? SingleExit : AllPasses);
    lift(Shader.binary());
    lift(Shader.binary(), Portable);
    for (auto &[Block, Further] : Shader.Decided)
      Further = 1;
    lift(Shader.binary(), AllPasses);
  }
}

static unsigned depthOf(const Words &Binary) {
  Module M = parsed(Binary);
  return DeclaredConstructs(M, M.functions().front()).depth();
}

TEST_P(RandomGraphs, AreProvedUnderEveryOption) {
  for (uint32_t Seed : llvm::seq(GetParam(), GetParam() + sampleSize(150))) {
    SCOPED_TRACE(Seed);
    Program Shader(randomGraph(Seed));
    Shader.ReconvergesMaximally = hasCurrentTools() && Seed % 2 == 0;
    Words Input = Shader.binary();
    Words Output = lift(Input).Binary;
    EXPECT_EQ(lift(Input).Binary, Output) << "not deterministic";
    EXPECT_EQ(lift(Output).Binary, Output) << "a structured module changed";
    lift(Output, {.force = true});
    expectTextRoundTrip(Input, Seed % 4 == 0 ? SingleExit : api::Options());
    lift(Input, SingleExit);
    lift(Input, Portable);
    lift(Input, {.loop_exits = api::LoopExits::After});
    unsigned Limit = 3 + Seed % 6;
    EXPECT_LE(depthOf(lift(Input, {.max_depth = Limit}).Binary), Limit);
    std::mt19937 Random(Seed);
    lift(stripMerges(Output, [&] { return Random() % 2 == 0; }));
  }
}

TEST_P(RandomGraphs, KeepTheDepthThroughThePasses) {
  for (uint32_t Seed : llvm::seq(GetParam(), GetParam() + sampleSize(150))) {
    Graph Targets = randomGraph(Seed);
    Program Shader(Targets);
    for (uint32_t Block = Seed % 5; Block < Targets.size(); Block += 5)
      Shader.Decided[Block] = Seed % 2;
    api::Options Options = AllPasses;
    Options.max_depth = 4 + Seed % 3;
    EXPECT_LE(depthOf(lift(Shader.binary(), Options).Binary), Options.max_depth)
        << Seed;
  }
}

INSTANTIATE_TEST_SUITE_P(, RandomGraphs, testing::Values(0, 1000, 2000));

TEST(Hints, LoopThatNeverRepeatsMayReturnAtOnce) {
  Program Shader(parseGraph("a: b:c"));
  Shader.Merges[0] = "OpLoopMerge %1001 %1002 None";
  EXPECT_EQ(count(lift(Shader.binary()).Binary, Op::OpLoopMerge), 1U);
}

TEST(Flags, TakeTheNumbersOfEarlierOnes) {
  Program Shader(familyGraph("loop-nests", 400));
  Words Input = Shader.binary();
  EXPECT_LE(count(lift(Input).Binary, Op::OpConstant),
            count(Input, Op::OpConstant) + 2);
  expectPrediction(Shader, {});
}

TEST(Flags, OfCyclesStayApartFromThatOfADispatchLoopAroundThem) {
  for (uint32_t Pieces : llvm::seq(4U, 24U)) {
    SCOPED_TRACE(Pieces);
    for (Chain Shape : {Chain::Straight, Chain::InLoop})
      for (unsigned Depth : {3U, 4U})
        EXPECT_NO_THROW(
            lift(Program(chainOfRandomGraphs(Pieces, Pieces, Shape)).binary(),
                 {.max_depth = Depth}));
  }
}

TEST(Limits, FamiliesStayWithinTheDefaultDepth) {
  for (const Family &GraphFamily : families()) {
    SCOPED_TRACE(GraphFamily.Name);
    Words Input = Program(GraphFamily.Make(3000)).binary();
    Words Output = lift(Input, {.validate = false}).Binary;
    EXPECT_LE(depthOf(Output), 64U);
    EXPECT_LE(Output.size(), 3 * Input.size());
  }
}

TEST(Limits, RowsOfAnyExitsAreCutUp) {
  for (uint32_t Seed : llvm::seq(sampleSize(12))) {
    SCOPED_TRACE(Seed);
    Graph Targets = chainOfRandomGraphs(100 * Seed, 80, Chain::InLoop);
    auto Latch = static_cast<uint32_t>(Targets.size() - 2);
    std::mt19937 Random(Seed);
    for (uint32_t Block : llvm::seq(2U, Latch))
      if (Targets[Block].size() == 1 && Targets[Block][0] != Latch) {
        uint32_t Kind = Random() % (1 + Seed % 3);
        Targets[Block].push_back(Kind == 2 ? Targets.size() : Latch + Kind);
        if (Kind == 2)
          Targets.emplace_back();
      }
    Words Output = lift(Program(Targets).binary(), {.validate = false}).Binary;
    lift(stripMerges(Output, [&] { return Random() % 2 == 0; }),
         {.portable = Seed % 2 == 0, .validate = false});
    EXPECT_LE(depthOf(Output), 64U);
  }
}

TEST(Limits, GuardsStayFlat) {
  auto DepthWith = [](uint32_t Guards, unsigned Limit) {
    Words Input = Program(familyGraph("early-returns", 2 * Guards)).binary();
    Words Output = lift(Input, {.max_depth = Limit, .validate = false}).Binary;
    EXPECT_EQ(countFlagTests(Input, Output), 0U);
    return depthOf(Output);
  };
  EXPECT_EQ(DepthWith(60, 0), 1U);
  EXPECT_EQ(DepthWith(1100, 0), 3U);
  EXPECT_EQ(DepthWith(1100, 1), 1U);
  Words Input = Program(familyGraph("early-returns", 2200)).binary();
  EXPECT_LE(depthOf(lift(Input, SingleExit).Binary), 16U);
}

TEST(Limits, DeepLoopsBecomeADispatchLoop) {
  for (uint32_t Depth : {60U, 3000U}) {
    Graph Nest(2 * Depth + 1);
    for (uint32_t Level : llvm::seq(Depth)) {
      Nest[Level] = {Level + 1};
      Nest[Depth + Level] = {Depth - 1 - Level, Depth + Level + 1};
    }
    unsigned Reached =
        depthOf(lift(Program(Nest).binary(), {.validate = false}).Binary);
    EXPECT_LE(Reached, 64U);
    EXPECT_TRUE(Depth > 64 || Reached == Depth);
  }
}

TEST(Limits, DeepSelectionsGoFlat) {
  constexpr uint32_t Depth = 40;
  Graph Nest(2 * Depth + 1);
  for (uint32_t Level : llvm::seq(Depth)) {
    Nest[Level] = {Level + 1, 2 * Depth - Level};
    Nest[Depth + Level] = {Depth + Level + 1};
  }
  Program Shader(Nest);
  EXPECT_EQ(depthOf(lift(Shader.binary()).Binary), Depth);
  EXPECT_LE(depthOf(lift(Shader.binary(), {.max_depth = 8}).Binary), 8U);
  expectPrediction(Shader, {.max_depth = 8});
}

TEST(Limits, AResultPastTheInputLimitsIsProved) {
  constexpr uint32_t First = 10;
  constexpr uint32_t Last = First + 130000;
  std::string Text =
      "OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450 "
      "%1 = OpTypeVoid %2 = OpTypeFunction %1 %3 = OpTypeBool %4 = "
      "OpSpecConstantTrue %3 %5 = OpFunction %1 None %2\n";
  for (uint32_t Loop : llvm::seq(First, Last))
    Text += llvm::formatv("%{0} = OpLabel OpBranchConditional %4 %{0} %{1}\n",
                          Loop, Loop + 1);
  Text += llvm::formatv("%{0} = OpLabel OpReturn OpFunctionEnd", Last);
  Words Input = llvm::cantFail(assemble(Text, SPV_ENV_UNIVERSAL_1_3));
  Words Output = lift(Input, {.validate = false}).Binary;
  EXPECT_EQ(api::check(Output), api::Status::Unsupported);
}

TEST(Limits, WideSwitchesAreSplit) {
  constexpr uint32_t Cases = 20000;
  Graph Star(Cases + 1);
  for (uint32_t Case = 1; Case <= Cases; ++Case)
    Star[0].push_back(Case);
  EXPECT_EQ(count(lift(Program(Star).binary(), {.validate = false}).Binary,
                  Op::OpSwitch),
            2U);
}

TEST(Limits, WidePhisBecomeVariables) {
  // Two targets share a loop's merge block, which then has too many
  // predecessors.
  constexpr uint32_t Tests = 34000;
  Graph Row(Tests + 3);
  for (uint32_t From : llvm::seq(Tests))
    Row[From] = {From + 1, Tests + 1 + From % 2};
  Row[Tests] = {0};
  Words Input = Program(Row).binary();
  Words Output = lift(Input, {.loop_exits = api::LoopExits::After,
                              .max_depth = 4,
                              .validate = false})
                     .Binary;
  EXPECT_GT(count(Output, Op::OpVariable), count(Input, Op::OpVariable));
}

} // namespace structurize::test
