// Loops as LLVM leaves them, written in GLSL. The oracle runs each before the
// pass, after it, and once more as SPIRV-Cross prints it.

#include "oracle/Oracle.h"
#include "support/Fixture.h"
#include "support/LoopCount.h"

namespace structurize::test {

using testing::HasSubstr;
using testing::Not;

/// In Body, nothing is known of the range of `n`.
static std::string whilified(const Twine &Body) {
  Words Input = voting(
      ("words[lane] = key; int n = int(words[lane]) - 2; " + Body).str());
  Words Output =
      lift(Input, {.passes = {api::Pass::Mem2Reg, api::Pass::Whilify}}).Binary;
  EXPECT_EQ(predictBuffer(Output), predictBuffer(Input));
  std::string Printed = printGlsl(Output);
  EXPECT_EQ(predictBuffer(compileGlsl(Printed)), predictBuffer(Input))
      << Printed;
  return Printed.substr(Printed.find("void main"));
}

MATCHER_P(TestsFirstIn, Loops, "") {
  return countLoopsInText(arg).TestFirst == unsigned(Loops);
}

static auto isUnguarded() { return Not(HasSubstr("if (")); }

TEST(Whilify, ConstantCountNeedsNoGuard) {
  EXPECT_THAT(whilified("int i = 0; do v = v * 3u + key; while (++i != 9);"),
              AllOf(TestsFirstIn(1), HasSubstr(" < 9")));
}

TEST(Whilify, ReversedCounterCountsUpAgain) {
  EXPECT_THAT(
      whilified(
          "if (n > 0) { int k = n; do v = v * 3u + 1u; while (--k != 0); }"),
      AllOf(TestsFirstIn(1), isUnguarded(), HasSubstr("++")));
}

TEST(Whilify, OneGuardServesAnyNumberOfLoops) {
  std::string Loops;
  for (unsigned Count = 0; Count < 60; ++Count)
    Loops += "i = 0; do v = v * 3u + uint(i); while (++i != n);\n";
  EXPECT_THAT(whilified("int i; if (n > 0) {" + Loops + "}"),
              AllOf(TestsFirstIn(60), isUnguarded()));
}

TEST(Whilify, GuardOverOtherWorkStays) {
  EXPECT_THAT(whilified(R"(if (n > 0) {
      v = 5u; int i = 0;
      do v = v * 3u + 1u; while (++i != n); })"),
              AllOf(TestsFirstIn(1), Not(isUnguarded())));
}

TEST(Whilify, LeavesALoopWhoseFirstTestMayFail) {
  for (StringRef Loop :
       {"int i = 0; do v = v * 3u + 1u; while (++i < n);",
        "int i = 0; if (n >= 0) do v = v * 3u + 1u; while (++i < n);",
        "uint i = key; do v = v * 3u + 1u; while ((i /= 2u) != 0u);"})
    EXPECT_THAT(whilified(Loop), TestsFirstIn(0)) << Loop.str();
}

TEST(Whilify, ResultThatDiffersByTheWayOutIsKept) {
  EXPECT_THAT(whilified(R"(int i = 0; v = 77u;
      if (n > 0) do {
        if (uint(i) == lane % 5u) { v = 100u + uint(i); break; }
        v += 2u;
      } while (++i < n);)"),
              TestsFirstIn(1));
}

TEST(Whilify, BodyMayReturn) {
  EXPECT_THAT(whilified(R"(int i = 0;
      if (n > 0) do {
        if (uint(i) == lane % 5u) { words[lane] = v + 50u; return; }
        v += 2u;
      } while (++i < n);)"),
              TestsFirstIn(1));
}

TEST(Whilify, OpeningBreakBecomesTheTest) {
  EXPECT_THAT(whilified("for (int i = 0;; i++) { if (i >= n) break; VOTE; }"),
              AllOf(TestsFirstIn(1), isUnguarded()));
}

TEST(Whilify, VotesInTheBodyKeepTheirLanes) {
  EXPECT_THAT(
      whilified("int i = 0; if (n > 0) do VOTE; while (++i != n); VOTE;"),
      AllOf(TestsFirstIn(1), isUnguarded()));
}

TEST(Whilify, VoteOnTheWayOutStaysInItsIteration) {
  constexpr const char *Start =
      "for (int i = 0;; i++) { if (i >= n) { words[lane] = 1u; ";
  constexpr const char *End = "; break; } v += 2u; }";
  EXPECT_THAT(whilified(Twine(Start) + "v *= 3u" + End), TestsFirstIn(1));
  EXPECT_THAT(whilified(Twine(Start) + "VOTE" + End), TestsFirstIn(0));
}

} // namespace structurize::test
