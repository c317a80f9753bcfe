// A verifier for each form that a function can be in. Regions.h describes the
// forms.

#ifndef STRUCTURIZE_TARGET_SPIRV_IR_VERIFY_H
#define STRUCTURIZE_TARGET_SPIRV_IR_VERIFY_H

#include "target/spirv/ir/MLIR.h"

namespace structurize {

enum class FunctionForm : uint8_t {
  Flat,
  /// Lifting has added paths, and repair has not yet restored dominance.
  FlatWithBrokenDominance,
  Open,
  Closed,
};

/// Returns an internal error, which names Stage as the last to have run, if the
/// function is not valid in the expected form. Each op must also pass its own
/// verifier, unless it has a type that the spirv dialect does not support.
Error verifyForm(FuncOp Function, FunctionForm Expected, StringRef Stage);

/// Returns the first use that its definition does not dominate, or null. The
/// function must be flat or open. Unlike MLIR's dominance, this counts breaks
/// and continues as edges.
OpOperand *findUndominatedUse(FuncOp Function);

/// Prints without verifying first. MLIR's printer would take a function that is
/// not closed to be broken, and fall back to the generic syntax.
void printInAnyForm(Operation *Root, llvm::raw_ostream &Out);

} // namespace structurize

#endif
