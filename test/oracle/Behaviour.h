// Compares what the oracle sees of two modules.

#ifndef STRUCTURIZE_TEST_BEHAVIOUR_H
#define STRUCTURIZE_TEST_BEHAVIOUR_H

#include "oracle/Oracle.h"

#include <set>

namespace structurize::test {

/// A module, run by both extremes of what the rules allow. What its subgroup
/// operations give must not steer it or be stored.
class Behaviour {
public:
  explicit Behaviour(const Words &Binary);

  /// For stores from that address on, which stand for no descriptor, an index
  /// need not stay a constant or NonUniform.
  void letIndicesVary(uint32_t First);

  bool isDefined() const { return Meeting.Undefined.empty(); }

  /// The blocks with an operation whose lanes this module fixes, and that Other
  /// may run with other lanes. Throws if a lane of Other does anything else
  /// differently.
  std::set<Id> changedIn(const Behaviour &Other) const;

private:
  Module M;
  Simulation Meeting;
  Simulation Apart;
};

} // namespace structurize::test

#endif
