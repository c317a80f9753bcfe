// Every comparison and several steps, on a counter so narrow that all its
// starts and bounds can be tried.

#include "scf/Interpreter.h"

#include "llvm/Support/FormatVariadic.h"

#include <gmock/gmock.h>

namespace structurize::test {
namespace {

struct CountedLoop {
  const char *Test = "slt";
  int Step = 1;
  const char *Flags = "";
  /// Arguments, or else these constants.
  std::optional<int> Start;
  std::optional<int> Bound;
  bool IsMirrored = false;
  bool LeavesIfTrue = false;
  /// Whether the result is worked out before the test.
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

  /// Also checks that it runs as it did.
  bool becomesFor() const {
    Lifted Own(text());
    for (int64_t First : llvm::seq(Start ? 1 : 16))
      for (int64_t Last : llvm::seq(Bound ? 1 : 16))
        EXPECT_EQ(Own.compare({First, Last}, 20), "") << text();
    return Own.count("scf.for") == 1;
  }
};

} // namespace

TEST(Scf, CountedLoopsRunAsOftenAsTheyDid) {
  size_t Raised = 0;
  for (const char *Test :
       {"eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"})
    for (int Step : {1, 3, -1, -2, 0, -8})
      for (const char *Flags : {"", "overflow<nsw>", "overflow<nuw>"})
        for (int Bound : {99, 0, 5, 7, -8, -1})
          for (unsigned Form = 0; Form < 4 && !HasFailure(); ++Form)
            Raised +=
                CountedLoop{Test,
                            Step,
                            Flags,
                            Form == 2 ? std::optional(0) : std::nullopt,
                            Bound == 99 ? std::nullopt : std::optional(Bound),
                            Form == 1,
                            Form == 1,
                            Form == 3}
                    .becomesFor();
  EXPECT_GT(Raised, 200U);
}

TEST(Scf, ALoopIsCountedIfItsCounterCannotWrap) {
  EXPECT_TRUE(CountedLoop{}.becomesFor());
  EXPECT_TRUE((CountedLoop{.Test = "ult"}.becomesFor()));
  EXPECT_TRUE((CountedLoop{.Test = "sgt", .IsMirrored = true}.becomesFor()));
  EXPECT_TRUE((CountedLoop{.Test = "sge", .LeavesIfTrue = true}.becomesFor()));
  EXPECT_TRUE((CountedLoop{.Test = "sgt", .Step = -1}.becomesFor()));
  EXPECT_TRUE((CountedLoop{.Test = "ne", .Start = 0}.becomesFor()));
  EXPECT_TRUE((CountedLoop{.Test = "sle", .Bound = 6}.becomesFor()));
  EXPECT_TRUE((CountedLoop{.Step = 2, .Bound = 6}.becomesFor()));
  EXPECT_TRUE((CountedLoop{.Step = 2, .Flags = "overflow<nsw>"}.becomesFor()));
  EXPECT_TRUE((CountedLoop{.Start = -3, .Bound = 5}.becomesFor()));
  EXPECT_TRUE((CountedLoop{.ReturnsSquare = true}.becomesFor()));

  EXPECT_FALSE(CountedLoop{.Step = 2}.becomesFor());
  EXPECT_FALSE((CountedLoop{.Step = 2, .Bound = 7}.becomesFor()));
  EXPECT_FALSE(CountedLoop{.Test = "sle"}.becomesFor());
  EXPECT_FALSE(CountedLoop{.Test = "ne"}.becomesFor());
}

} // namespace structurize::test
