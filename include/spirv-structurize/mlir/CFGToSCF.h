// A driver for mlir::CFGToSCFInterface, which takes the place of
// mlir::transformCFGToSCF. An implementation of that interface needs no change
// for it. docs/mlir.md describes it.

#ifndef SPIRV_STRUCTURIZE_MLIR_CFGTOSCF_H
#define SPIRV_STRUCTURIZE_MLIR_CFGTOSCF_H

#include "mlir/Transforms/CFGToSCF.h"

namespace structurize {

/// Turns the branches of Body into the selections and do-while loops that
/// Interface builds, in near-linear time, and copies no op. One block is left,
/// unless there are several kinds of return: one branch to a block for each
/// kind then stays. Unreachable blocks are erased. Returns whether anything
/// changed.
///
/// Each terminator with successors must implement BranchOpInterface, have no
/// side effects, results or regions, and produce no successor operands. If one
/// does not, this emits an error and changes nothing. If a method of Interface
/// fails, the region is only fit to be erased.
///
/// The interface cannot say which ops are convergent. So a loop holds just its
/// cycle, as with upstream's driver. Code that would nest deeper than 127 is
/// laid flat, or becomes a dispatch loop.
///
/// A ub.unreachable is no kind of return if the region has another: it becomes
/// that one, with undefined operands.
mlir::FailureOr<bool> transformCFGToSCF(mlir::Region &Body,
                                        mlir::CFGToSCFInterface &Interface,
                                        mlir::DominanceInfo &Dominance);

/// The same, for a dialect whose own terminators mean what ub.unreachable does.
/// IsUnreachable is asked about each terminator without successors.
mlir::FailureOr<bool>
transformCFGToSCF(mlir::Region &Body, mlir::CFGToSCFInterface &Interface,
                  mlir::DominanceInfo &Dominance,
                  llvm::function_ref<bool(mlir::Operation *)> IsUnreachable);

} // namespace structurize

#endif
