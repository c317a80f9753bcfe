// Carries the attributes of branches over to the ops that replace them.
//
// The ops of scf have no place for branch weights, so those become a
// discardable attribute with the name that cf and llvm use. It has one weight
// for each region of a selection. For a loop it has the weight of going on, and
// then that of leaving.

#ifndef STRUCTURIZE_TARGET_SCF_ATTRIBUTES_H
#define STRUCTURIZE_TARGET_SCF_ATTRIBUTES_H

#include "target/scf/Dialects.h"

namespace structurize {

constexpr llvm::StringLiteral WeightsName = "branch_weights";
constexpr llvm::StringLiteral LoopAnnotationName = "loop_annotation";

/// These are wider than the attribute's, so that they can be added up.
using BranchWeights = SmallVector<uint64_t, 2>;

/// Returns one weight for each successor of a branch, or for each region of any
/// other op. Returns none if the op has no such weights.
BranchWeights weightsOf(Operation *Inst);
/// Scales the weights down if one needs more than 32 bits. Does nothing if
/// there are none.
void setWeights(Operation *Inst, ArrayRef<uint64_t> Weights);

/// Whether anything would be lost if no op took the place of Branch.
bool hasAttributes(Operation *Branch);
/// Copies the discardable attributes, which no op's definition fixes, and the
/// weights.
void copyAttributes(Operation *From, Operation *To);

/// For each loop header, the attributes that are meant for its loop.
using LoopAttributeTable = DenseMap<Block *, mlir::NamedAttrList>;

/// Takes all attributes but the weights off each branch that has a back edge.
/// They belong to the innermost loop that the branch repeats.
LoopAttributeTable takeLoopAttributes(Region &Body);

} // namespace structurize

#endif
