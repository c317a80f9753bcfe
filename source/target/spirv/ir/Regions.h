// The three forms in which a function holds its structure, and the conversions
// between them.
//
// - Flat: one region, with a table of merge instructions beside it. Lifting and
//   repair edit this form.
// - Open: each construct is an op with a region, but has no results. As in
//   SPIR-V, a value may be used wherever its definition dominates, even outside
//   its region; FlowGraph.h gives that dominance. The passes and the writer
//   work on this form.
// - Closed: nested regions that obey MLIR's scoping, so that a value leaves its
//   construct as a result or a block argument. Only this form passes MLIR's
//   verifier, so MLIR text has it, and every MLIR pass starts and ends with it.

#ifndef STRUCTURIZE_TARGET_SPIRV_IR_REGIONS_H
#define STRUCTURIZE_TARGET_SPIRV_IR_REGIONS_H

#include "lift/TargetInterface.h"
#include "target/spirv/ir/FlowGraph.h"

namespace structurize {

/// Holds the words of a selection or loop control that the spirv dialect's own
/// attribute cannot express. That dialect does not print the attributes of a
/// construct, so in the closed form the terminator of its merge block has a
/// copy.
constexpr llvm::StringLiteral ControlAttribute = "structurize.control";

/// The merge instruction of a header in a flat function.
struct MergeInstruction : DeclaredConstruct {
  /// If this is false, the blocks are not to be trusted, and only Control
  /// counts.
  bool NamesBlocks = true;
  /// If the merge block or the continue target was dropped as unreachable, it
  /// is null, and its label is kept here.
  Id DeadMerge;
  Id DeadContinue;
  /// A number by which the caller of lifting identifies this merge.
  uint32_t Number = 0;
  /// The words of the control: a mask, followed by the parameters of its bits.
  SmallVector<uint32_t, 1> Control{0};
};

/// The merge instructions of a flat function, by their headers.
using MergeTable = DenseMap<Block *, MergeInstruction>;

/// Converts an open function to the flat form, in which each label op starts a
/// block. nestConstructs does the reverse.
MergeTable flattenRegions(FuncOp Function);

/// Converts a closed function to the open form.
void openRegions(FuncOp Function);

/// Converts an open function to the closed form, and drops its table of traits.
void closeRegions(FuncOp Function);

/// Whether tidying may remove an added block argument that it finds redundant.
enum class AddedArguments : uint8_t { Removable, Pinned };

/// Puts an open function into loop-closed SSA form: a value that is defined in
/// a loop and used after it goes through an argument of the loop's merge block.
/// Values for which a phi is not always right, such as pointers, are left
/// alone.
void closeLoops(FuncOp Function, AddedArguments Kind);

/// Creates a selection or a loop with an empty region. A control is always
/// given as words: a mask, followed by the parameters of its bits.
Operation *createConstruct(OpBuilder &Builder, Location At, bool IsLoop,
                           ArrayRef<uint32_t> Control,
                           mlir::TypeRange Results = {});
SmallVector<uint32_t, 1> controlOf(Operation *Construct);
void setControl(Operation *Construct, ArrayRef<uint32_t> Control);

/// Erases an op with regions, in any form. Unlike Operation::erase, this takes
/// linear time however deep the nesting is.
void eraseFromInside(Operation *Root);

/// Returns the constructs in the order of the text, so outer ones come first.
std::vector<ConstructOpInterface> constructsOf(const FlowGraph &Flow);

} // namespace structurize

#endif
