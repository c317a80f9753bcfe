// How far the lanes that run an instruction together may disagree.

#ifndef STRUCTURIZE_ENGINE_UNIFORMITY_DIVERGENCE_H
#define STRUCTURIZE_ENGINE_UNIFORMITY_DIVERGENCE_H

#include <cstdint>

namespace structurize {

/// Of a value, or of the way that a branch goes. Each includes those before it.
enum class Divergence : uint8_t {
  /// Uniform in the workgroup.
  None,
  /// Uniform in each subgroup.
  BetweenSubgroups,
  BetweenLanes,
};

/// Cycles are told apart down to this depth, which is SPIR-V's limit.
constexpr unsigned MaxStudiedDepth = 1023;

/// The lanes that an operation is about.
enum class LaneGroup : uint8_t { None, Subgroup, Workgroup };

/// Whether lanes of the group can disagree.
constexpr bool divides(Divergence Level, LaneGroup Group) {
  return Group == LaneGroup::Workgroup ? Level != Divergence::None
                                       : Group == LaneGroup::Subgroup &&
                                             Level == Divergence::BetweenLanes;
}

} // namespace structurize

#endif
