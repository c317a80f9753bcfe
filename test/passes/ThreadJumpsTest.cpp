// Tests of --thread-jumps on dispatch loops and flags, written in GLSL. The
// oracle interprets each shader before and after the pass, and the results must
// agree.

#include "oracle/Oracle.h"
#include "support/Fixture.h"

namespace structurize::test {

static const api::Options PromoteOnly{.passes = {api::Pass::Mem2Reg}};
static const api::Options PromoteAndThread{
    .passes = {api::Pass::Mem2Reg, api::Pass::ThreadJumps}};

static Words threaded(StringRef Body) {
  Words Input = voting(Body);
  LiftOutput Output = lift(Input, PromoteAndThread);
  EXPECT_EQ(Output.Messages, "");
  EXPECT_EQ(predictBuffer(Output.Binary), predictBuffer(Input));
  return Output.Binary;
}

TEST(ThreadJumps, RemovesAFlag) {
  Words Output = threaded(R"(bool done = false;
      if (key > 3u) { words[lane] = 1u; done = true; }
      if (!done) v = lane * 7u;)");
  EXPECT_EQ(countDecisions(Output), 1U);
}

TEST(ThreadJumps, RemovesARepeatedTest) {
  Words Output = threaded(R"(bool big = key > 3u;
      if (big) words[lane] = 1u;
      if (big) v = lane * 7u;)");
  EXPECT_EQ(countDecisions(Output), 1U);
}

TEST(ThreadJumps, DispatchLoopBecomesTheEmulatedLoop) {
  Words Output = threaded(R"(uint i = 0u;
      for (uint pc = 0u; pc != 9u;)
        switch (pc) {
        case 0u: pc = i < key ? 1u : 3u; break;
        case 1u: v = v * 3u + i; pc++; break;
        case 2u: i++; pc = 0u; break;
        case 3u: v ^= lane; pc = 9u; break;
        })");
  EXPECT_EQ(count(Output, Op::OpSwitch), 0U);
  EXPECT_EQ(count(Output, Op::OpLoopMerge), 1U);
  EXPECT_EQ(count(Output, Op::OpIMul), 2U);
  EXPECT_EQ(countDecisions(Output), 1U);
}

TEST(ThreadJumps, LastStateMayOnlyClearAFlag) {
  Words Output = threaded(R"(uint i = 0u, pc = 0u;
      for (bool runs = true; runs;)
        switch (pc) {
        case 0u: pc = i < key ? 1u : 2u; break;
        case 1u: v = v * 3u + i; i++; pc = 0u; break;
        case 2u: runs = false; break;
        })");
  EXPECT_EQ(countDecisions(Output), 1U);
}

TEST(ThreadJumps, FlagEndsALoopAsWellAsAReturnDoes) {
  auto Dispatching = [](StringRef Test, StringRef End) {
    return threaded(("uint i = 0u, pc = 0u; bool runs = true; while (" + Test +
                     R"() switch (pc) {
        case 0u: if (i > key) { pc = 2u; continue; } v += 3u;
        case 1u: v = v * 3u + i++; if (v % 5u != 0u) { pc = 0u; continue; } v ^= 6u;
        case 2u: )" + End +
                     "; }")
                        .str());
  };
  Words Output = Dispatching("runs", "runs = false");
  EXPECT_EQ(count(Output, Op::OpSwitch), 0U);
  EXPECT_EQ(count(Output, Op::OpLoopMerge), 1U);
  EXPECT_EQ(countDecisions(Output),
            countDecisions(Dispatching("true", "words[lane] = v; return")));
}

TEST(ThreadJumps, FlagMayBeTestedAtTheEnd) {
  constexpr StringRef Cases = R"(switch (pc) {
      case 0u: if (i < key) pc = 1u; else pc = 2u; break;
      case 1u: v = v * 3u + i; i++; pc = 0u; break;
      case 2u: v ^= lane; runs = false; break;
      })";
  for (const std::string &Loop :
       {("do " + Cases + " while (runs);").str(),
        ("for (;;) { " + Cases + " if (!runs) break; }").str()})
    EXPECT_EQ(countDecisions(
                  threaded("uint i = 0u, pc = 0u; bool runs = true; " + Loop)),
              1U);
}

TEST(ThreadJumps, EmulatedCodeWithoutALoopLeavesNone) {
  Words Output = threaded(R"(
      for (uint pc = key < 4u ? 0u : 1u; pc != 9u;)
        switch (pc) {
        case 0u: v += lane; pc = 1u; break;
        case 1u: v = v * 3u + lane; pc = 9u; break;
        })");
  EXPECT_EQ(count(Output, Op::OpLoopMerge), 0U);
  EXPECT_EQ(countDecisions(Output), 1U);
}

TEST(ThreadJumps, CopiesNoCode) {
  constexpr StringRef Body = R"(bool done = false;
      if (key > 3u) { v = 1u; done = true; }
      words[lane] = v;
      if (!done) v = words[lane] + lane * 7u;)";
  EXPECT_EQ(threaded(Body), lift(voting(Body), PromoteOnly).Binary);
}

TEST(ThreadJumps, DispatchLoopWithAVoteStays) {
  // Lanes reach the vote in different iterations, so without the loop they
  // would vote in other groups.
  Words Output = threaded(R"(
      for (uint pc = key < 4u ? 0u : 1u; pc != 9u;)
        switch (pc) {
        case 0u: v += 5u; pc = 1u; break;
        case 1u: VOTE; pc = 9u; break;
        })");
  EXPECT_EQ(count(Output, Op::OpLoopMerge), 1U);
}

TEST(ThreadJumps, VoteAfterALoopDoesNotMoveIntoIt) {
  threaded(R"(bool found = false;
      for (uint i = 0u; i < 5u; i++)
        if (i == key) { found = true; break; }
      if (found) VOTE;)");
}

TEST(ThreadJumps, FunctionThatWouldGainFlagsStays) {
  // This cycle has two entries, so it cannot be structured without a flag.
  Words Input =
      lift(Program(parseGraph("e:ab a:bx b:ax")).binary(), PromoteOnly).Binary;
  EXPECT_EQ(countDecisions(lift(Input, PromoteAndThread).Binary),
            countDecisions(Input));
}

TEST(ThreadJumps, UndoesTheFlagsOfOtherForms) {
  for (const api::Options &Form : {api::Options{.max_depth = 4}, SingleExit}) {
    size_t DefaultBranches = 0;
    size_t FlaggedBranches = 0;
    size_t ThreadedBranches = 0;
    for (uint32_t Seed : llvm::seq(60U)) {
      Program Source(randomGraph(Seed));
      if (!Source.terminates())
        continue;
      Words WithFlags = lift(Source.binary(), Form).Binary;
      DefaultBranches += branchesTaken(lift(Source.binary()).Binary);
      FlaggedBranches += branchesTaken(WithFlags);
      ThreadedBranches +=
          branchesTaken(lift(WithFlags, PromoteAndThread).Binary);
    }
    EXPECT_GT(FlaggedBranches, DefaultBranches * 5 / 4);
    EXPECT_LT(ThreadedBranches, DefaultBranches * 11 / 10);
  }
}

} // namespace structurize::test
