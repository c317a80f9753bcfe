// The values that are constant, and the branches that they decide.

#ifndef STRUCTURIZE_ANALYSIS_CONSTANTS_H
#define STRUCTURIZE_ANALYSIS_CONSTANTS_H

#include "ir/FlowGraph.h"

namespace structurize {

constexpr JumpNumber AnyJump = JumpNumber::none();

struct ConstantFacts {
  /// The scalar integers and booleans that are the same whenever they are
  /// computed.
  DenseMap<Value, APInt> Values;
  /// For each node, the only jump that it ever takes, or AnyJump.
  std::vector<JumpNumber> OnlyJump;
  /// The outermost loop that had not settled when the budget ran out.
  Node GaveUpAt = NoNode;
  size_t Ops = 0;
  size_t Visits = 0;
};

/// Takes an open function whose only backward edges are those of its loops.
ConstantFacts findConstants(const FlowGraph &Flow);

} // namespace structurize

#endif
