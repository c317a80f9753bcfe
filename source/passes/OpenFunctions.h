// What the passes share: they get closed functions, and work on open ones.

#ifndef STRUCTURIZE_PASSES_OPENFUNCTIONS_H
#define STRUCTURIZE_PASSES_OPENFUNCTIONS_H

#include "lift/Lift.h"
#include "spirv-structurize/mlir/Passes.h"

namespace structurize {

/// The functions with a body that are Root or are nested in it.
SmallVector<FuncOp> functionsIn(Operation *Root);

/// Opens a function that may come from anywhere, if we know all its control
/// flow.
Error openForeignFunction(FuncOp Function);

/// Gives Transform each function in open form, with no backward edges but those
/// of its loops, and closes it again.
LogicalResult transformFunctions(Operation *Root,
                                 function_ref<Error(FuncOp)> Transform);

/// Opens a flattened function again after its branches have changed, keeping
/// those of Merges that are still valid.
Error rebuildConstructs(FuncOp Function, MergeTable Merges, bool Portable);

/// Erases V's definition, and then its operands', as far as they are scalar
/// arithmetic without a use.
void eraseIfUnused(Value V);

} // namespace structurize

#endif
