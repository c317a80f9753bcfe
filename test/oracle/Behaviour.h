// Compares what the oracle sees of two modules.

#ifndef STRUCTURIZE_TEST_BEHAVIOUR_H
#define STRUCTURIZE_TEST_BEHAVIOUR_H

#include "oracle/Oracle.h"

#include <set>

namespace structurize::test {

/// The traces of a module under both extremes of LooseJoins. The results of its
/// subgroup operations must not reach a branch or a store, so that each lane
/// takes the same path and stores the same values whatever its tangles are.
class Behaviour {
public:
  explicit Behaviour(const Words &Binary);

  /// Stops requiring that constant and NonUniform indices stay so, for the
  /// stores from that address on. Such an index selects no descriptor.
  void ignoreNonUniformFrom(uint32_t FirstAddress);

  bool isDefined() const { return !Converged.Undefined; }

  /// Returns the labels of the blocks with a subgroup operation whose tangle is
  /// the same under both extremes here, and differs under either in Other.
  /// Throws std::runtime_error if Other is undefined, or if one of its lanes
  /// has other stores or other subgroup operations.
  std::set<Id> blocksWithOtherLanes(const Behaviour &Other) const;

private:
  Module M;
  Simulation Converged;
  Simulation Apart;
};

} // namespace structurize::test

#endif
