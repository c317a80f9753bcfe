// What --compare and --verify say about lanes.

#include "support/Effort.h"
#include "system/lanes/Sample.h"

namespace structurize::test {

using testing::HasSubstr;

/// Returns the lane warnings of --compare. The modules must be proved
/// equivalent for a single lane. Without --guess-lanes, any such warning must
/// be an error.
static std::string warningsOf(const Words &First, const Words &Second) {
  std::string Messages;
  EXPECT_EQ(api::compare(First, Second, Guessing, collectInto(Messages)),
            api::Status::Success);
  EXPECT_EQ(api::compare(First, Second),
            Messages.empty() ? api::Status::Success : api::Status::Different);
  return Messages;
}

TEST(LaneCheck, NamesAnOperationThatLeavesOrEntersALoop) {
  Words Inside = sample(OneExit, BallotInside);
  Words After = sample(OneExit, BallotAfter);
  ASSERT_FALSE(hasSameLanes(Inside, After));
  EXPECT_THAT(warningsOf(Inside, After),
              HasSubstr("OpGroupNonUniformBallot together: it was inside the "
                        "loop at %1001, and is now outside"));
  EXPECT_THAT(warningsOf(After, Inside),
              HasSubstr("it was outside the loop at %1001, and is now inside"));
}

TEST(LaneCheck, NamesAnOperationWhoseLanesNeedNoLongerMeet) {
  StringRef Text = "s:ab a:v b:v v:m m:";
  ASSERT_FALSE(hasSameLanes(sample(Text, "s=v"), sample(Text, "s=m")));
  EXPECT_THAT(warningsOf(sample(Text, "s=v"), sample(Text, "s=m")),
              HasSubstr("where they need not meet"));
  EXPECT_EQ(warningsOf(sample(Text, "s=m"), sample(Text, "s=v")), "");
}

TEST(LaneCheck, SaysNothingWhereTheFirstModuleDoesNot) {
  EXPECT_EQ(warningsOf(sample(OneExit, ""), sample(OneExit, BallotInside)), "");
  EXPECT_EQ(warningsOf(sample(OneExit, ""), sample(OneExit, BallotAfter)), "");
}

TEST(LaneCheck, SaysNothingWhereLanesCannotPart) {
  auto Uniform = [](StringRef Merges) {
    Program Shader = sampleProgram(OneExit, Merges);
    Shader.Counting = {2};
    return Shader.binary();
  };
  EXPECT_EQ(warningsOf(Uniform(BallotInside), Uniform(BallotAfter)), "");
}

TEST(LaneCheck, RunsByDefaultAndOnlyWarnsOfWhatWasAskedFor) {
  std::string Messages;
  EXPECT_TRUE(api::structurize(sample(OneExit, BallotInside), {.force = true},
                               collectInto(Messages)));
  EXPECT_THAT(Messages, HasSubstr("it was inside the loop at %1001"));
}

TEST(LaneCheck, IsSilentOnRealShadersWithSomeMerges) {
  if (!hasCurrentTools())
    GTEST_SKIP() << "some of the shaders need a recent glslang";

  for (const Path &File : shadersIn("glsl")) {
    Words Original = compileGlsl(readText(File), File.filename().string());
    EXPECT_EQ(warningsOf(Original, lift(Original, Portable).Binary), "")
        << File;
    for (uint32_t Seed : llvm::seq(sampleSize(4))) {
      std::mt19937 Random(Seed);
      Words Half = stripMerges(Original, [&] { return Random() % 2 == 0; });
      EXPECT_EQ(warningsOf(Half, lift(Half, ExitsInside).Binary), "") << File;
    }
  }
}

} // namespace structurize::test
