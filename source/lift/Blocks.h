// Small operations on blocks and the values that they define.

#ifndef STRUCTURIZE_LIFT_BLOCKS_H
#define STRUCTURIZE_LIFT_BLOCKS_H

#include "support/CoreMLIR.h"

namespace structurize {

/// Visits the arguments of the block and the results of its ops, but not the
/// values in their regions.
inline void forEachValue(Block &B, function_ref<void(Value)> Visit) {
  llvm::for_each(B.getArguments(), Visit);
  for (Operation &Inst : B)
    llvm::for_each(Inst.getResults(), Visit);
}

/// Returns the uses of V that are neither in B nor in a region inside it.
inline SmallVector<OpOperand *> usesOutside(Value V, Block &B) {
  SmallVector<OpOperand *> Uses;
  for (OpOperand &Use : V.getUses())
    if (!B.findAncestorOpInBlock(*Use.getOwner()))
      Uses.push_back(&Use);
  return Uses;
}

/// Puts the ops of Next in place of the terminator of B, and replaces Next's
/// arguments with Operands. Nothing else may branch to Next.
inline void absorbBlock(Block &B, Block *Next, ValueRange Operands) {
  for (auto [Argument, Operand] :
       llvm::zip_equal(Next->getArguments(), Operands))
    Argument.replaceAllUsesWith(Operand);
  B.back().erase();
  assert(Next->use_empty() && "only B leads to Next");
  B.getOperations().splice(B.end(), Next->getOperations());
  Next->erase();
}

/// Erases blocks that may use each other, and that nothing else branches to.
inline void eraseBlocks(ArrayRef<Block *> Dead) {
  for (Block *B : Dead) {
    B->dropAllReferences();
    B->dropAllDefinedValueUses();
  }
  for (Block *B : Dead)
    B->erase();
}

/// Appends a block to a region, and leaves the builder in it.
inline Block *appendBlock(OpBuilder &Builder, Region &Into,
                          mlir::TypeRange ArgumentTypes, Location At) {
  return Builder.createBlock(&Into, Into.end(), ArgumentTypes,
                             SmallVector<Location>(ArgumentTypes.size(), At));
}

} // namespace structurize

#endif
