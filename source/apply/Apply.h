// Applies a plan to a region of any dialect, in two steps. Between them the
// client makes definitions dominate their uses again, and may tidy.

#ifndef STRUCTURIZE_APPLY_APPLY_H
#define STRUCTURIZE_APPLY_APPLY_H

#include "apply/TargetInterface.h"

namespace structurize {

/// The block of each node.
using BlockTable = Table<Node, Block *>;

DenseMap<Block *, Node> numbersOf(const BlockTable &Blocks);

/// With one arc for each distinct successor. Blocks must hold all that they
/// branch to.
Digraph graphOf(const BlockTable &Blocks,
                const DenseMap<Block *, Node> &Numbers);

/// Gives a region the blocks and branches of a plan, and declares its
/// constructs. Flags and the operands of each edge are carried along; other
/// values may lose their dominance.
///
/// Blocks holds all the region's blocks, which must be reachable. Edges between
/// the same two blocks must pass the same operands. After a failure, which only
/// the target can cause, the region is only fit to be erased.
Error applyPlan(const engine::Plan &Planned, BlockTable Blocks,
                TargetInterface &Target);

/// Moves the blocks of each declared construct into an op. Its region starts
/// with a block for the branch that enters it, and ends with the merge block. A
/// loop's continue construct becomes the one block before that. The blocks must
/// be laid out as a plan's are.
void nestConstructs(Region &Body, TargetInterface &Target);

} // namespace structurize

#endif
