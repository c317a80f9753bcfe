// Tests that the prover is sound. Structured modules are damaged in small ways,
// and a mutant that the prover still accepts must compute what the input does.
// Handwritten pairs of functions then cover the differences that it must name.

#include "oracle/Oracle.h"
#include "spirv/prove/GuardRowIndex.h"
#include "support/Fixture.h"
#include "support/SoundDriver.h"

namespace structurize::test {

using Mutation = std::function<void(Words &)>;

/// Adds the mutations of one instruction: swapping targets or operands,
/// changing a constant, and dropping a store or moving it up. Zero and One are
/// the ids of those integer constants.
static void addMutations(const Module &M, const Instruction &I, Id Zero, Id One,
                         std::vector<Mutation> &Into) {
  ptrdiff_t At = I.Begin - M.words().data();
  auto Size = static_cast<ptrdiff_t>(I.size());
  auto Swap = [&](ptrdiff_t A, ptrdiff_t B) {
    if (I[A] != I[B])
      Into.emplace_back([=](Words &W) { std::swap(W[At + A], W[At + B]); });
  };
  if (I.is(Op::OpBranchConditional))
    Swap(2, 3);
  if (I.is(Op::OpSwitch) && Size > 3)
    Swap(2, 4);
  if (I.is(Op::OpSelect))
    Swap(4, 5);
  if (I.is(Op::OpPhi))
    for (ptrdiff_t Word = 3; Word < Size; Word += 2)
      if (M.typeOf(Zero) == I.Type)
        Into.emplace_back([=](Words &W) {
          W[At + Word] = W[At + Word] == Zero ? One : Zero;
        });
  if (I.is(Op::OpIEqual))
    Into.emplace_back(
        [=](Words &W) { W[At + 4] = W[At + 4] == Zero ? One : Zero; });
  if (I.is(Op::OpStore)) {
    Into.emplace_back(
        [=](Words &W) { W.erase(W.begin() + At, W.begin() + At + Size); });
    auto PreviousSize = static_cast<ptrdiff_t>((&I)[-1].size());
    if (!(&I)[-1].is(Op::OpLabel) && !(&I)[-1].is(Op::OpPhi))
      Into.emplace_back([=](Words &W) {
        std::rotate(W.begin() + At - PreviousSize, W.begin() + At,
                    W.begin() + At + Size);
      });
  }
}

static std::vector<Mutation> mutationsOf(const Module &M) {
  std::array<Id, 2> ZeroAndOne{};
  for (const Instruction &I : M.globals())
    if (I.is(Op::OpConstant) && I[3] < 2)
      ZeroAndOne.at(I[3]) = I.Result;
  std::vector<Mutation> Mutations;
  for (const Instruction &I : M.functions().front().All)
    addMutations(M, I, ZeroAndOne[0], ZeroAndOne[1], Mutations);
  return Mutations;
}

TEST(Prover, CatchesEveryMutantThatChangesBehaviour) {
  size_t Caught = 0;
  size_t Accepted = 0;
  if (!driverIsSound())
    GTEST_SKIP() << UnsoundDriver;
  for (uint32_t Seed : llvm::seq(36U)) {
    Program Original(randomGraph(Seed));
    if (!Original.terminates())
      continue;
    Words Input = Original.binary();
    api::Options Options = Seed % 4 == 3 ? SingleExit : api::Options();
    Options.max_depth = Seed % 4 == 2 ? 4 : 127;
    Words Output = lift(Input, Options).Binary;
    std::vector<uint32_t> Expected = Original.predict();
    size_t NumEquivalent = 0;
    for (const Mutation &Mutate : mutationsOf(parsed(Output))) {
      Words Mutant = Output;
      Mutate(Mutant);
      api::Status Verdict = api::compare(Input, Mutant);
      ASSERT_NE(Verdict, api::Status::InternalError);
      ++(Verdict == api::Status::Success ? Accepted : Caught);
      // Most accepted mutants only change a value that is never read, so run
      // just a sample of them on the driver.
      if (Verdict != api::Status::Success || NumEquivalent++ % 8 != 0)
        continue;
      std::vector<uint32_t> Buffer = execute(Mutant);
      Buffer.resize(Expected.size());
      EXPECT_EQ(Buffer, Expected) << Seed;
    }
  }
  std::cout << Caught << " mutants caught, " << Accepted
            << " proved equivalent\n";
  EXPECT_GT(Caught, 2 * Accepted);
}

static size_t longestRowOfGuards(const Module &Before, const Module &After) {
  Pairing Pair(Before, Before.functions()[0], After, After.functions()[0]);
  GuardRowIndex Guards(Pair, GlueRules(After));
  size_t Longest = 0;
  for (const std::vector<Node> &Row : Guards.rows())
    Longest = std::max(Longest, Row.size());
  return Longest;
}

TEST(Prover, CatchesMutantsAmongTheGuardsThatItLeapsOver) {
  constexpr uint32_t Blocks = 28;
  size_t Caught = 0, LongestRow = 0;
  for (uint32_t Seed : llvm::seq(6U)) {
    std::mt19937 Random(Seed);
    Graph Targets(Blocks + 1);
    for (uint32_t From : llvm::seq(Blocks))
      Targets[From] = {From + 1,
                       std::min<uint32_t>(From + 2 + Random() % 8, Blocks)};
    Program Original(Targets);
    Words Input = Original.binary(),
          Output = lift(Input, {.max_depth = 4}).Binary;
    Module After = parsed(Output);
    LongestRow = std::max(LongestRow, longestRowOfGuards(parsed(Input), After));
    std::vector<uint32_t> Expected = Original.predict();
    for (const Mutation &Mutate : mutationsOf(After)) {
      Words Mutant = Output;
      Mutate(Mutant);
      if (api::compare(Input, Mutant) != api::Status::Success)
        ++Caught;
      else
        EXPECT_EQ(simulate(parsed(Mutant), LooseJoins::Meet, Program::Lanes)
                      .buffer(Expected.size()),
                  Expected)
            << Seed;
    }
  }
  EXPECT_GE(LongestRow, 6U);
  EXPECT_GT(Caught, 500U);
}

/// Returns the prover's messages about two versions of one function's blocks.
/// The parameters %11 and %12 are booleans, and %13 is an integer.
static std::string compareBodies(StringRef Before, StringRef After) {
  auto Wrap = [](StringRef Body) {
    return (R"(OpCapability Shader
      OpCapability Linkage
      OpMemoryModel Logical GLSL450
      %1 = OpTypeVoid
      %2 = OpTypeBool
      %3 = OpTypeInt 32 0
      %4 = OpTypePointer Private %3
      %5 = OpTypeFunction %1 %2 %2 %3
      %6 = OpVariable %4 Private
      %7 = OpConstant %3 0
      %8 = OpConstant %3 1
      %9 = OpTypePointer Function %3
      %14 = OpConstantTrue %2
      %15 = OpConstantFalse %2
      %10 = OpFunction %1 None %5
      %11 = OpFunctionParameter %2
      %12 = OpFunctionParameter %2
      %13 = OpFunctionParameter %3
      %20 = OpLabel )" +
            Body + " OpFunctionEnd")
        .str();
  };
  std::string Messages;
  api::compare(Wrap(Before), Wrap(After), {}, collectInto(Messages));
  return Messages;
}

