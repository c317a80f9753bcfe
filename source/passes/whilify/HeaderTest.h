// Finds a test for the header of a do-while loop that makes it a while loop.

#ifndef STRUCTURIZE_PASSES_WHILIFY_HEADERTEST_H
#define STRUCTURIZE_PASSES_WHILIFY_HEADERTEST_H

#include "passes/whilify/LoopTests.h"

namespace structurize {

enum class HeaderExprKind : uint8_t {
  /// The value Source, which is one of the header's phis or is defined before
  /// the loop.
  Existing,
  /// The constant Bits.
  Constant,
  /// A phi that has to be added to the header. It starts as Source, or as Bits
  /// if that is null. On the back edge it gets BackEdgeValue, or itself plus
  /// one if that is null.
  NewPhi,
  /// An instruction on the operands: a copy of the one that defines Source, or
  /// Opcode if that is null.
  Computed,
};

/// An expression that a loop's header could compute, but that is not in the IR,
/// so that a wrong guess leaves nothing to erase. It is a few levels deep.
struct HeaderExpr {
  HeaderExprKind Kind;
  Type ResultType;
  Value Source;
  Value BackEdgeValue;
  APInt Bits = APInt();
  Op Opcode = Op::OpNop;
  std::vector<HeaderExpr> Operands;
};

/// Returns a condition that holds when the loop is entered, and that holds at
/// the start of each further iteration exactly if LastTest has let the loop go
/// on. It does not change the IR, but adds what it proves to Analyses.Facts,
/// where it helps with the loops inside this one.
std::optional<HeaderExpr> findHeaderTest(LoopAnalyses &Analyses,
                                         const LoopView &Loop,
                                         const LoopExitTest &LastTest);

} // namespace structurize

#endif
