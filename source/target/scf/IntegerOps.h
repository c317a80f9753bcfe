// Reads integer arithmetic in the same way from the arith and llvm dialects.

#ifndef STRUCTURIZE_TARGET_SCF_INTEGEROPS_H
#define STRUCTURIZE_TARGET_SCF_INTEGEROPS_H

#include "target/scf/Dialects.h"

#include "llvm/Support/KnownBits.h"

namespace structurize {

using Predicate = arith::CmpIPredicate;

/// Returns the width of an integer's constants. An address counts as 64 bits.
unsigned widthOf(Type T);

std::optional<APInt> constantValueOf(Value V);

struct IntegerComparison {
  Predicate Kind;
  Value Left;
  Value Right;

  IntegerComparison inverted() const {
    return {arith::invertPredicate(Kind), Left, Right};
  }
  /// Returns the same comparison with its operands swapped.
  IntegerComparison mirrored() const;

  bool isUnsigned() const;
  bool holdsIfEqual() const;
  /// Whether it is < or <=.
  bool isLess() const;
};

/// Looks through a negation of the comparison.
std::optional<IntegerComparison> matchComparison(Value V);

/// Says that a value is Base plus a constant, in bytes if it is a pointer.
struct ConstantOffset {
  Value Base;
  /// It is signed, and neither zero nor the least number of its width.
  APInt Amount = APInt();
  /// Whether the value is poison if moving by Amount passes an end of the
  /// signed or the unsigned numbers.
  bool NoSignedWrap;
  bool NoUnsignedWrap;

  bool cannotWrap(bool IsUnsigned) const {
    return IsUnsigned ? NoUnsignedWrap : NoSignedWrap;
  }
};

std::optional<ConstantOffset> matchConstantOffset(Value V);

// Each returns the operand if V is such a conversion, and otherwise null.
Value matchTruncation(Value V);
Value matchZeroExtension(Value V);
Value matchSignExtension(Value V);

/// Follows the definition of V a few ops back. An index has its constants'
/// width, so only what is known of its low bits holds on every target.
llvm::KnownBits knownBitsOf(Value V);

} // namespace structurize

#endif
