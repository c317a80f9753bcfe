// Keeps spirv.SpecConstantOperation out of the passes' sight. It is a constant,
// but has a region, and to the passes every region is control flow.

#ifndef STRUCTURIZE_PASSES_SPECCONSTANTOPERATIONS_H
#define STRUCTURIZE_PASSES_SPECCONSTANTOPERATIONS_H

#include "target/spirv/ir/MLIR.h"

namespace structurize {

/// While this lives, a structurize.global stands for each such op of a
/// function. The ops then return, to the start of its first block.
class HiddenSpecConstantOperations {
public:
  explicit HiddenSpecConstantOperations(FuncOp Function);
  HiddenSpecConstantOperations(const HiddenSpecConstantOperations &) = delete;
  HiddenSpecConstantOperations &
  operator=(const HiddenSpecConstantOperations &) = delete;
  ~HiddenSpecConstantOperations();

private:
  FuncOp Function;
  /// Holds the ops, and copies of the constants that they use.
  Block Hidden;
  /// The value that each id stands for.
  DenseMap<uint32_t, Value> ValueOfId;
};

} // namespace structurize

#endif
