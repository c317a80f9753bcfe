// The steps that lift a region to scf. LiftRegion.cpp has their order.

#ifndef STRUCTURIZE_SCF_STEPS_H
#define STRUCTURIZE_SCF_STEPS_H

#include "engine/Policy.h"
#include "ir/Convergence.h"
#include "scf/RegionGraph.h"
#include "scf/ScfTarget.h"

namespace structurize {

/// Fails, with a diagnostic, if a block that is reached has a terminator that
/// cannot be lifted. It changes nothing.
LogicalResult checkCfBranches(Region &Body);

void eraseDeadBlocks(Region &Body);

/// Every region fits this depth, as one dispatch loop.
constexpr unsigned LeastScfDepth = 4;

bool holdsSensitiveOp(Region &Body, const CalleeTable &Callees);

struct ScfOptions {
  /// Zero for the default, which gives way to lanes.
  unsigned MaxDepth = 0;
  spirv_structurize::LoopExits Exits;
  bool GuessesLanes = false;
  const CalleeTable &Callees;
};

/// Takes a region that has passed those two. Leaves one block, unless there are
/// several kinds of return. Fails, with a diagnostic, only if lanes are in
/// doubt; the region is then only fit to be erased.
LogicalResult liftRegion(Region &Body, const ScfOptions &Options);

/// Leaves only branches of cf, whose edges to one block pass the same operands.
void normalizeCfBranches(ScfTarget &Target);

/// Gives the region one block without successors, which all others can reach.
/// The returns wait in Tail, which must be empty, until restoreReturns.
void unifyReturns(ScfTarget &Target, Region &Tail);
/// Takes a region of one block.
void restoreReturns(Region &Body, Region &Tail);

/// Where a loop tests at its top, makes the ways out of its body go back there.
/// Leaves alone the loops that may end up in a dispatch loop, and those whose
/// exits say which lanes run an op together.
void leaveLoopsAtTheirTests(ScfTarget &Target, const engine::Policy &Rules,
                            const CalleeTable &Callees);

/// Leaves without uses the arguments that are only passed on, and makes a
/// boolean of each flag that is compared with one number.
void tidyArguments(ScfTarget &Target);

} // namespace structurize

#endif
