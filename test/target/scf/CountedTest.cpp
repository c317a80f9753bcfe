// Tests which loops become an scf.for. It tries every comparison and several
// steps, on a counter so narrow that all its starts and bounds can be run.

#include "support/Effort.h"
#include "target/scf/Interpreter.h"
#include "target/scf/RotatedLoop.h"

#include "llvm/Support/FormatVariadic.h"

#include <gmock/gmock.h>

#include <random>

namespace structurize::test {
namespace {

struct CountingLoop {
  const char *Test = "slt";
  int Step = 1;
  const char *Flags = "";
  /// Each is a constant if it is set, and otherwise an argument of the
  /// function.
  std::optional<int> Start;
  std::optional<int> Bound;
  bool IsMirrored = false;
  bool LeavesIfTrue = false;
  /// Whether the function returns a value that is computed before the test.
  bool ReturnsSquare = false;

  std::string text() const {
    return llvm::formatv(
        R"(func.func @f(%start: i4, %bound: i4) -> i4 {{
             %first = arith.constant {0} : i4
             cf.br ^head({1} : i4)
           ^head(%i: i4):
             %last = arith.constant {2} : i4
             %square = arith.muli %i, %i : i4
             %test = arith.cmpi {3}, {4}, {5} : i4
             cf.cond_br %test, {6}
           ^body:
             "test.body"(%i) : (i4) -> ()
             %step = arith.constant {7} : i4
             %next = arith.addi %i, %step {8} : i4
             cf.br ^head(%next : i4)
           ^done:
             return {9} : i4
           })",
        Start.value_or(0), Start ? "%first" : "%start", Bound.value_or(0), Test,
        IsMirrored ? bound() : "%i", IsMirrored ? "%i" : bound(),
        LeavesIfTrue ? "^done, ^body" : "^body, ^done", Step, Flags,
        ReturnsSquare ? "%square"
        : IsMirrored  ? "%last"
                      : "%i");
  }
  const char *bound() const { return Bound ? "%last" : "%bound"; }

  /// Lifts the loop, and also checks that it runs as it did before.
  bool becomesFor() const {
    LiftedCfFunction Function(text());
    for (int64_t First : llvm::seq(Start ? 1 : 16))
      for (int64_t Last : llvm::seq(Bound ? 1 : 16))
        EXPECT_EQ(Function.findDifference({First, Last}, 20), std::nullopt)
            << text();
    return Function.count("scf.for") == 1;
  }
};

/// Lifts the loop, and also checks that an scf.for runs as it did before.
bool becomesFor(const RotatedLoop &Loop) {
  LiftedCfFunction Function(Loop.text());
  if (Function.count("scf.for") != 1)
    return false;
  for (int64_t First : llvm::seq(16))
    for (int64_t Last : llvm::seq(16))
      if (std::optional<std::string> Difference =
              Function.findDifference({First, Last}, 20)) {
        ADD_FAILURE() << First << ", " << Last << ": " << *Difference
                      << Loop.text();
        return true;
      }
  return true;
}

} // namespace

TEST(Scf, RotatedLoopsRunAsOftenAsTheyDid) {
  size_t NumRaised = 0;
  uint32_t Count = sampleSize(3000);
  for (uint32_t Seed = 0; Seed < Count && !HasFailure(); ++Seed) {
    std::mt19937 Random(Seed);
    NumRaised += becomesFor(
        RotatedLoop::random([&](uint32_t Below) { return Random() % Below; }));
  }
  EXPECT_GT(NumRaised, Count / 6);
}

TEST(Scf, ARotatedLoopIsCountedIfItsTripCountFits) {
  constexpr const char *Nsw = "overflow<nsw>", *Nuw = "overflow<nuw>";
  EXPECT_TRUE(becomesFor({.Flags = Nsw}));
  EXPECT_TRUE(becomesFor({.Test = "ne", .Step = 3, .Flags = Nuw}));
  EXPECT_TRUE(becomesFor({.Test = "ne", .Guard = "ne"}));
  EXPECT_TRUE(
      becomesFor({.Test = "sgt", .Step = -2, .Flags = Nsw, .Tested = "%i"}));
  EXPECT_TRUE(becomesFor(
      {.Test = "ne", .Step = 2, .Start = "%even", .Bound = "%masked"}));
  EXPECT_TRUE(becomesFor({.Test = "ne", .Tested = "%narrow"}));
  EXPECT_TRUE(becomesFor({.Test = "ne", .Guard = "slt", .MayExit = true}));

  EXPECT_TRUE(becomesFor({.Flags = Nsw, .Bound = "%oncoming"}));

  // These may run sixteen times, or for ever.
  EXPECT_FALSE(becomesFor({.Test = "ne", .Flags = Nsw, .MayExit = true}));
  EXPECT_FALSE(becomesFor({.Test = "ne"}));
  EXPECT_FALSE(becomesFor({.Test = "ne", .Step = 2}));
  EXPECT_FALSE(becomesFor({.Test = "ule", .Bound = "%last"}));
}

