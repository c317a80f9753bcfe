// Writes rotated loops on a counter so narrow that all its values can be run.

#ifndef STRUCTURIZE_TEST_TARGET_SCF_ROTATEDLOOP_H
#define STRUCTURIZE_TEST_TARGET_SCF_ROTATEDLOOP_H

#include "support/LLVM.h"

#include "llvm/Support/FormatVariadic.h"

namespace structurize::test {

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
  /// One of %bound, %masked, %last, %five and %extended, or %j, which starts at
  /// %bound and moves against the counter, or its next value %oncoming.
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
             cf.cond_br %enters, ^body({1}, %bound : i4, i4), ^done(%five : i4)
           ^body(%i: i4, %j: i4):
             "test.body"(%i) {9} : (i4) -> ()
             %step = arith.constant {2} : i4
             %next = arith.{3} %i, %step {4} : i4
             %other = arith.addi %i, %two {4} : i4
             %oncoming = arith.{10} %j, %two {4} : i4
             %narrow = arith.trunci %next : i4 to i3
             %again = arith.cmpi {5}, {6}, {7} : {8}
             cf.cond_br %again, ^body(%next, %oncoming : i4, i4), ^done(%i : i4)
           ^done(%result: i4):
             return %result : i4
           })",
        Guard ? llvm::formatv(
                    "arith.cmpi {0}, {1}, {2} : i4", Guard, Start,
                    llvm::is_contained<StringRef>({"%oncoming", "%j"}, Bound)
                        ? "%bound"
                        : Bound)
                    .str()
              : "arith.constant true",
        Start, Subtracts ? -Step : Step, Subtracts ? "subi" : "addi", Flags,
        Test, Tested, IsNarrow ? "%small" : Bound, IsNarrow ? "i3" : "i4",
        MayExit ? "" : "{will_return, no_unwind}", Step > 0 ? "subi" : "addi");
  }

  /// Pick returns a random number below its argument.
  static RotatedLoop random(function_ref<uint32_t(uint32_t)> Pick) {
    auto Any = [&](ArrayRef<const char *> Options) {
      return Options[Pick(Options.size())];
    };
    return {.Test = Any({"ne", "ne", "ne", "eq", "slt", "sle", "sgt", "sge",
                         "ult", "ule", "ugt", "uge"}),
            .Step = std::array{1, 1, -1, 2, -2, 3, -3, 4}.at(Pick(8)),
            .Flags = Any(
                {"", "overflow<nsw>", "overflow<nuw>", "overflow<nsw, nuw>"}),
            .Tested = Any({"%next", "%next", "%i", "%other", "%narrow"}),
            .Start = Any({"%start", "%zero", "%even"}),
            .Bound = Any({"%bound", "%masked", "%last", "%five", "%extended",
                          "%oncoming", "%j"}),
            .Guard = Any({nullptr, "ne", "slt", "ult", "sgt"}),
            .Subtracts = Pick(3) == 0,
            .MayExit = Pick(2) == 0};
  }
};

} // namespace structurize::test

#endif
