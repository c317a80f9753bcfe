// A merge instruction that breaks a rule may still tell where lanes reconverge.
// The tool then *salvages* it instead of dropping it.

#include "system/lanes/Sample.h"

namespace structurize::test {

using testing::HasSubstr;

static std::string statisticsOf(const Words &Input, api::Options Options = {}) {
  Options.stats = api::Stats::Text;
  return api::structurize(Input, Options).stats;
}

/// The merges in Damaged must give the same lanes as those in Valid. To make
/// that a real test, the graph without merges must give other lanes.
static void expectSalvaged(StringRef Text, StringRef Valid, StringRef Damaged,
                           const char *Counts) {
  SCOPED_TRACE(Damaged.str());
  Words Reference = lift(sample(Text, Valid), {.strict = true}).Binary;
  ASSERT_FALSE(hasSameLanes(Reference, lift(sample(Text, "")).Binary));
  EXPECT_TRUE(hasSameLanes(
      Reference, lift(sample(Text, Damaged), {.strict = true}).Binary));
  EXPECT_THAT(statisticsOf(sample(Text, Damaged)), HasSubstr(Counts));
}

TEST(Salvage, LoopMergeInTheWrongBlockOrWithoutItsContinueTarget) {
  for (StringRef Damaged : {"e=mc", "t=mc", "h=mz"})
    expectSalvaged(OneExit, BallotInside, Damaged,
                   "0 kept, 1 salvaged, 0 dropped");
}

TEST(Salvage, SelectionMergeInPlaceOfALoopMerge) {
  expectSalvaged(OneExit, BallotInside, "h=m", "0 kept, 1 salvaged, 0 dropped");
  StringRef While = "e:h h:cv c:h v:";
  EXPECT_TRUE(
      hasSameLanes(sample(While, "h=vc"), lift(sample(While, "h=v")).Binary));
}

TEST(Salvage, TwoMergesInOneBlock) {
  expectSalvaged("e:h h:vj v:m j:c c:h m:", "h=mc", "h=mc h=j",
                 "1 kept, 1 salvaged, 0 dropped");
}

TEST(Salvage, MergeBlockSharedWithASelection) {
  expectSalvaged("s:hm h:t t:vc v:n n:m c:h m:", "s=m h=nc", "s=m h=mc",
                 "1 kept, 1 salvaged, 0 dropped");
}

TEST(Salvage, MergeBlockSharedWithALoop) {
  expectSalvaged("e:g g:hd h:t t:vc v:n n:m c:h d:g m:", "g=md h=nc",
                 "g=md h=mc", "0 kept, 2 salvaged, 0 dropped");
}

TEST(Salvage, SelectionEndsInsideALoopWithoutAMerge) {
  StringRef Text = "e:h h:s s:av a:cb b:v v:n n:m c:h m:";
  for (auto Exits : {api::LoopExits::Inside, api::LoopExits::After})
    EXPECT_TRUE(hasSameLanes(
        lift(sample(Text, "h=mc s=v")).Binary,
        lift(sample(Text, "s=v"), {.loop_exits = Exits, .strict = true})
            .Binary));
}

TEST(Salvage, DropIsRefusedOnlyIfALaneCouldNotice) {
  Words Input = sample(OneExit, "h=zc");
  auto NamesMerge =
      HasSubstr("block %1001: the OpLoopMerge that names the merge "
                "block %1006 does not fit");
  EXPECT_THAT(refusal(Input), NamesMerge);
  EXPECT_THAT(refusal(Input, ExitsAfter), NamesMerge);
  EXPECT_THAT(lift(Input, Guessing).Messages, NamesMerge);
  EXPECT_THAT(statisticsOf(Input, Guessing),
              HasSubstr("0 kept, 0 salvaged, 1 dropped"));
  EXPECT_EQ(lift(sample("e:h h:v v:xc c:h x:m m:", "h=zc")).Messages, "");
}

TEST(Salvage, MergesThatDisagreeAreRefused) {
  // The inner loop runs up to the outer header, past the outer continue target.
  Words Input = sample("e:g g:hm h:t t:cv c:h v:g m:", "g=mv h=gc");
  EXPECT_THAT(refusal(Input), HasSubstr("disagrees with the OpLoopMerge"));
  EXPECT_THAT(lift(Input, Guessing).Messages, HasSubstr("disagrees"));
}

TEST(Salvage, LoopSurvivesBeingAnEntryOfAnIrreducibleCycle) {
  Program Shader = sampleProgram("e:hb h:cv c:h v:bx b:h x:", "h=vc");
  EXPECT_THAT(refusal(Shader.binary()), HasSubstr("irreducible"));
  EXPECT_THAT(statisticsOf(Shader.binary(), Guessing),
              HasSubstr("0 kept, 1 salvaged, 0 dropped"));
  // All lanes enter alike, and go round alike.
  Shader.Decided = {{0, 0}, {4, 0}};
  Simulation Run =
      simulate(parsed(lift(Shader.binary()).Binary), LooseJoins::StayApart);
  for (const Trace &Lane : Run.Lanes)
    EXPECT_EQ(Lane.SubgroupOps.at(0).Lanes, 0xFFFFU);
}

TEST(Salvage, ForceDropsAloud) {
  Words Input = sample(OneExit, BallotInside);
  EXPECT_THAT(statisticsOf(Input), HasSubstr("1 kept, 0 salvaged, 0 dropped"));
  EXPECT_THAT(statisticsOf(Input, {.force = true}),
              HasSubstr("0 kept, 0 salvaged, 1 dropped"));
  EXPECT_EQ(api::structurize(Input, {.force = true, .strict = true}).status,
            api::Status::Unsupported);
}

} // namespace structurize::test
