// What lifting needs of a dialect. The code in this folder knows MLIR's blocks
// and values, but no dialect's ops. It edits and builds branches through this
// interface, and simplifies flags through GlueInterface.h. An implementation is
// called a target.
//
// A "flag" is an added integer that says which block a lane is bound for. A
// "slot" is an added block argument that carries an operand towards its block.

#ifndef STRUCTURIZE_LIFT_TARGETINTERFACE_H
#define STRUCTURIZE_LIFT_TARGETINTERFACE_H

#include "engine/Plan.h"
#include "lift/GlueInterface.h"

namespace structurize {

/// An edge of a terminator, with the operands that it passes.
struct Jump {
  bool operator==(const Jump &) const = default;

  Block *Target = nullptr;
  SmallVector<Value, 4> Arguments;
};
using Jumps = SmallVector<Jump, 2>;

/// What a header declares while its function is still one flat region. This is
/// SPIR-V's merge instruction, for any dialect.
struct DeclaredConstruct {
  bool IsLoop = false;
  Block *Merge = nullptr;
  Block *Continue = nullptr;
};

/// One instance serves one region. A method that takes a builder adds its ops
/// there. A value that is returned without one is usable in the whole region.
class TargetInterface {
public:
  virtual ~TargetInterface() = default;

  // Values.

  /// The location of every op and argument that lifting adds.
  virtual Location addedLocation() = 0;
  virtual Type flagType() = 0;
  /// The constant for a flag. The same number always gives the same value.
  virtual Value flag(uint32_t Number) = 0;
  /// A constant that createConditionalBranch takes as its condition.
  virtual Value boolean(bool IsTrue) = 0;
  /// An operand for a path on which the argument is never read.
  virtual Value unused(Type T) = 0;
  /// Whether V came from unused(), so that any other value can take its place.
  virtual bool isUnused(Value V) = 0;
  /// False for a value that no block argument may hold. A return keeps it as
  /// its operand, and the client has to make it dominate that use again.
  virtual bool mayPassAsArgument(Value) { return true; }
  /// Arguments of different blocks share a slot only if they have the same type
  /// and the same group.
  virtual uint32_t slotGroupOf(BlockArgument Argument) = 0;

  // Selects. These are needed only if the engine's policy allows them.

  /// Returns a condition that holds where Branch would go to the distinct
  /// successor with that index. It is never asked for the false edge of a
  /// two-way branch, or for a switch's default. Branch is a flag test, or a
  /// branch for which BlockFacts::MayFold was set.
  virtual Value createEdgeTest(OpBuilder &Builder, Operation *Branch,
                               unsigned Successor) = 0;
  virtual Value createSelect(OpBuilder &Builder, Value Condition, Value IfTrue,
                             Value IfFalse) = 0;

  // Branches.

  /// A two-way branch has its true edge first, and a switch its default.
  virtual Jumps getJumps(Operation *Terminator) = 0;
  virtual bool isSwitch(Operation *Terminator) = 0;
  /// Takes as many jumps as the terminator has, in the order of getJumps.
  virtual void setJumps(Operation *Terminator, ArrayRef<Jump> Edges) = 0;
  /// Takes one jump for each distinct successor, and the place of its target in
  /// the final layout. A dialect that has rules for the order of cases may
  /// replace the terminator.
  virtual void redirect(Operation *Terminator, ArrayRef<Jump> Edges,
                        ArrayRef<engine::BlockIndex> Places);
  /// Makes the terminator of From the end of To, which is still empty.
  virtual void moveTerminator(Block &From, Block &To) {
    From.back().moveBefore(&To, To.end());
  }
  virtual void eraseBranch(Operation *Branch) { Branch->erase(); }
  /// Creates an unconditional branch.
  virtual void createJump(OpBuilder &Builder, Location At, const Jump &To) = 0;
  virtual void createConditionalBranch(OpBuilder &Builder, Location At,
                                       Value Condition, const Jump &IfTrue,
                                       const Jump &IfFalse) = 0;
  /// These two take the nth edge if Flag is the nth of Cases, and otherwise the
  /// last edge. The first makes a jump or a two-way branch if one will do, and
  /// the second always makes a switch.
  virtual void createFlagTest(OpBuilder &Builder, Value Flag,
                              ArrayRef<Value> Cases, ArrayRef<Jump> Edges) = 0;
  virtual void createFlagSwitch(OpBuilder &Builder, Value Flag,
                                ArrayRef<Value> Cases,
                                ArrayRef<Jump> Edges) = 0;
  virtual void createUnreachable(OpBuilder &Builder) = 0;
  /// Ends a block for the time being, with an op that has Values as its
  /// operands and no successors. It is erased before lifting ends.
  virtual Operation *createPlaceholderExit(OpBuilder &Builder,
                                           ValueRange Values) = 0;

  // Hooks of applyPlan.

  /// Called after a round of multiplexers that has BreaksDominance set, such as
  /// that of a dispatch loop. A definition still runs before its uses, but may
  /// not dominate them. A target that deals with that at another time has
  /// nothing to do here.
  virtual Error restoreDominance() { return Error::success(); }
  /// Records the construct that Header heads. HintOf is the input block whose
  /// merge instruction the construct stands for, or null.
  virtual void declareConstruct(Block *Header,
                                const DeclaredConstruct &Construct,
                                Block *HintOf) = 0;

protected:
  /// Implements createFlagTest for a target that can compare a flag.
  void createCheapestFlagTest(OpBuilder &Builder, GlueInterface &Glue,
                              Value Flag, ArrayRef<Value> Cases,
                              ArrayRef<Jump> Edges);
};

} // namespace structurize

#endif
