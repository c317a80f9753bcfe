// A driver for mlir::CFGToSCFInterface that runs our engine. It takes the place
// of mlir::transformCFGToSCF, and an implementation of that interface needs no
// change for it.

#ifndef STRUCTURIZE_LIFT_CFGTOSCF_H
#define STRUCTURIZE_LIFT_CFGTOSCF_H

#include "engine/Plan.h"
#include "engine/Policy.h"
#include "lift/RegionGraph.h"

#include "mlir/Transforms/CFGToSCF.h"

namespace structurize {

/// Turns the branches of Body into the selections and do-while loops that
/// Interface builds, and copies no op. One block is left, unless there are
/// several kinds of return: one branch to a block for each kind then stays.
/// Unreachable blocks are erased. Returns whether anything changed.
///
/// Each terminator with successors must implement BranchOpInterface, have no
/// side effects, results or regions, and produce no successor operands. If one
/// does not, this emits an error and changes nothing. If a method of Interface
/// fails, the region is only fit to be erased.
///
/// The interface cannot say which ops are convergent. So a loop holds just its
/// cycle, as with upstream's driver. Code that would nest deeper than 127 is
/// laid flat, or becomes a dispatch loop.
mlir::FailureOr<bool> transformCFGToSCF(Region &Body,
                                        mlir::CFGToSCFInterface &Interface,
                                        mlir::DominanceInfo &Dominance);

/// Restricts Rules to the shapes that the interface can build.
engine::Policy restrictToCFGToSCF(engine::Policy Rules);

/// A region that a client has prepared and planned by itself, because it knows
/// what the interface cannot say: merges, lanes, and which values may share a
/// block argument.
struct PlannedRegion {
  /// Made under restrictToCFGToSCF, for a region with UnifiedReturns.
  const engine::Plan &Planned;
  /// As applyPlan takes them.
  BlockTable Blocks;
  /// See TargetInterface::slotGroupOf.
  function_ref<uint32_t(BlockArgument)> SlotGroupOf;
  /// Whether an argument has an identity that must not be lost, as a phi of the
  /// input has.
  function_ref<bool(BlockArgument)> MustStay;
  /// Called with each new selection or loop, and its header in the plan.
  function_ref<void(Operation *, const engine::PlannedBlock &)> OnConstruct;
};

/// The same driver, for a dialect like SPIR-V in which not every value can be
/// the result of an op. It differs in what it leaves to the client:
///  - A block stays if one of its arguments must, so a region may be a chain of
///    blocks that jump to each other.
///  - Only block arguments become results. Any other value is used outside its
///    region as it is, and may not dominate that use.
///  - Where a successor repeats an earlier one, its region is empty.
LogicalResult transformCFGToSCF(PlannedRegion Input,
                                mlir::CFGToSCFInterface &Interface);

} // namespace structurize

#endif
