// How far the lanes that run an instruction together may disagree. A lane is
// one invocation of a shader. Lanes form subgroups, and those a workgroup.

#ifndef STRUCTURIZE_ENGINE_UNIFORMITY_DIVERGENCE_H
#define STRUCTURIZE_ENGINE_UNIFORMITY_DIVERGENCE_H

#include <cstdint>

namespace structurize {

/// The divergence of a value, or of the direction that a branch takes. Each
/// level allows all that those before it do, so std::max combines two levels.
enum class Divergence : uint8_t {
  /// All lanes of the workgroup agree.
  None,
  /// The lanes of each subgroup agree, but two subgroups may not.
  BetweenSubgroups,
  /// Any two lanes may disagree.
  BetweenLanes,
};

/// The MaxDepth that analyses give to CycleForest. It is SPIR-V's limit on the
/// nesting of constructs.
constexpr unsigned MaxAnalyzedCycleDepth = 1023;

/// The set of lanes that an operation involves, such as those that a barrier
/// waits for.
enum class LaneGroup : uint8_t { None, Subgroup, Workgroup };

/// Whether two lanes of one Group can disagree on something of that Level.
constexpr bool divides(Divergence Level, LaneGroup Group) {
  return Group == LaneGroup::Workgroup ? Level != Divergence::None
                                       : Group == LaneGroup::Subgroup &&
                                             Level == Divergence::BetweenLanes;
}

} // namespace structurize

#endif
