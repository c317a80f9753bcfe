// The intrinsics from which LLVM's back end makes merge instructions.

#ifndef STRUCTURIZE_CODEGEN_MERGECALLS_H
#define STRUCTURIZE_CODEGEN_MERGECALLS_H

#include "codegen/IR.h"

namespace structurize::codegen {

/// The mask of an OpLoopMerge, and its parameters.
using LoopControl = SmallVector<uint32_t, 2>;

/// The control that the llvm.loop metadata on the latches' branches asks for.
/// There must be at least one latch.
LoopControl loopControlOf(ArrayRef<BasicBlock *> Latches);

/// Calls llvm.spv.loop.merge just before the terminator of Header.
void addLoopMerge(BasicBlock &Header, BasicBlock &Merge, BasicBlock &Continue,
                  const LoopControl &Control);

/// Whether the block's branch has HLSL's attribute [branch] or [flatten], and
/// no merge yet.
bool hasBranchHint(const BasicBlock &Block);

/// Gives each branch with such a hint a merge that names its own block. That
/// carries the selection control, and leaves it to the structurizer to decide
/// where the arms meet.
void addSelectionControls(Function &F);

/// Whether F calls either of the merge intrinsics.
bool hasMerges(const Function &F);

} // namespace structurize::codegen

#endif
