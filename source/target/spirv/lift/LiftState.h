// The state that the stages of lifting share. Lift.cpp lists the stages.

#ifndef STRUCTURIZE_TARGET_SPIRV_LIFT_LIFTSTATE_H
#define STRUCTURIZE_TARGET_SPIRV_LIFT_LIFTSTATE_H

#include "engine/Problem.h"
#include "lift/Apply.h"
#include "target/spirv/lift/Lift.h"
#include "target/spirv/lift/SpirvTarget.h"

namespace structurize {

struct LiftState {
  const CalleeTable &callees() const {
    return Options.Callees ? *Options.Callees : NoCallees;
  }

  FuncOp Function;
  const LiftOptions &Options;
  std::vector<Remark> &Warnings;
  SpirvTarget Target;
  /// The blocks in reverse postorder, which are the engine's nodes. This is
  /// valid from normalizing until the plan is applied.
  BlockTable Blocks;
  /// This is valid from repair until nesting.
  std::optional<FlowGraph> Flow;
  /// An empty table, for when Options has none.
  CalleeTable NoCallees = {};
};

} // namespace structurize

#endif
