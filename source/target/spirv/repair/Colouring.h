// Decides which values share a storage location: a local variable, or a slot
// among the arguments of an added block. As in register allocation, each value
// has a live range, and ranges that get the same colour share a location.
//
// Two ranges have an affinity if one is copied to the other, as a phi's operand
// is to the phi. A web is a set of ranges that are connected by affinities and
// do not interfere, so that one colour for all of them saves those copies.

#ifndef STRUCTURIZE_TARGET_SPIRV_REPAIR_COLOURING_H
#define STRUCTURIZE_TARGET_SPIRV_REPAIR_COLOURING_H

#include "support/CoreMLIR.h"
#include "target/spirv/repair/Liveness.h"

namespace structurize {

/// Whether all lanes of a subgroup are known to agree on a value.
using UniformityTest = function_ref<bool(Value)>;

/// Names a live range, which needs one location throughout its segments.
using RangeIndex = Index<struct RangeIndexTag>;
using Colour = Index<struct ColourTag>;

/// The nodes from First to Last inclusive, at which a location has to hold
/// Contents. Two ranges interfere if they need different values at one node.
struct LiveSegment {
  Node First;
  Node Last;
  Value Contents;
};

enum class Sharing : uint8_t {
  /// Each web gets a colour of its own.
  WithinWebs,
  /// Webs that do not interfere may get the same colour.
  AcrossWebs,
};

/// Add the ranges and their affinities, and then call run. Steps should come
/// from makeLivenessBudget. If it runs out, fewer ranges share a colour.
class Colouring {
public:
  Colouring(UniformityTest IsUniform, Budget &Steps)
      : IsUniform(IsUniform), Steps(Steps) {}

  /// Adds a range. It shares a colour only with ranges whose values have the
  /// type of V, and are uniform exactly if V is.
  RangeIndex add(Value V, ArrayRef<LiveSegment> LiveSegments);
  /// Adds a range that gets a colour to itself.
  RangeIndex addUnshared();
  /// Records an affinity. It is ignored if the two ranges may not share.
  void addAffinity(RangeIndex A, RangeIndex B);

  /// Returns the colour of each range. Ranges that interfere never get the same
  /// one. Colours are numbered from zero, without gaps.
  Table<RangeIndex, Colour> run(Sharing Allowed) const;

private:
  /// Names the values that may share a colour.
  using RegisterClass = Index<struct RegisterClassTag>;

  /// This is kept small, since a function may have millions.
  struct LiveRange {
    /// It is none for an unshared range.
    RegisterClass Class = RegisterClass::none();
    uint32_t FirstSegment = 0;
    uint32_t NumSegments = 0;
  };
  class Assigner;

  UniformityTest IsUniform;
  Budget &Steps;
  /// The class for each type, and for whether the values are uniform.
  DenseMap<std::pair<Type, unsigned>, RegisterClass> RegisterClasses;
  Table<RangeIndex, LiveRange> Ranges;
  std::vector<LiveSegment> Segments;
  /// Each affinity as an arc, with the ranges as nodes.
  std::vector<Arc> Affinities;
};

} // namespace structurize

#endif
