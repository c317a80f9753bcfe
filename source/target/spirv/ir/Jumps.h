// Reads and edits the edges of a terminator, whether it is a branch or an early
// exit such as a break. This does not use BranchOpInterface, which takes linear
// time for each edge of a switch.

#ifndef STRUCTURIZE_TARGET_SPIRV_IR_JUMPS_H
#define STRUCTURIZE_TARGET_SPIRV_IR_JUMPS_H

#include "lift/TargetInterface.h"
#include "target/spirv/ir/MLIR.h"

namespace structurize {

/// Calls Visit for each edge, with its target and the index of the first
/// operand that it passes.
void forEachJump(Operation *Terminator,
                 function_ref<void(Block *, unsigned)> Visit);

/// Returns the edges. A conditional branch has its true edge first, and a
/// switch its default.
Jumps getJumps(Operation *Terminator);

/// Takes as many jumps as the terminator has, in the order of getJumps. An
/// early exit gets only new operands, since its target follows from where it
/// stands.
void setJumps(Operation *Terminator, ArrayRef<Jump> Edges);

/// Returns the literal of each case, in the order of the edges.
SmallVector<APInt> caseLiterals(spirv::SwitchOp Switch);

/// Edges holds the default, then one jump for each literal.
Operation *createSwitch(OpBuilder &Builder, Location At, Value Selector,
                        ArrayRef<APInt> Literals, ArrayRef<Jump> Edges);

void replaceWithBranch(Operation *Terminator, const Jump &To);

/// Creates a block before Next that holds only the jump To.
Block *createForwarderBefore(const Jump &To, Block *Next);

} // namespace structurize

#endif
