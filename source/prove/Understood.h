// The glue that the prover understands. This list is its own, and stricter than
// the tables that repair goes by: a mistake there must not become a proof.

#ifndef STRUCTURIZE_PROVE_UNDERSTOOD_H
#define STRUCTURIZE_PROVE_UNDERSTOOD_H

#include "prove/Globals.h"

namespace structurize {

/// Judges the instructions of one module.
class GlueRules {
public:
  explicit GlueRules(const Module &M);

  const DecorationTable &decorations() const { return Decorations; }
  bool has(Id Value, spv::Decoration Wanted) const;

  /// Whether running I again on the same operands gives the same value.
  bool isRepeatable(const Instruction &I) const;
  /// Whether I loads a 16-bit float that stays the same up to each of its uses.
  bool isUnchangingLoad(const Instruction &I) const {
    return UnchangingLoads.contains(I.Result);
  }
  /// The width of each component, if Type is a scalar or a vector of integers
  /// or of IEEE floats; otherwise zero.
  unsigned componentWidth(Id Type) const;
  /// Whether I converts between two such types, with no rounding mode.
  bool isPlainConversion(const Instruction &I) const;

  /// Whether the decorations of Value leave its bits alone, other than by
  /// relaxing its precision.
  bool onlyCarries(Id Value) const;
  /// Whether a default lets an instruction of this module assume things of the
  /// float Value, which has not opted out.
  bool isUnderFastMath(Id Value) const;
  /// Whether Value is a pointer that has strides from the member that its
  /// access chain passed.
  bool hasInheritedStrides(Id Value) const;
  /// Whether I is non-semantic, and names a value that no phi could bring it.
  bool mayVanish(const Instruction &I) const;

private:
  const Module &M;
  DecorationTable Decorations;
  DenseSet<Id> FastMathTypes;
  /// The matrices in structs with a layout, and the row-major ones' columns.
  DenseSet<Id> StridedTypes;
  DenseSet<Id> UnchangingLoads;
};

} // namespace structurize

#endif