using testing::HasSubstr;

TEST(Prover, NamesReorderedStores) {
  EXPECT_THAT(compareBodies("OpStore %6 %7 OpStore %6 %8 OpReturn",
                            "OpStore %6 %8 OpStore %6 %7 OpReturn"),
              HasSubstr("function %10, block %20: the second module has %"));
}

TEST(Prover, NoticesAnotherCondition) {
  std::string Arms = " %21 %22 %21 = OpLabel OpReturn %22 = OpLabel OpKill";
  EXPECT_THAT(compareBodies("OpBranchConditional %11" + Arms,
                            "OpBranchConditional %12" + Arms),
              HasSubstr("has %12 where the first has %11"));
}

TEST(Prover, NoticesACaseTakenOutOfTheDefault) {
  std::string Arms = " %21 = OpLabel OpReturn %22 = OpLabel OpKill";
  EXPECT_THAT(compareBodies("OpSwitch %13 %21 1 %22" + Arms,
                            "OpSwitch %13 %21 1 %22 77 %22" + Arms),
              HasSubstr("when %13 is 77"));
}

TEST(Prover, NoticesAValueFromTheIterationBefore) {
  std::string Tail = " OpBranchConditional %11 %21 %22 %22 = OpLabel OpReturn";
  std::string Old =
      "OpBranch %21 %21 = OpLabel %30 = OpLoad %3 %6 OpStore %6 %30";
  auto New = [&](StringRef Order) {
    return "%40 = OpVariable %9 Function OpBranch %21 %21 = OpLabel "
           "%30 = OpLoad %3 %6 " +
           Order.str() + " OpStore %6 %41" + Tail;
  };
  EXPECT_EQ(
      compareBodies(Old + Tail, New("OpStore %40 %30 %41 = OpLoad %3 %40")),
      "");
  EXPECT_THAT(
      compareBodies(Old + Tail, New("%41 = OpLoad %3 %40 OpStore %40 %30")),
      HasSubstr("where the first has %30"));
}

