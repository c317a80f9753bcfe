// Tests of --whilify on loops as LLVM leaves them, written in GLSL. The oracle
// interprets each shader before the pass, after it, and once more as
// SPIRV-Cross prints it, and the results must agree.

#include "oracle/Oracle.h"
#include "support/Fixture.h"
#include "support/LoopCount.h"

namespace structurize::test {

using testing::HasSubstr;
using testing::Not;

static const api::Options PromoteAndWhilify{
    .passes = {api::Pass::Mem2Reg, api::Pass::Whilify}};

/// Returns the GLSL of main after the pass. Body may use an integer `n`, which
/// is loaded from memory so that the pass knows nothing of its range.
static std::string whilified(const Twine &Body) {
  Words Input = voting(
      ("words[lane] = key; int n = int(words[lane]) - 2; " + Body).str());
  Words Output = lift(Input, PromoteAndWhilify).Binary;
  EXPECT_EQ(predictBuffer(Output), predictBuffer(Input));
  std::string Printed = printGlsl(Output);
  EXPECT_EQ(predictBuffer(compileGlsl(Printed)), predictBuffer(Input))
      << Printed;
  return Printed.substr(Printed.find("void main"));
}

MATCHER_P(HasWhileLoops, Loops, "") {
  return countLoopsInText(arg).TestFirst == unsigned(Loops);
}

static auto isUnguarded() { return Not(HasSubstr("if (")); }

TEST(Whilify, ConstantCountNeedsNoGuard) {
  EXPECT_THAT(whilified("int i = 0; do v = v * 3u + key; while (++i != 9);"),
              AllOf(HasWhileLoops(1), HasSubstr(" < 9")));
}

TEST(Whilify, ReversedCounterCountsUpAgain) {
  EXPECT_THAT(
      whilified(
          "if (n > 0) { int k = n; do v = v * 3u + 1u; while (--k != 0); }"),
      AllOf(HasWhileLoops(1), isUnguarded(), HasSubstr("++")));
}

TEST(Whilify, OneGuardServesAnyNumberOfLoops) {
  std::string Loops;
  for (unsigned Count = 0; Count < 60; ++Count)
    Loops += "i = 0; do v = v * 3u + uint(i); while (++i != n);\n";
  EXPECT_THAT(whilified("int i; if (n > 0) {" + Loops + "}"),
              AllOf(HasWhileLoops(60), isUnguarded()));
}

TEST(Whilify, GuardOverOtherWorkStays) {
  EXPECT_THAT(whilified(R"(if (n > 0) {
      v = 5u; int i = 0;
      do v = v * 3u + 1u; while (++i != n); })"),
              AllOf(HasWhileLoops(1), Not(isUnguarded())));
}

TEST(Whilify, LeavesALoopWhoseFirstTestMayFail) {
  for (StringRef Loop :
       {"int i = 0; do v = v * 3u + 1u; while (++i < n);",
        "int i = 0; if (n >= 0) do v = v * 3u + 1u; while (++i < n);",
        "uint i = key; do v = v * 3u + 1u; while ((i /= 2u) != 0u);"})
    EXPECT_THAT(whilified(Loop), HasWhileLoops(0)) << Loop.str();
}

TEST(Whilify, ResultThatDiffersByTheWayOutIsKept) {
  EXPECT_THAT(whilified(R"(int i = 0; v = 77u;
      if (n > 0) do {
        if (uint(i) == lane % 5u) { v = 100u + uint(i); break; }
        v += 2u;
      } while (++i < n);)"),
              HasWhileLoops(1));
}

TEST(Whilify, BreakMayShareTheWayOut) {
  whilified(R"(uint i = 0u;
      for (;;) {
        if (i != key) { words[lane] = i; if (i + 1u < 5u) { i++; continue; } }
        break;
      }
      v = i + 1u;)");
}

