// Interval arithmetic on terms, one step at a time.

#ifndef STRUCTURIZE_ANALYSIS_RANGES_H
#define STRUCTURIZE_ANALYSIS_RANGES_H

#include "analysis/Terms.h"

#include "mlir/Interfaces/InferIntRangeInterface.h"

namespace structurize {

/// A signed and an unsigned interval, both of which hold.
using IntegerRange = mlir::ConstantIntRanges;
using RangeOf = function_ref<IntegerRange(Term)>;

IntegerRange shifted(const IntegerRange &Own, const APInt &By);
/// Own, if the two have nothing in common.
IntegerRange narrowed(const IntegerRange &Own, const IntegerRange &To);
IntegerRange without(const IntegerRange &Own, const APInt &Excluded);

/// That of an integer term, from those of its operands.
IntegerRange inferRange(Term Of, RangeOf OfOperand);

/// Whether an ordered comparison of floats holds or fails, however a driver
/// rounds and contracts its operands.
std::optional<bool> decideReals(Term Comparison, RangeOf OfInteger);

} // namespace structurize

#endif
