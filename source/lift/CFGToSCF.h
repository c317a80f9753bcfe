// The inner parts of the driver in spirv-structurize/mlir/CFGToSCF.h, for a
// client that plans by itself.

#ifndef STRUCTURIZE_LIFT_CFGTOSCF_H
#define STRUCTURIZE_LIFT_CFGTOSCF_H

#include "engine/Plan.h"
#include "engine/Policy.h"
#include "lift/RegionGraph.h"

#include "spirv-structurize/mlir/CFGToSCF.h"

namespace structurize {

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

/// The driver, for a dialect like SPIR-V in which not every value can be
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
