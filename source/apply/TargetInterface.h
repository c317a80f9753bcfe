// What applying a plan needs of a dialect. It is to the engine what
// mlir::CFGToSCFInterface is to upstream's driver. The code in this folder
// knows MLIR's blocks and values, and reaches ops only through this.

#ifndef STRUCTURIZE_APPLY_TARGETINTERFACE_H
#define STRUCTURIZE_APPLY_TARGETINTERFACE_H

#include "engine/Plan.h"
#include "support/CoreMLIR.h"

namespace structurize {

/// An edge of a terminator.
struct Jump {
  Block *Target = nullptr;
  SmallVector<Value, 4> Arguments;
};
using Jumps = SmallVector<Jump, 2>;

/// What a header declares, while its function is still one region.
struct DeclaredConstruct {
  bool IsLoop = false;
  Block *Merge = nullptr;
  Block *Continue = nullptr;
};

/// One instance serves one function. A method with a builder adds its ops
/// there.
class TargetInterface {
public:
  virtual ~TargetInterface() = default;

  // Flags and other values. Those that are returned without a builder must be
  // usable anywhere in the function.

  /// The location of all that is added.
  virtual Location addedLocation() = 0;
  virtual Type flagType() = 0;
  virtual Value flag(uint32_t Number) = 0;
  /// For a path on which the value is never read.
  virtual Value unused(Type T) = 0;
  /// Arguments of different blocks share a slot only if they have one type and
  /// one group.
  virtual uint32_t slotGroupOf(BlockArgument Argument) = 0;
  /// A condition that holds where Branch would go to its nth distinct
  /// successor, which is the first of a two-way branch and never a switch's
  /// default. Branch is a flag test, or one that the engine was told MayFold.
  virtual Value createEdgeTest(OpBuilder &Builder, Operation *Branch,
                               unsigned Successor) = 0;
  virtual Value createSelect(OpBuilder &Builder, Value Condition, Value IfTrue,
                             Value IfFalse) = 0;

  // Branches.

  /// In the order of the successors. A switch has its default first.
  virtual Jumps getJumps(Operation *Terminator) = 0;
  virtual bool isSwitch(Operation *Terminator) = 0;
  /// Takes as many jumps as the terminator has.
  virtual void setJumps(Operation *Terminator, ArrayRef<Jump> Edges) = 0;
  /// Takes one jump for each distinct successor, and where its target stands in
  /// the layout. The terminator may be replaced.
  virtual void redirect(Operation *Terminator, ArrayRef<Jump> Edges,
                        ArrayRef<engine::BlockIndex> Places) = 0;
  /// Makes the terminator of From the end of To, which is still empty.
  virtual void moveTerminator(Block &From, Block &To) = 0;
  virtual void createJump(OpBuilder &Builder, Location At, const Jump &To) = 0;
  /// These two take the nth edge if Flag is the nth of Cases, and otherwise the
  /// last. The first makes the simplest branch that will do.
  virtual void createFlagTest(OpBuilder &Builder, Value Flag,
                              ArrayRef<Value> Cases, ArrayRef<Jump> Edges) = 0;
  virtual void createFlagSwitch(OpBuilder &Builder, Value Flag,
                                ArrayRef<Value> Cases,
                                ArrayRef<Jump> Edges) = 0;
  virtual void createUnreachable(OpBuilder &Builder) = 0;

  // Values on new paths.

  /// A dispatch loop has taken dominators away. Each definition still runs
  /// before its uses, and has to dominate them again.
  virtual Error restoreDominance() = 0;

  // Constructs. applyPlan declares them, and nestConstructs builds them.

  /// HintOf is the input block whose merge the construct stands for, or null.
  virtual void declareConstruct(Block *Header, const DeclaredConstruct &Own,
                                Block *HintOf) = 0;
  /// Null for a block that heads none.
  virtual const DeclaredConstruct *constructOf(Block *Header) = 0;
  /// The selection or loop for what constructOf gave, with one empty region.
  virtual Operation *createConstruct(OpBuilder &Builder,
                                     const DeclaredConstruct &Own) = 0;
  /// Ends a merge block, so that control goes on after its construct.
  virtual void createMerge(OpBuilder &Builder) = 0;
  /// A jump to the merge or continue block of a construct further out.
  virtual void createExit(OpBuilder &Builder, Location At, const Jump &To) = 0;
};

} // namespace structurize

#endif