TEST(Whilify, TwoGuardsMaySkipOneLoop) {
  whilified(R"(int i;
      switch (0) { default:
        if (lane % 2u == 0u) {
          if (n <= 0) { v = 10u; break; }
          i = 0; do words[lane] += 1u; while (++i < n);
        } else {
          if (n <= 0) { v = 20u; break; }
          i = 0; do words[lane] *= 3u; while (++i < n);
        }
        i = 0; do v = words[lane]; while (++i < n);
      })");
}

TEST(Whilify, StepMayStartAnInnerLoop) {
  whilified(
      R"(uint i = 0u; words[64u + lane * 2u] = 1u; words[65u + lane * 2u] = 0u;
      uint first = 64u + lane * 2u;
      while (words[first + i++] != 0u)
        for (uint k = i; k < 9u; k++) v += k;)");
}

TEST(Whilify, InnerLoopNeedsNoGuardIfTheOuterTestCoversIt) {
  EXPECT_THAT(whilified(R"(int i = 1;
      if (1 < n) do {
        int j = i;
        do v = v * 3u + uint(j); while (++j < n);
      } while (++i != n);)"),
              AllOf(HasWhileLoops(2), isUnguarded()));
}

TEST(Whilify, TestMayHaveAPartFromTheBody) {
  EXPECT_THAT(whilified(R"(int i = 0; bool found;
      if (n > 0) do {
        words[lane] += 3u; found = words[lane] > 12u; v++; i++;
      } while (i < n && !found);)"),
              AllOf(HasSubstr("&&"), Not(HasSubstr("break")), isUnguarded()));
}

TEST(Whilify, PreciseTestIsNotReplaced) {
  auto CountAdds = [](StringRef Qualifier) {
    Words Input = voting(
        ("float x = float(key); " + Qualifier + R"( float y = x * x + 2.0;
        if (y < 40.0) { float z = x; do { z += 1.0; v++; } while (z * z + 2.0 < 40.0); })")
            .str());
    return count(lift(Input, PromoteAndWhilify).Binary, Op::OpFAdd);
  };
  EXPECT_EQ(CountAdds(""), 2U);
  EXPECT_EQ(CountAdds("precise"), 3U);
}

TEST(Whilify, KernelCounterMayStartAtItsId) {
  Words Input = compileOpenCl(R"(kernel void k(global float *out, int n) {
      for (int i = get_global_id(0); i < n; i += 64) out[i] += 1; })",
                              "-O2");
  EXPECT_EQ(countLoopsByShape(lift(Input, PromoteAndWhilify).Binary).TestFirst,
            1U);
}

TEST(Whilify, BodyMayReturn) {
  EXPECT_THAT(whilified(R"(int i = 0;
      if (n > 0) do {
        if (uint(i) == lane % 5u) { words[lane] = v + 50u; return; }
        v += 2u;
      } while (++i < n);)"),
              HasWhileLoops(1));
}

TEST(Whilify, OpeningBreakBecomesTheTest) {
  EXPECT_THAT(whilified("for (int i = 0;; i++) { if (i >= n) break; VOTE; }"),
              AllOf(HasWhileLoops(1), isUnguarded()));
}

TEST(Whilify, VotesInTheBodyKeepTheirLanes) {
  EXPECT_THAT(
      whilified("int i = 0; if (n > 0) do VOTE; while (++i != n); VOTE;"),
      AllOf(HasWhileLoops(1), isUnguarded()));
}

TEST(Whilify, VoteOnTheWayOutStaysInItsIteration) {
  constexpr const char *Start =
      "for (int i = 0;; i++) { if (i >= n) { words[lane] = 1u; ";
  constexpr const char *End = "; break; } v += 2u; }";
  EXPECT_THAT(whilified(Twine(Start) + "v *= 3u" + End), HasWhileLoops(1));
  EXPECT_THAT(whilified(Twine(Start) + "VOTE" + End), HasWhileLoops(0));
}

TEST(Whilify, VoteAfterTheLoopStaysThere) {
  whilified(R"(for (int i = 0;; i++) {
        if (i >= 6) { words[lane] = v; return; }
        if (i == n) break;
        v += 2u;
      }
      VOTE;)");
}

} // namespace structurize::test
