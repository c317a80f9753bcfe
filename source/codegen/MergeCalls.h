// The intrinsics from which LLVM's back end makes merge instructions.

#ifndef STRUCTURIZE_CODEGEN_MERGECALLS_H
#define STRUCTURIZE_CODEGEN_MERGECALLS_H

#include "codegen/IR.h"

namespace structurize::codegen {

/// The mask of an OpLoopMerge, and its parameters.
using LoopControl = SmallVector<uint32_t, 2>;

/// From the llvm.loop metadata on the branches of a loop's latches.
LoopControl loopControlOf(ArrayRef<BasicBlock *> Latches);

void addLoopMerge(BasicBlock &Header, BasicBlock &Merge, BasicBlock &Continue,
                  const LoopControl &Control);

/// Whether the block's branch says [branch] or [flatten], and has no merge.
bool hasBranchHint(const BasicBlock &Block);

/// Gives each such branch a merge that names its own block. That carries the
/// control, and leaves it to the structurizer where the arms meet.
void addSelectionControls(Function &F);

bool hasMerges(const Function &F);

} // namespace structurize::codegen

#endif
