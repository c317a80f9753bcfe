// Checks on the driver which lanes run a ballot together after lifting. Each
// expected buffer comes from GLSL whose structure states the intended lanes.

#include "spirv/check/Constructs.h"
#include "support/Device.h"
#include "support/Fixture.h"

namespace structurize::test {

using testing::HasSubstr;

static std::vector<uint32_t> run(const Words &Binary) {
  return execute(Binary);
}

/// The innermost construct around the one ballot.
static DeclaredConstructs::Kind aroundBallot(const Words &Binary) {
  Module M = parsed(Binary);
  DeclaredConstructs Nest(M, M.functions().front());
  const Instruction *Ballot =
      llvm::find_if(M.instructions(), [](const Instruction &I) {
        return I.is(Op::OpGroupNonUniformBallot);
      });
  return Nest[Nest.around(Ballot->InBlock)].Kind;
}

TEST(Reconvergence, WaterfallLoopKeepsItsWorkInside) {
  Words Original = voting(
      "for (;;) { if (subgroupBroadcastFirst(key) == key) { VOTE; break; } }");
  unsigned MergeIndex = 0;
  Words OnlyLoopMerge =
      stripMerges(Original, [&] { return MergeIndex++ != 0; });
  LiftOutput Result = lift(OnlyLoopMerge, {.strict = true});
  EXPECT_EQ(run(Result.Binary), run(Original));
  EXPECT_EQ(run(lift(stripMerges(Original), ExitsInside).Binary),
            run(Original));
}

TEST(Reconvergence, LanesMeetAfterLoopsAndBranches) {
  for (StringRef Body :
       {"for (uint i = 0; i < key; ++i) { if (i == 5u) break; v += i; } VOTE;",
        "for (uint i = 0; i < 6u; ++i) { if (i == 7u) return; v += key; } "
        "VOTE;",
        "if (key > 2u) { if (key == 5u) return; VOTE; } VOTE;"}) {
    Words Original = voting(Body);
    for (const api::Options &Options : {{}, SingleExit, Portable}) {
      LiftOutput Result = lift(stripMerges(Original), Options);
      EXPECT_EQ(run(Result.Binary), run(Original)) << Body.str();
      EXPECT_EQ(Result.Messages, "") << Body.str();
    }
  }
}

TEST(Reconvergence, LoopThatAlsoReturnsEndsAtItsTestUnderEitherReading) {
  for (StringRef Body :
       {"for (uint i = 0; i < key; ++i) { if (i == 5u) return; } VOTE;",
        "uint i = 0; do { if (lane == i) return; } while (++i < key); VOTE;",
        R"(for (uint j = 0; j < 2u; ++j) {
             for (uint i = j; i < key; ++i) if (lane == 9u) return;
             VOTE;
           })"}) {
    Words Original = voting(Body);
    EXPECT_THAT(refusal(stripMerges(Original)), HasSubstr("several ways out"));
    for (const api::Options &Options : {ExitsInside, ExitsAfter})
      EXPECT_EQ(run(lift(stripMerges(Original), Options).Binary), run(Original))
          << Body.str();
  }
}

TEST(Reconvergence, LatchWithABallotIsNoContinueConstruct) {
  Words Original = voting("for (uint i = 0; i < 4u; ++i, VOTE) { if (key == i) "
                          "continue; v += 3u; }");
  Words Output = lift(stripMerges(Original)).Binary;
  EXPECT_EQ(aroundBallot(Original), DeclaredConstructs::Kind::Continue);
  EXPECT_EQ(aroundBallot(Output), DeclaredConstructs::Kind::Loop);
  EXPECT_EQ(run(Output), run(Original));
}

TEST(Reconvergence, LanesMeetAfterAFallthrough) {
  Words Output =
      lift(stripMerges(voting("switch (key & 3u) { case 0u: v = 1u; case 1u: "
                              "VOTE; break; default: v = 7u; }")))
          .Binary;
  Words Reference = voting(
      "if ((key & 3u) == 0u) v = 1u; if ((key & 3u) < 2u) VOTE; else v = 7u;");
  EXPECT_EQ(run(Output), run(Reference));
  Module M = parsed(Output);
  for (const Instruction &I : M.instructions())
    if (I.is(Op::OpGroupNonUniformBallot)) {
      DeclaredConstructs Nest(M, M.functions().front());
      EXPECT_NE(Nest[Nest.around(I.InBlock)].Header, I.InBlock)
          << "it is still a case";
    }
}

TEST(Reconvergence, BreakPathIsInsideOrAfterAsTheUserSays) {
  Words Inside = voting(
      "for (uint i = 0; i < 6u; ++i) { if (key == i) { VOTE; break; } }");
  Words After = voting("if (key < 6u) VOTE;");
  ASSERT_NE(run(Inside), run(After));
  Words Input = stripMerges(Inside);
  EXPECT_THAT(refusal(Input), HasSubstr("--loop-exits"));
  EXPECT_EQ(run(lift(Input, ExitsInside).Binary), run(Inside));
  EXPECT_EQ(run(lift(Input, ExitsAfter).Binary), run(After));
  EXPECT_EQ(run(lift(Input, Guessing).Binary), run(Inside));
}

TEST(Reconvergence, BarrierIsAfterTheLoopThatLanesLeaveInTurn) {
  Words Original = voting(R"(
      for (uint i = 0;; ++i) { if (i == 9u) { words[lane] = 0u; return; } if (i == key) break; }
      words[lane + 512u] = key; memoryBarrierBuffer(); barrier();
      v = words[(lane ^ 16u) + 512u];)");
  EXPECT_EQ(run(lift(stripMerges(Original)).Binary), run(Original));
}

} // namespace structurize::test
