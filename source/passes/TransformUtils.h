// Queries and small rewrites that more than one pass needs.

#ifndef STRUCTURIZE_PASSES_TRANSFORMUTILS_H
#define STRUCTURIZE_PASSES_TRANSFORMUTILS_H

#include "spirv/binary/Module.h"
#include "target/spirv/ir/FlowGraph.h"
#include "target/spirv/ir/Jumps.h"

#include "mlir/IR/IRMapping.h"

namespace structurize {

/// Whether B holds nothing but a return, besides its label.
bool onlyReturns(Block &B);

/// Ends the builder's block with the jump or, if its target only returns, with
/// a copy of that return. A return is legal anywhere, whereas a jump out of
/// several constructs may need a flag. If the jump skips blocks, SkippedPhis
/// maps their phis to the values that they would have had.
void jumpOrReturn(OpBuilder &Builder, const Jump &To,
                  mlir::IRMapping SkippedPhis = {});

/// Visits the *sensitive* ops of N: those for which it matters which lanes run
/// them together. They are the convergent operations, the accesses that need a
/// uniform index, and the atomics that may take or release a lock.
void forEachSensitive(const FlowGraph &Flow, Node N,
                      function_ref<void(Operation *)> Visit);

/// For each node, the first node from there on in the order of the text that
/// has a sensitive op, or NoNode.
Table<Node, Node> findNextSensitive(const FlowGraph &Flow);

/// Erases V's definition if it is scalar arithmetic without a use, and then
/// does the same for its operands.
void eraseIfUnused(Value V);

/// Erases the pure ops and the phis of an open function on which no other op or
/// branch depends, even if they use each other in a cycle.
void eraseDeadArithmetic(FuncOp Function, const Module *Globals);

} // namespace structurize

#endif
