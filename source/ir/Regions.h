// A function's structure is kept in one of three ways.
//
// Flat: one region, with a table of the merge instructions beside it.
// Open: nested regions, where a value may be used wherever FlowGraph says that
//   its definition dominates, as in SPIR-V. Constructs have no results.
// Closed: nested regions that obey MLIR's scoping. Only this form passes
//   MLIR's verifier, so every MLIR pass starts and ends with it.

#ifndef STRUCTURIZE_IR_REGIONS_H
#define STRUCTURIZE_IR_REGIONS_H

#include "apply/TargetInterface.h"
#include "ir/FlowGraph.h"

namespace structurize {

/// Holds the words of a control that the dialect's own attribute cannot. The
/// dialect prints no attributes of a construct, so in the closed form the
/// terminator of its merge block has this too.
constexpr llvm::StringLiteral ControlAttribute = "structurize.control";

struct MergeInstruction : DeclaredConstruct {
  /// False if only the control is of use.
  bool NamesBlocks = true;
  /// The labels of the named blocks that were dropped as unreachable. Those
  /// blocks are then null.
  Id DeadMerge;
  Id DeadContinue;
  /// Tells the caller of lifting which of its merges this is.
  uint32_t Number = 0;
  /// The mask and its parameters.
  SmallVector<uint32_t, 1> Control{0};
};

/// By header.
using MergeTable = DenseMap<Block *, MergeInstruction>;

/// Open to flat; nestConstructs goes back. Each label starts a block
/// afterwards.
MergeTable flattenRegions(FuncOp Function);

/// Closed to open.
void openRegions(FuncOp Function);

/// Open to closed.
void closeRegions(FuncOp Function);

/// Gives each value that is defined in a loop of an open function, and used
/// after it, an argument of the loop's merge block if its type allows. Tidying
/// takes these away again unless they are Pinned.
void closeLoops(FuncOp Function, bool Pinned);

/// An empty construct with that control.
Operation *createConstruct(OpBuilder &Builder, Location At, bool IsLoop,
                           ArrayRef<uint32_t> Control,
                           mlir::TypeRange Results = {});
SmallVector<uint32_t, 1> controlOf(Operation *Construct);
void setControl(Operation *Construct, ArrayRef<uint32_t> Control);

/// Erases an op with regions, in any form, in linear time.
void eraseFromInside(Operation *Root);

/// Outer constructs first, in the order of the text.
std::vector<ConstructOpInterface> constructsOf(const FlowGraph &Flow);

} // namespace structurize

#endif
