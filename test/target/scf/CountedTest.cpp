// Tests which loops become an scf.for. It tries every comparison and several
// steps, on a counter so narrow that all its starts and bounds can be run.

#include "support/Effort.h"
#include "target/scf/Interpreter.h"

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

/// A loop that tests at its bottom. It returns its last counter.
struct RotatedLoop {
  const char *Test = "slt";
  int Step = 1;
  const char *Flags = "";
  /// What is tested: the counter %i, its next value %next, %other, which is two
  /// more than the counter, or %narrow, which is %next in three bits.
  StringRef Tested = "%next";
  /// One of %start, %zero and %even.
  const char *Start = "%start";
  /// One of %bound, %masked, %last, %five and %extended.
  const char *Bound = "%bound";
  /// The loop is skipped unless this holds of its start and its bound.
  const char *Guard = nullptr;
  bool Subtracts = false;
  /// Whether the op in the body might end the program.
  bool MayExit = false;

  std::string text() const {
    bool IsNarrow = Tested == "%narrow";
    return llvm::formatv(
        R"(func.func @f(%start: i4, %bound: i4) -> i4 {{
             %zero = arith.constant 0 : i4
             %two = arith.constant 2 : i4
             %five = arith.constant 5 : i4
             %last = arith.constant -1 : i4
             %mask = arith.constant -2 : i4
             %even = arith.andi %start, %mask : i4
             %masked = arith.andi %bound, %mask : i4
             %small = arith.trunci %bound : i4 to i3
             %extended = arith.extsi %small : i3 to i4
             %enters = {0}
             cf.cond_br %enters, ^body({1} : i4), ^done(%five : i4)
           ^body(%i: i4):
             "test.body"(%i) {9} : (i4) -> ()
             %step = arith.constant {2} : i4
             %next = arith.{3} %i, %step {4} : i4
             %other = arith.addi %i, %two {4} : i4
             %narrow = arith.trunci %next : i4 to i3
             %again = arith.cmpi {5}, {6}, {7} : {8}
             cf.cond_br %again, ^body(%next : i4), ^done(%i : i4)
           ^done(%result: i4):
             return %result : i4
           })",
        Guard ? llvm::formatv("arith.cmpi {0}, {1}, {2} : i4", Guard, Start,
                              Bound)
                    .str()
              : "arith.constant true",
        Start, Subtracts ? -Step : Step, Subtracts ? "subi" : "addi", Flags,
        Test, Tested, IsNarrow ? "%small" : Bound, IsNarrow ? "i3" : "i4",
        MayExit ? "" : "{will_return, no_unwind}");
  }

  /// Lifts the loop, and also checks that an scf.for runs as it did before.
  bool becomesFor() const {
    LiftedCfFunction Function(text());
    if (Function.count("scf.for") != 1)
      return false;
    for (int64_t First : llvm::seq(16))
      for (int64_t Last : llvm::seq(16))
        if (std::optional<std::string> Difference =
                Function.findDifference({First, Last}, 20)) {
          ADD_FAILURE() << First << ", " << Last << ": " << *Difference
                        << text();
          return true;
        }
    return true;
  }
};

} // namespace

TEST(Scf, RotatedLoopsRunAsOftenAsTheyDid) {
  std::mt19937 Random(1);
  auto Any = [&]<typename T>(std::initializer_list<T> Options) {
    return std::data(Options)[Random() % Options.size()];
  };
  size_t NumRaised = 0;
  uint32_t Count = sampleSize(3000);
  for (uint32_t Trial = 0; Trial < Count && !HasFailure(); ++Trial)
    NumRaised +=
        RotatedLoop{
            .Test = Any({"ne", "ne", "ne", "eq", "slt", "sle", "sgt", "sge",
                         "ult", "ule", "ugt", "uge"}),
            .Step = Any({1, 1, -1, 2, -2, 3, -3, 4}),
            .Flags = Any(
                {"", "overflow<nsw>", "overflow<nuw>", "overflow<nsw, nuw>"}),
            .Tested = Any({"%next", "%next", "%i", "%other", "%narrow"}),
            .Start = Any({"%start", "%zero", "%even"}),
            .Bound = Any({"%bound", "%masked", "%last", "%five", "%extended"}),
            .Guard = Any({static_cast<const char *>(nullptr), +"ne", +"slt",
                          +"ult", +"sgt"}),
            .Subtracts = Random() % 3 == 0,
            .MayExit = Random() % 2 == 0}
            .becomesFor();
  EXPECT_GT(NumRaised, Count / 4);
}

TEST(Scf, ARotatedLoopIsCountedIfItsTripCountFits) {
  constexpr const char *Nsw = "overflow<nsw>", *Nuw = "overflow<nuw>";
  EXPECT_TRUE((RotatedLoop{.Flags = Nsw}.becomesFor()));
  EXPECT_TRUE(
      (RotatedLoop{.Test = "ne", .Step = 3, .Flags = Nuw}.becomesFor()));
  EXPECT_TRUE((RotatedLoop{.Test = "ne", .Guard = "ne"}.becomesFor()));
  EXPECT_TRUE(
      (RotatedLoop{.Test = "sgt", .Step = -2, .Flags = Nsw, .Tested = "%i"}
           .becomesFor()));
  EXPECT_TRUE((
      RotatedLoop{.Test = "ne", .Step = 2, .Start = "%even", .Bound = "%masked"}
          .becomesFor()));
  EXPECT_TRUE((RotatedLoop{.Test = "ne", .Tested = "%narrow"}.becomesFor()));
  EXPECT_TRUE((
      RotatedLoop{.Test = "ne", .Guard = "slt", .MayExit = true}.becomesFor()));

  // These may run sixteen times, or for ever.
  EXPECT_FALSE(
      (RotatedLoop{.Test = "ne", .Flags = Nsw, .MayExit = true}.becomesFor()));
  EXPECT_FALSE(RotatedLoop{.Test = "ne"}.becomesFor());
  EXPECT_FALSE((RotatedLoop{.Test = "ne", .Step = 2}.becomesFor()));
  EXPECT_FALSE((RotatedLoop{.Test = "ule", .Bound = "%last"}.becomesFor()));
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
