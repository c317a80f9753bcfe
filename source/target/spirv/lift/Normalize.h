// Brings the branches of a flat function into the form that lifting relies on.

#ifndef STRUCTURIZE_TARGET_SPIRV_LIFT_NORMALIZE_H
#define STRUCTURIZE_TARGET_SPIRV_LIFT_NORMALIZE_H

#include "lift/Apply.h"
#include "target/spirv/lift/SpirvTarget.h"

namespace structurize {

/// Normalizes Target's function, and returns its blocks in reverse postorder.
/// Afterwards:
///  - Every block is reachable.
///  - All edges between the same two blocks pass the same operands.
///  - A conditional branch or a switch has at least two distinct targets. Only
///    a switch with a merge or a control may have one, unless IsPortable.
///  - No switch has more cases than SPIR-V allows.
///  - A case with several labels has two predecessors if it leads to a
///    convergent operation. That leaves out a switch with a merge, unless
///    IsPortable.
BlockTable normalizeBranches(SpirvTarget &Target, bool IsPortable);

/// Erases unreachable blocks, and returns the others in reverse postorder. A
/// hint that names an erased block keeps its label.
BlockTable orderLiveBlocks(FuncOp Function, MergeTable &Hints);

/// Returns the default targets that dominate a convergent operation, of the
/// switches that have no merge. Lanes with different selectors need not meet in
/// such a block. They come by a single edge, so no forwarder can make it a
/// join, and the engine has to be told instead. Graph is that of Blocks.
std::vector<Node> findConvergentDefaults(const BlockTable &Blocks,
                                         const Digraph &Graph,
                                         const MergeTable &Hints);

} // namespace structurize

#endif
