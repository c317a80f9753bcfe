// Each expected buffer comes from GLSL that says the intended reading outright.

#include "check/Constructs.h"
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
  return Nest[Nest.around(Ballot->InBlock)].Is;
}

TEST(Reconvergence, WaterfallLoopKeepsItsWorkInside) {
  Words Original = voting(
      "for (;;) { if (subgroupBroadcastFirst(key) == key) { VOTE; break; } }");
  unsigned Seen = 0;
  Words OnlyLoopMerge = stripMerges(Original, [&] { return Seen++ != 0; });
  Lifted Done = lift(OnlyLoopMerge, {.strict = true});
  EXPECT_EQ(run(Done.Binary), run(Original));
  Lifted Guessed = lift(stripMerges(Original));
  EXPECT_EQ(run(Guessed.Binary), run(Original));
  EXPECT_THAT(Guessed.Messages, HasSubstr("work of a waterfall loop"));
}

TEST(Reconvergence, LanesMeetAfterLoopsAndBranches) {
  for (StringRef Body :
       {"for (uint i = 0; i < key; ++i) { if (i == 5u) break; v += i; } VOTE;",
        "for (uint i = 0; i < key; ++i) { if (i == 5u) return; } VOTE;",
        "uint i = 0; do { if (lane == i) return; } while (++i < key); VOTE;",
        "if (key > 2u) { if (key == 5u) return; VOTE; } VOTE;",
        R"(for (uint j = 0; j < 2u; ++j) {
             for (uint i = j; i < key; ++i) if (lane == 9u) return;
             VOTE;
           })"}) {
    Words Original = voting(Body);
    for (const api::Options &Options : {{}, SingleExit, Portable}) {
      Lifted Done = lift(stripMerges(Original), Options);
      EXPECT_EQ(run(Done.Binary), run(Original)) << Body.str();
      EXPECT_EQ(Done.Messages, "") << Body.str();
    }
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
  Words Meant = voting(
      "if ((key & 3u) == 0u) v = 1u; if ((key & 3u) < 2u) VOTE; else v = 7u;");
  EXPECT_EQ(run(Output), run(Meant));
  Module M = parsed(Output);
  for (const Instruction &I : M.instructions())
    if (I.is(Op::OpGroupNonUniformBallot)) {
      DeclaredConstructs Nest(M, M.functions().front());
      EXPECT_NE(Nest[Nest.around(I.InBlock)].Header, I.InBlock)
          << "it is still a case";
    }
}

TEST(Reconvergence, BreakPathIsInsideOrAfterAndIsNamed) {
  Words Inside = voting(
      "for (uint i = 0; i < 6u; ++i) { if (key == i) { VOTE; break; } }");
  Words After = voting("if (key < 6u) VOTE;");
  ASSERT_NE(run(Inside), run(After));
  Words Input = stripMerges(Inside);
  Lifted ByDefault = lift(Input);
  EXPECT_EQ(run(ByDefault.Binary), run(Inside));
  EXPECT_THAT(ByDefault.Messages, HasSubstr("on a way out of a loop"));
  EXPECT_EQ(run(lift(Input, {.loop_exits = api::LoopExits::After}).Binary),
            run(After));
  EXPECT_EQ(api::structurize(Input, {.strict = true}).status,
            api::Status::Unsupported);
}

TEST(Reconvergence, IrreducibleCycleWithABallotIsNamed) {
  Program Own(parseGraph("e:ab a:bx b:ax"));
  EXPECT_EQ(lift(Own.binary()).Messages, "");
  Own.Voters = {2};
  EXPECT_THAT(
      lift(Own.binary()).Messages,
      HasSubstr(
          "block %1002: a convergent operation stands in an irreducible"));
}

} // namespace structurize::test
