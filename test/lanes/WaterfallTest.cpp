// Loops whose exit a subgroup operation decides, without any merge.

#include "oracle/Oracle.h"
#include "support/Fixture.h"

namespace structurize::test {

static std::vector<uint32_t> resultOf(const Words &Binary) {
  Simulation Run = simulate(parsed(Binary), LooseJoins::StayApart);
  EXPECT_EQ(Run.Undefined, "");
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

TEST(Waterfall, KeepsItsWorkInsideAndSaysSo) {
  for (StringRef Body : WorkOnTheExit) {
    SCOPED_TRACE(Body.str());
    Words Original = voting(Body);
    for (const api::Options &Options :
         {{}, Portable, {.loop_exits = api::LoopExits::After}}) {
      Lifted Done = lift(stripMerges(Original), Options);
      EXPECT_EQ(resultOf(Done.Binary), resultOf(Original));
      EXPECT_THAT(Done.Messages,
                  testing::HasSubstr("where the work ends is a guess"));
    }
    EXPECT_THAT(lift(stripMerges(Original), SingleExit).Messages,
                testing::HasSubstr("places it after the loop"));
  }
}

TEST(Waterfall, WorkBeforeTheExitLeavesWhatFollowsOutside) {
  for (StringRef Body : {R"(bool done = false;
           do if (TURN(key)) { VOTE; done = true; } while (!done);
           VOTE;)",
                         R"(bool mine;
           do { mine = TURN(key); if (mine) VOTE; } while (!mine);
           VOTE;)"}) {
    Lifted Done = lift(stripMerges(voting(Body)));
    EXPECT_EQ(resultOf(Done.Binary), resultOf(voting(Body))) << Body.str();
    EXPECT_THAT(Done.Messages, testing::HasSubstr("follows a waterfall loop"));
  }
}

TEST(Waterfall, WarningNamesAnInputBlockWhereAMultiplexerFollows) {
  Program Own(parseGraph("e:h h:ta t:hb a:bx b:ax"));
  Own.Voters = {1, 5};
  EXPECT_THAT(
      lift(Own.binary()).Messages,
      testing::ContainsRegex("block %100[34]: this block follows a waterfall"));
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
    Lifted Done = lift(stripMerges(Original));
    EXPECT_EQ(resultOf(Done.Binary), resultOf(Original));
    EXPECT_EQ(Done.Messages, "");
  }
}

} // namespace structurize::test
