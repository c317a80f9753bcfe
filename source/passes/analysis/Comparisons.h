// The table of SPIR-V's comparisons of integers and floats, and a way to read a
// branch condition as one of them.

#ifndef STRUCTURIZE_PASSES_ANALYSIS_COMPARISONS_H
#define STRUCTURIZE_PASSES_ANALYSIS_COMPARISONS_H

#include "target/spirv/ir/Instructions.h"

namespace structurize {

/// How a comparison reads its operands.
enum class ComparisonDomain : uint8_t {
  /// As integers whose sign does not matter: it only tests for equality.
  Signless,
  Unsigned,
  Signed,
  /// As floats. It is false if either of them is a NaN.
  OrderedFloat,
  /// As floats. It is true if either of them is a NaN.
  UnorderedFloat,
};

/// What one comparison opcode, or predicate, means.
struct PredicateTraits {
  /// The ways in which the left operand can relate to the right one.
  enum Ordering : uint8_t { Less = 1 << 0, Equal = 1 << 1, Greater = 1 << 2 };

  bool holdsIfLess() const { return (HoldsFor & Less) != 0; }
  bool holdsIfEqual() const { return (HoldsFor & Equal) != 0; }
  bool holdsIfGreater() const { return (HoldsFor & Greater) != 0; }
  bool isSigned() const { return Domain == ComparisonDomain::Signed; }

  Op Predicate;
  ComparisonDomain Domain;
  /// The set of orderings for which the comparison is true.
  unsigned HoldsFor;
  /// The predicate that is true exactly when this one is false.
  Op Negated;
  /// The predicate that gives the same answer for the operands in reverse.
  Op Swapped;
};

/// Whether Opcode compares integers. The comparisons of booleans do not count.
bool isIntegerComparison(Op Opcode);

/// Predicate must compare integers or floats.
const PredicateTraits &predicateTraits(Op Predicate);

/// A comparison of two scalar integer values.
struct IntegerComparison {
  /// The comparison that holds exactly when Condition has the value Truth.
  /// Looks through any OpLogicalNot, and returns nothing if what it finds there
  /// is not a comparison of integers.
  static std::optional<IntegerComparison> of(Value Condition, bool Truth);
  /// The same comparison with its sides exchanged: `a < b` becomes `b > a`.
  IntegerComparison swapped() const;

  Op Predicate;
  Value Left;
  Value Right;
};

} // namespace structurize

#endif