TEST(Prover, NoticesAVariableThatFallsBehindItsValue) {
  auto Body = [](const std::string &AtDefinition, const std::string &InArm,
                 const std::string &AtUse) {
    return "OpBranch %21 %21 = OpLabel %30 = OpLoad %3 %6 " + AtDefinition +
           " OpBranchConditional %11 %22 %23 %22 = OpLabel " + InArm +
           " OpBranch %23 %23 = OpLabel " + AtUse +
           " OpBranchConditional %12 %21 %24 %24 = OpLabel OpReturn";
  };
  auto Compare = [&](const std::string &AtDefinition,
                     const std::string &InArm) {
    return compareBodies(
        Body("", "", "OpStore %6 %30"),
        "%40 = OpVariable %9 Function " +
            Body(AtDefinition, InArm, "%41 = OpLoad %3 %40 OpStore %6 %41"));
  };
  EXPECT_EQ(Compare("OpStore %40 %30", ""), "");
  EXPECT_THAT(Compare("", "OpStore %40 %30"),
              HasSubstr("where the first has %30"));
  EXPECT_THAT(Compare("OpStore %40 %13", ""),
              HasSubstr("where the first has %30"));
  EXPECT_THAT(Compare("OpStore %40 %30", "OpStore %40 %13"),
              HasSubstr("where the first has %30"));
}

TEST(Prover, TakesAConditionForThePhiThatItDecides) {
  std::string Use =
      " OpBranchConditional %30 %23 %24 %23 = OpLabel OpKill %24 = OpLabel "
      "OpReturn";
  std::string Old =
      "OpBranchConditional %11 %21 %22 %21 = OpLabel OpBranch %22 "
      "%22 = OpLabel %30 = OpPhi %2 %14 %21 %15 %20" +
      Use;
  auto New = [&](const std::string &Incoming) {
    return "%40 = OpLogicalNot %2 %11 %41 = OpLogicalNot %2 %40 OpBranch %22 "
           "%22 = OpLabel %30 = OpPhi %2 " +
           Incoming + " %20" + Use;
  };
  EXPECT_EQ(compareBodies(Old, New("%11")), "");
  EXPECT_EQ(compareBodies(Old, New("%41")), "");
  for (const char *Wrong : {"%12", "%14", "%40"})
    EXPECT_THAT(compareBodies(Old, New(Wrong)),
                HasSubstr("where the first has"));
}

TEST(Prover, NoticesASelectOnOneValueOfTheDefault) {
  auto Body = [](const std::string &Glue, const std::string &Incoming) {
    return Glue + " OpSwitch %13 %21 %21 = OpLabel %32 = OpPhi %3 " + Incoming +
           " %20 OpStore %6 %32 OpReturn";
  };
  EXPECT_THAT(
      compareBodies(
          Body("", "%13"),
          Body("%30 = OpIEqual %2 %13 %8 %31 = OpSelect %3 %30 %7 %13", "%31")),
      HasSubstr("has %31 where the first has %13"));
}

TEST(Prover, NoticesDecorationsOnAddedIds) {
  auto Text = [](const std::string &Decoration, const std::string &Phi) {
    return "OpCapability Shader OpCapability Linkage OpMemoryModel Logical "
           "GLSL450 " +
           Decoration + " %1 = OpTypeInt 32 0 %2 = OpTypeFunction %1 %1 " +
           (Phi == "%7" ? "" : "%9 = OpConstant %1 7") +
           " %3 = OpFunction %1 None %2 %4 = OpFunctionParameter %1 %5 = "
           "OpLabel OpBranch %6 %6 = OpLabel " +
           Phi + " = OpPhi %1 %4 %5 OpReturnValue " + Phi + " OpFunctionEnd";
  };
  std::string Old = Text("", "%7");
  EXPECT_EQ(api::compare(Old, Text("", "%8")), api::Status::Success);
  for (const char *Added : {"OpDecorate %8 RelaxedPrecision",
                            "OpDecorate %9 BuiltIn WorkgroupSize"})
    EXPECT_EQ(api::compare(Old, Text(Added, "%8")), api::Status::Different)
        << Added;
}

TEST(Prover, FailsWhereItCannotDecide) {
  EXPECT_THAT(compareBodies("OpBranch %21 %21 = OpLabel OpReturn",
                            "OpBranchConditional %11 %21 %30 %30 = OpLabel "
                            "OpBranch %21 %21 = OpLabel OpReturn"),
              HasSubstr("cannot decide"));
}

} // namespace structurize::test
