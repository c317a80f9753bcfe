// The edges of a terminator, whether it is a branch or an early exit.
// BranchOpInterface is not used: on a switch, it takes linear time for each
// edge.

#ifndef STRUCTURIZE_IR_JUMPS_H
#define STRUCTURIZE_IR_JUMPS_H

#include "apply/TargetInterface.h"
#include "ir/MLIR.h"

namespace structurize {

/// Calls Visit with each target, and the index of its first operand.
void forEachJump(Operation *Terminator,
                 function_ref<void(Block *, unsigned)> Visit);

/// True before false; a switch's default before its cases.
Jumps getJumps(Operation *Terminator);

/// Takes as many jumps as the terminator has. An early exit keeps its target.
void setJumps(Operation *Terminator, ArrayRef<Jump> Edges);

SmallVector<APInt> caseLiterals(spirv::SwitchOp Switch);

/// Edges holds the default, then one jump for each literal.
Operation *createSwitch(OpBuilder &Builder, Location At, Value Selector,
                        ArrayRef<APInt> Literals, ArrayRef<Jump> Edges);

void replaceWithBranch(Operation *Terminator, const Jump &To);

/// A new block before Next that holds only the jump.
Block *createForwarder(const Jump &To, Block *Next);

} // namespace structurize

#endif
