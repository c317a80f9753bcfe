// Decides which values share a place: a local variable, or a slot among the
// arguments of an added block.

#ifndef STRUCTURIZE_REPAIR_COLOURING_H
#define STRUCTURIZE_REPAIR_COLOURING_H

#include "repair/Liveness.h"
#include "support/CoreMLIR.h"

namespace structurize {

/// Whether all lanes of a subgroup are known to agree on a value.
using UniformityTest = function_ref<bool(Value)>;

/// Something that needs one place all through its segments.
using RangeIndex = Index<struct RangeIndexTag>;
using Colour = Index<struct ColourTag>;

/// The nodes from First to Last, at which a place has to hold a value. Two
/// ranges interfere if they want different values at one node.
struct LiveSegment {
  Node First;
  Node Last;
  Value Held;
};

enum class Sharing : uint8_t {
  /// A colour holds one web: ranges that are related, directly or not.
  WithinWebs,
  /// Webs that do not interfere may have one colour too.
  AcrossWebs,
};

class Colouring {
public:
  Colouring(UniformityTest IsUniform, StepCap &Cap)
      : IsUniform(IsUniform), Cap(Cap) {}

  /// The range shares only with those whose value has the type of V, and is
  /// uniform exactly if V is.
  RangeIndex add(Value V, ArrayRef<LiveSegment> Wanted);
  /// One that gets a colour to itself.
  RangeIndex addUnshared();
  /// Says that one is passed to the other, so that one colour saves a copy.
  void relate(RangeIndex A, RangeIndex B);

  /// Colours are numbered from zero, without gaps.
  Table<RangeIndex, Colour> run(Sharing Allowed) const;

private:
  /// A type, and whether the values are uniform. Null for an unshared range.
  using RegisterClass = std::pair<Type, unsigned>;

  struct Range {
    RegisterClass Class;
    size_t FirstSegment = 0;
    size_t Segments = 0;
  };
  class Painter;

  UniformityTest IsUniform;
  StepCap &Cap;
  Table<RangeIndex, Range> Ranges;
  std::vector<LiveSegment> Segments;
  /// In both directions, with the ranges as nodes.
  std::vector<Arc> Relations;
};

} // namespace structurize

#endif
