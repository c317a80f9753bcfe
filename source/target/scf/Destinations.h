// Tells which tensors an op makes by updating another.

#ifndef STRUCTURIZE_TARGET_SCF_DESTINATIONS_H
#define STRUCTURIZE_TARGET_SCF_DESTINATIONS_H

#include "target/spirv/ir/Convergence.h"

namespace structurize {

/// Returns the destination or the initial value that an op pairs with Result,
/// or null.
OpOperand *tiedOperandOf(mlir::OpResult Result);

/// Its answers are good until the ops that it has looked at are changed.
class DestinationFinder {
public:
  explicit DestinationFinder(const CalleeTable &Callees) : Callees(Callees) {}

  /// Returns the tensor whose buffer can be updated in place to give V,
  /// provided that nothing reads that tensor later. Returns null if there is
  /// none.
  Value destinationOf(Value V);

private:
  Value find(mlir::OpResult Result);
  Value findThroughRegions(mlir::OpResult Result);
  Value findThroughCallee(mlir::OpResult Result, Region &Callee);
  Value followUpdates(Region &Body, unsigned ResultNumber);

  const CalleeTable &Callees;
  DenseMap<Value, Value> Found;
  /// How many regions and calls the search has entered.
  unsigned Depth = 0;
};

} // namespace structurize

#endif
