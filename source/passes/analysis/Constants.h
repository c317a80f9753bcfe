// The analysis behind --sccp: finds the values that are constant, and the
// branches that they decide.

#ifndef STRUCTURIZE_PASSES_ANALYSIS_CONSTANTS_H
#define STRUCTURIZE_PASSES_ANALYSIS_CONSTANTS_H

#include "target/spirv/ir/FlowGraph.h"

namespace structurize {

/// Stands for a node that may take more than one of its jumps, or never runs.
constexpr JumpNumber AnyJump = JumpNumber::none();

struct ConstantAnalysis {
  /// The scalar integers and booleans that are the same whenever they are
  /// computed.
  DenseMap<Value, APInt> Values;
  /// For each node, the only jump that it ever takes, or AnyJump.
  std::vector<JumpNumber> OnlyJump;
  /// The header of the outermost loop that had not settled when the budget ran
  /// out, or NoNode. The results are right in either case.
  Node GaveUpAt = NoNode;
  /// How many ops the function has, and how many visits they got in all.
  size_t NumOps = 0;
  size_t NumOpVisits = 0;
};

/// Takes an open function whose only backward edges are those of its loops.
ConstantAnalysis findConstants(const FlowGraph &Flow);

} // namespace structurize

#endif
