// Which blocks of a function stand inside which loops.

#ifndef STRUCTURIZE_CODEGEN_LOOPNEST_H
#define STRUCTURIZE_CODEGEN_LOOPNEST_H

#include "codegen/IR.h"
#include "engine/graph/Tree.h"

namespace structurize::codegen {

using LoopId = Index<struct LoopIdTag>;
/// The root of the tree of loops, which stands for the whole function.
constexpr LoopId OutsideLoops(0);

/// A loop here is what SPIR-V calls a loop construct. It is entered only at its
/// header, and holds its cycle and perhaps some blocks on the way out of that.
struct LoopNest {
  /// The blocks in the loop that branch to its header, each once.
  SmallVector<BasicBlock *> latchesOf(LoopId Loop) const;

  /// The header of each loop, or null for the root. Outer loops come before
  /// inner ones.
  Table<LoopId, BasicBlock *> Headers;
  TreeOf<LoopId> Loops;
  /// The innermost loop around each block.
  DenseMap<const BasicBlock *, LoopId> LoopOf;
};

/// Finds the loops that F's tokens ask for, and splits each block in which one
/// of them ends. F must have no unreachable block. Fails without a change if a
/// token is poison or ill-formed.
Expected<LoopNest> findLoopNest(Function &F);

/// The advice that ends an error message about a broken token.
extern const char *const TokenAdvice;

} // namespace structurize::codegen

#endif
