// Interval arithmetic on terms. Each function looks at one operation, and asks
// its caller for the ranges of integer operands, so that Facts.cpp can narrow
// those by what it knows.

#ifndef STRUCTURIZE_PASSES_ANALYSIS_RANGES_H
#define STRUCTURIZE_PASSES_ANALYSIS_RANGES_H

#include "passes/analysis/Terms.h"

#include "mlir/Interfaces/InferIntRangeInterface.h"

namespace structurize {

/// A signed and an unsigned interval, both of which hold.
using IntegerRange = mlir::ConstantIntRanges;
/// Gives the range of an integer term.
using RangeLookup = function_ref<IntegerRange(Term)>;

/// The range of `x + Offset` for an x in Range, where the sum may wrap round.
IntegerRange shiftRange(const IntegerRange &Range, const APInt &Offset);
/// The intersection, with each of its two intervals tightened by the other. If
/// it is empty, the facts contradict each other, and Range is returned.
IntegerRange narrowRange(const IntegerRange &Range, const IntegerRange &Limit);
/// Takes a value out of Range, which is possible only at an interval's end.
IntegerRange excludeFromRange(const IntegerRange &Range, const APInt &Excluded);

/// The range of an integer term, from those of its operands.
IntegerRange inferRange(Term Integer, RangeLookup RangeOfOperand);

/// The result of an ordered comparison of floats, if it is the same however a
/// driver rounds and contracts the arithmetic in its operands.
std::optional<bool> decideFloatComparison(Term Comparison,
                                          RangeLookup RangeOfInteger);

} // namespace structurize

#endif