TEST(Scf, AnExtendedBoundMayStillBeNextToTheEnd) {
  LiftedCfFunction Function(R"(func.func @f(%n: i1) {
      %first = arith.constant -2 : i2
      %one = arith.constant 1 : i2
      %bound = arith.extsi %n : i1 to i2
      cf.br ^body(%first : i2)
    ^body(%i: i2):
      "test.body"(%i) {will_return, no_unwind} : (i2) -> ()
      %next = arith.addi %i, %one overflow<nsw> : i2
      %again = arith.cmpi sle, %i, %bound : i2
      cf.cond_br %again, ^body(%next : i2), ^done
    ^done:
      return
    })");
  EXPECT_EQ(Function.findDifference({0}, 10), std::nullopt);
}

TEST(Scf, LoopsWithAVariableStepRunAsOftenAsTheyDid) {
  for (const char *Test : {"slt", "sle", "ult", "ule"})
    for (const char *Start : {"%start", "%two"}) {
      LiftedCfFunction Function(
          llvm::formatv(
              R"(func.func @f(%start: i4, %bound: i4, %step: i4) -> i32 {{
               %two = arith.constant 2 : i4
               %k = arith.constant 31 : i32
               cf.br ^body({0}, %k : i4, i32)
             ^body(%i: i4, %hash: i32):
               %wide = arith.extui %i : i4 to i32
               %scaled = arith.muli %hash, %k : i32
               %mixed = arith.addi %scaled, %wide : i32
               %next = llvm.add %i, %step overflow<n{1}w> : i4
               %again = arith.cmpi {2}, %next, %bound : i4
               cf.cond_br %again, ^body(%next, %mixed : i4, i32), ^done
                 {{loop_annotation = #llvm.loop_annotation<mustProgress = true>}
             ^done:
               return %mixed : i32
             })",
              Start, Test[0], Test)
              .str());
      EXPECT_EQ(Function.count("scf.for"), 1U);
      for (int64_t Case : llvm::seq(16 * 16 * 16)) {
        APInt First(4, Start == StringRef("%two") ? 2 : Case % 16),
            Bound(4, Case / 16 % 16);
        int64_t Step = Case / 256;
        // With a step of zero, the input ends only if its first test fails.
        if (Step != 0 || (Test[0] == 's' ? First.sgt(Bound) : First.ugt(Bound)))
          ASSERT_EQ(
              Function.findDifference({Case % 16, Case / 16 % 16, Step}, 2),
              std::nullopt)
              << Test << " " << Start << " " << Case;
      }
    }
}

TEST(Scf, CountedLoopsRunAsOftenAsTheyDid) {
  // This is no value of an i4, and stands for a bound that is not constant.
  constexpr int VariableBound = 99;
  size_t NumRaised = 0;
  for (const char *Test :
       {"eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"})
    for (int Step : {1, 3, -1, -2, 0, -8})
      for (const char *Flags : {"", "overflow<nsw>", "overflow<nuw>"})
        for (int Bound : {VariableBound, 0, 5, 7, -8, -1})
          for (unsigned Form = 0; Form < 4 && !HasFailure(); ++Form)
            NumRaised += CountingLoop{.Test = Test,
                                      .Step = Step,
                                      .Flags = Flags,
                                      .Start = Form == 2 ? std::optional(0)
                                                         : std::nullopt,
                                      .Bound = Bound == VariableBound
                                                   ? std::nullopt
                                                   : std::optional(Bound),
                                      .IsMirrored = Form == 1,
                                      .LeavesIfTrue = Form == 1,
                                      .ReturnsSquare = Form == 3}
                             .becomesFor();
  EXPECT_GT(NumRaised, 200U);
}

TEST(Scf, ALoopIsCountedIfItsCounterCannotWrap) {
  EXPECT_TRUE(CountingLoop{}.becomesFor());
  EXPECT_TRUE((CountingLoop{.Test = "ult"}.becomesFor()));
  EXPECT_TRUE((CountingLoop{.Test = "sgt", .IsMirrored = true}.becomesFor()));
  EXPECT_TRUE((CountingLoop{.Test = "sge", .LeavesIfTrue = true}.becomesFor()));
  EXPECT_TRUE((CountingLoop{.Test = "sgt", .Step = -1}.becomesFor()));
  EXPECT_TRUE((CountingLoop{.Test = "ne", .Start = 0}.becomesFor()));
  EXPECT_TRUE((CountingLoop{.Test = "sle", .Bound = 6}.becomesFor()));
  EXPECT_TRUE((CountingLoop{.Step = 2, .Bound = 6}.becomesFor()));
  EXPECT_TRUE((CountingLoop{.Step = 2, .Flags = "overflow<nsw>"}.becomesFor()));
  EXPECT_TRUE((CountingLoop{.Start = -3, .Bound = 5}.becomesFor()));
  EXPECT_TRUE((CountingLoop{.ReturnsSquare = true}.becomesFor()));

  EXPECT_FALSE(CountingLoop{.Step = 2}.becomesFor());
  EXPECT_FALSE((CountingLoop{.Step = 2, .Bound = 7}.becomesFor()));
  EXPECT_FALSE(CountingLoop{.Test = "sle"}.becomesFor());
  EXPECT_FALSE(CountingLoop{.Test = "ne"}.becomesFor());
}

} // namespace structurize::test
