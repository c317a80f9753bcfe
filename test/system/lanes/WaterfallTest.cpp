// Waterfall loops without merge instructions. In such a loop a subgroup
// operation picks the lanes that do their work and leave in each iteration.

#include "oracle/Oracle.h"
#include "support/Fixture.h"

namespace structurize::test {

static std::vector<uint32_t> resultOf(const Words &Binary) {
  Simulation Run = simulate(parsed(Binary), LooseJoins::StayApart);
  EXPECT_EQ(Run.Undefined, std::nullopt);
  return Run.buffer(16);
}

constexpr StringRef WorkOnTheExit[] = {
    "for (;;) if (TURN(key)) { VOTE; break; } VOTE;",
    "for (;;) if (TURN(key)) { words[lane] = subgroupAdd(1u); return; }",
    "for (;;) { if (!TURN(key)) continue; VOTE; break; } VOTE;",
    "for (;;) if (TURN(key) && TURN(lane & 1u)) { VOTE; break; } VOTE;",
    "for (;;) if (TURN(key)) { if (lane < 99u) { VOTE; break; } } VOTE;",
    R"(for (;;) if (TURN(key)) { for (int i = 0; i < 2; ++i) VOTE; break; }
       VOTE;)",
    R"(for (;;) {
         bool mine = false;
         if (TURN(key)) mine = true;
         if (mine) { VOTE; break; }
       } VOTE;)",
    R"(for (uint turn = 9u;; turn = subgroupBroadcastFirst(key))
         if (turn == key) { VOTE; break; }
       VOTE;)",
    R"(for (;;) if (TURN(key & 1u)) {
         for (;;) if (TURN(key)) { VOTE; break; }
         VOTE; break;
       } VOTE;)",
    R"(if (lane != 3u)
         for (;;) if (TURN(key)) { if (lane > 5u) v = 1u; VOTE; break; }
       VOTE;)",
    R"(for (uint i = 0u; i < 2u; ++i) {
         for (;;) if (TURN(key >> i)) { VOTE; break; }
         VOTE;
       })"};

TEST(Waterfall, IsRefusedUnlessTheUserSaysWhereItsWorkIs) {
  for (StringRef Body : WorkOnTheExit) {
    SCOPED_TRACE(Body.str());
    Words Original = voting(Body);
    Words Bare = stripMerges(Original);
    for (const api::Options &Options : {{}, Portable, SingleExit})
      EXPECT_THAT(refusal(Bare, Options), testing::HasSubstr("waterfall loop"));
    LiftOutput Inside = lift(Bare, ExitsInside);
    EXPECT_EQ(resultOf(Inside.Binary), resultOf(Original));
    EXPECT_EQ(Inside.Messages, "");
    LiftOutput Guessed = lift(Bare, Guessing);
    EXPECT_EQ(Guessed.Binary, Inside.Binary);
    EXPECT_THAT(Guessed.Messages,
                testing::HasSubstr("where the work ends is a guess"));
  }
}

TEST(Waterfall, IsFollowedThroughCalls) {
  constexpr StringRef Functions = R"(
    uint turn;
    bool isTurn(uint k) { return TURN(k); }
    void pick(uint k, out uint first) { first = subgroupBroadcastFirst(k); }
    void pickGlobal(uint k) { turn = subgroupBroadcastFirst(k); }
    bool same(uint a, uint b) { return a == b; }
    bool isGlobal(uint k) { return turn == k; })";
  for (StringRef Test :
       {"if (isTurn(key))", "uint first; pick(key, first); if (first == key)",
        "pickGlobal(key); if (turn == key)",
        "pickGlobal(key); if (isGlobal(key))",
        "if (same(subgroupBroadcastFirst(key), key))",
        "turn = subgroupBroadcastFirst(key); if (isGlobal(key))"}) {
    SCOPED_TRACE(Test.str());
    Words Original = voting(
        ("for (;;) { " + Test + " { VOTE; break; } } VOTE;").str(), Functions);
    Words Bare = stripMerges(Original);
    EXPECT_THAT(refusal(Bare, {}), testing::HasSubstr("waterfall loop"));
    EXPECT_EQ(resultOf(lift(Bare, ExitsInside).Binary), resultOf(Original));
  }
}

TEST(Waterfall, HasNoWorkIfItsExitsAreSaidToBeAfterIt) {
  LiftOutput Result = lift(stripMerges(voting(WorkOnTheExit[0])), ExitsAfter);
  EXPECT_EQ(resultOf(Result.Binary), resultOf(voting("VOTE; VOTE;")));
  EXPECT_EQ(Result.Messages, "");
}

TEST(Waterfall, WorkBeforeTheExitLeavesWhatFollowsOutside) {
  for (StringRef Body : {R"(bool done = false;
           do if (TURN(key)) { VOTE; done = true; } while (!done);
           VOTE;)",
                         R"(bool mine;
           do { mine = TURN(key); if (mine) VOTE; } while (!mine);
           VOTE;)"}) {
    LiftOutput Result = lift(stripMerges(voting(Body)), Guessing);
    EXPECT_EQ(resultOf(Result.Binary), resultOf(voting(Body))) << Body.str();
    EXPECT_THAT(Result.Messages,
                testing::HasSubstr("follows a waterfall loop"));
  }
}

TEST(Waterfall, OtherLoopsWithSubgroupOperationsAreLeftAlone) {
  for (StringRef Body :
       {"while (subgroupAdd(v) < 40u) v += key; VOTE;",
        R"(uint first = subgroupBroadcastFirst(key);
           while (v < first + key) ++v; VOTE;)",
        "while (v < key) v += subgroupAdd(1u); VOTE;",
        "while (v < key) words[lane] = subgroupAdd(++v); VOTE;",
        R"(bool done = false;
           while (!done) if (TURN(key)) { VOTE; done = true; }
           VOTE;)"}) {
    SCOPED_TRACE(Body.str());
    Words Original = voting(Body);
    LiftOutput Result = lift(stripMerges(Original));
    EXPECT_EQ(resultOf(Result.Binary), resultOf(Original));
    EXPECT_EQ(Result.Messages, "");
  }
}

} // namespace structurize::test
