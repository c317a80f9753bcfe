// What the stages of lifting hand on to each other.

#ifndef STRUCTURIZE_LIFT_LIFTING_H
#define STRUCTURIZE_LIFT_LIFTING_H

#include "apply/Apply.h"
#include "engine/Problem.h"
#include "lift/Lift.h"
#include "lift/SpirvTarget.h"

namespace structurize {

struct Lifting {
  /// Refuses the first of the engine's warnings, or passes them on if the
  /// options allow a guess. Their nodes are those of Blocks.
  Error answer(ArrayRef<engine::Warning> Doubts);
  const CalleeTable &callees() const {
    return Options.Callees ? *Options.Callees : NoCallees;
  }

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
  CalleeTable NoCallees = {};
};

} // namespace structurize

#endif
