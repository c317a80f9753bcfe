// What the stages of lifting hand on to each other.

#ifndef STRUCTURIZE_LIFT_LIFTING_H
#define STRUCTURIZE_LIFT_LIFTING_H

#include "apply/Apply.h"
#include "engine/Problem.h"
#include "lift/Lift.h"
#include "lift/SpirvTarget.h"

namespace structurize {

struct Lifting {
  /// Words the engine's warnings, whose nodes are those of Blocks.
  void warn(ArrayRef<engine::Warning> Causes);

  FuncOp Function;
  const LiftOptions &Options;
  std::vector<Remark> &Warnings;
  SpirvTarget Target;
  /// From normalizing until lifting: the blocks in reverse postorder, and what
  /// the engine has to know of them.
  BlockTable Blocks;
  engine::Problem Input;
  /// From repair until nesting.
  std::optional<FlowGraph> Flow;
};

} // namespace structurize

#endif
