// Lets functions of the llvm dialect be lifted as if they used cf.

#ifndef STRUCTURIZE_TARGET_SCF_LLVMBRANCHES_H
#define STRUCTURIZE_TARGET_SCF_LLVMBRANCHES_H

#include "target/scf/ScfTarget.h"

namespace structurize {

inline bool isLlvmBranch(Operation *Terminator) {
  return isa<LLVM::BrOp, LLVM::CondBrOp, LLVM::SwitchOp>(Terminator);
}

/// Returns an op for whose sake LLVM needs the region's blocks to stay as they
/// are, or null if there is none.
Operation *findLlvmObstacle(Region &Body);

/// Replaces each branch of the llvm dialect with its twin in cf, which keeps
/// its weights and its loop annotation.
void convertLlvmBranches(ScfTarget &Target);

} // namespace structurize

#endif
