#ifndef STRUCTURIZE_LIFT_NORMALIZE_H
#define STRUCTURIZE_LIFT_NORMALIZE_H

#include "ir/Regions.h"
#include "plan/Problem.h"

namespace structurize {

/// A flat function's blocks and graph, numbered in reverse postorder.
struct NumberedFunction {
  std::vector<Block *> Blocks;
  Problem Input;
};

/// Erases unreachable blocks, and leaves each branch with two or more distinct
/// targets, each switch within the limit of cases, and all edges between two
/// blocks with the same arguments. A switch with a hint may keep one target.
NumberedFunction normalize(FuncOp Function, MergeTable &Hints);

} // namespace structurize

#endif
