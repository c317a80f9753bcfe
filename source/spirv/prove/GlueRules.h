// The kinds of glue that the prover understands; Pairing.h defines glue. These
// rules are deliberately separate from the tables in spirv/meaning that repair
// follows, and stricter, so that a mistake in those cannot become a proof.

#ifndef STRUCTURIZE_SPIRV_PROVE_GLUERULES_H
#define STRUCTURIZE_SPIRV_PROVE_GLUERULES_H

#include "spirv/prove/Globals.h"

namespace structurize {

/// Answers questions about the instructions of one module.
class GlueRules {
public:
  explicit GlueRules(const Module &M);

  const DecorationTable &decorations() const { return Decorations; }
  bool has(Id Value, spv::Decoration Kind) const;

  /// Whether running I again on the same operands gives the same value.
  bool isRepeatable(const Instruction &I) const;
  /// Whether I loads a 16-bit float from memory that does not change before any
  /// use of the result, so that the load may be repeated at each use.
  bool isUnchangingLoad(const Instruction &I) const {
    return UnchangingLoads.contains(I.Result);
  }
  /// The width of each component, if Type is a scalar or a vector of integers
  /// or of IEEE floats; otherwise zero.
  unsigned componentWidth(Id Type) const;
  /// Whether I converts between two such types, with no rounding mode.
  bool isPlainConversion(const Instruction &I) const;

  /// Whether the decorations of Value are fit for an instruction that only
  /// passes a value on: none may change its bits, other than RelaxedPrecision.
  bool onlyCarries(Id Value) const;
  /// Whether Value is a float, or a variable that holds one, to which the
  /// module's fast-math default applies. It may then lose a NaN, an infinity or
  /// the sign of a zero.
  bool isUnderFastMath(Id Value) const;
  /// Whether Value is a pointer into a matrix that takes its strides from the
  /// struct member that its access chain went through. A phi would lose them.
  bool hasInheritedStrides(Id Value) const;
  /// Whether the new function may lack I. That is so if I is non-semantic, and
  /// uses a local value that is not a boolean, a number or a vector of numbers:
  /// restructuring may be unable to bring such a value to it.
  bool mayVanish(const Instruction &I) const;

private:
  const Module &M;
  DecorationTable Decorations;
  /// The float types that have a fast-math default other than None.
  DenseSet<Id> FastMathTypes;
  /// The matrix types that have a stride in some struct, and the column types
  /// of those that are row-major.
  DenseSet<Id> StridedTypes;
  DenseSet<Id> UnchangingLoads;
};

} // namespace structurize

#endif
