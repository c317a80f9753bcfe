// What scalar integer and boolean instructions compute.

#ifndef STRUCTURIZE_ANALYSIS_ARITHMETIC_H
#define STRUCTURIZE_ANALYSIS_ARITHMETIC_H

#include "ir/Instructions.h"
#include "meaning/Operations.h"

namespace structurize {

/// The result of scalar arithmetic. Nothing where SPIR-V leaves it undefined.
std::optional<APInt> evaluate(Op Opcode, ArrayRef<APInt> Operands,
                              unsigned ResultWidth);

/// Whether two values are the same, or are equal constants.
bool isSameValue(Value A, Value B);

/// The comparison of floats that holds exactly when that one does not.
Op oppositeOf(Op RealComparison);

struct Comparison {
  Op Predicate;
  Value Left;
  Value Right;

  /// The integer comparison that holds exactly when Condition is Truth.
  static std::optional<Comparison> of(Value Condition, bool Truth);
  Comparison swapped() const;
};

} // namespace structurize

#endif
