// Brings a region's edges into the form that a plan can be applied to. The
// engine sees one arc between two blocks, so all edges between them have to
// pass the same operands.

#ifndef STRUCTURIZE_LIFT_NORMALIZEEDGES_H
#define STRUCTURIZE_LIFT_NORMALIZEEDGES_H

#include "lift/TargetInterface.h"

namespace structurize {

/// Creates a block before Edge's target that holds only that jump.
Block *createForwarder(const Jump &Edge, TargetInterface &Target);

/// Which edges of one terminator may go to the same block.
enum class ParallelEdges : uint8_t {
  WithEqualOperands,
  WithoutOperands,
  None,
};

/// Takes the edges of one terminator, and leads through forwarders those that
/// may not share their target with an earlier one. The caller gives the
/// terminator the changed edges. Returns whether any edge has changed.
///
///     switch [A(x), A(x), A(y), A(y)]   =>   switch [A(x), A(x), F, F]
///                                            F: jump A(y)
bool separateParallelEdges(Jumps &Edges, ParallelEdges Allowed,
                           TargetInterface &Target);

/// Replaces Branch with a jump. It must be a two-way branch with one target,
/// whose operands are then chosen by selects, or a switch whose edges are all
/// alike.
void foldBranch(Operation *Branch, TargetInterface &Target);

/// Erases the blocks that the entry does not reach.
void eraseUnreachableBlocks(Region &Body);

} // namespace structurize

#endif
