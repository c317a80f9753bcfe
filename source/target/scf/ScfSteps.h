// The steps that lift a region to scf. LiftRegion.cpp has their order.

#ifndef STRUCTURIZE_TARGET_SCF_SCFSTEPS_H
#define STRUCTURIZE_TARGET_SCF_SCFSTEPS_H

#include "engine/Policy.h"
#include "lift/Apply.h"
#include "target/scf/TensorVariables.h"
#include "target/spirv/ir/Convergence.h"

namespace structurize {

/// Fails, with a diagnostic, if a block that is reached has a terminator that
/// cannot be lifted. It changes nothing.
LogicalResult checkCfBranches(Region &Body);

/// The least depth that the pass accepts. Every region fits it, if need be as
/// one dispatch loop.
constexpr unsigned MinScfDepth = 4;

/// Returns whether Body holds or calls an op to which it matters which lanes
/// run it together.
bool containsSensitiveOp(Region &Body, const CalleeTable &Callees);

struct ScfOptions {
  /// The deepest nesting of the ops that are added. Zero asks for the default,
  /// which is exceeded where keeping to it would change the lanes of an op.
  unsigned MaxDepth = 0;
  spirv_structurize::LoopExits Exits;
  /// Whether a doubt about lanes is a warning instead of an error.
  bool GuessesLanes = false;
  /// Whether a region that has a switch may get an scf.index_switch.
  bool AllowsIndexSwitch = true;
  TensorCopies Copies = TensorCopies::Allowed;
  const CalleeTable &Callees;
};

/// Lifts a region that has passed checkCfBranches and has no unreachable block.
/// Leaves one block, unless there are several kinds of return. Fails, with a
/// diagnostic, only if lanes are in doubt; the region is then only fit to be
/// erased.
LogicalResult liftRegion(Region &Body, const ScfOptions &Options);

/// Replaces the branches of other dialects with those of cf, and makes all
/// edges between two blocks pass the same operands.
void normalizeCfBranches(ScfTarget &Target);

/// Where a loop tests at its top, leads the breaks in its body back to that
/// test. It skips a loop that is so deep that it may become part of a dispatch
/// loop. It also skips one that dominates a sensitive op, because the engine
/// needs the loop's real exits to tell which lanes run that op together.
void leaveLoopsAtTheirTests(ScfTarget &Target, const engine::Policy &Rules,
                            const CalleeTable &Callees);

/// Takes the uses away from the block arguments that are only passed on, and
/// makes a boolean of each flag that is compared with only one number.
void tidyArguments(GlueOps &Glue);

/// MLIR's inliner assumes that a region of one block ends in the return op that
/// belongs to its parent, and conversions to SPIR-V know no other. So if
/// Terminator is a ub.unreachable, that return takes its place.
void replaceUnreachableWithReturn(Operation &Terminator, GlueOps &Glue);

/// How the scf.ifs that stand for a switch are arranged.
enum class SwitchExpansion : uint8_t {
  /// Takes few tests, and a few levels of nesting.
  Tree,
  /// Takes a test for each case, and one level.
  Row,
};

/// Replaces each scf.index_switch that lifting has made with scf.ifs.
void expandSwitches(GlueOps &Glue, SwitchExpansion Shape);

/// Makes an scf.for of each loop that lifting has made and that is counted.
void raiseCountedLoops(GlueOps &Glue);

/// Replaces each value from Glue.unused() with one that the pipelines for its
/// type can take. It stays ub.poison only if there is no other way to make one.
void materializeUnusedValues(GlueOps &Glue);

} // namespace structurize

#endif
