// Moves the blocks of a flat region into nested ops, one for each construct.

#ifndef STRUCTURIZE_LIFT_NEST_H
#define STRUCTURIZE_LIFT_NEST_H

#include "lift/TargetInterface.h"

namespace structurize {

/// A target whose constructs can hold a graph of blocks, as SPIR-V's do.
class NestingInterface : public TargetInterface {
public:
  /// Returns what declareConstruct was told of Header, or null if it heads
  /// nothing.
  virtual const DeclaredConstruct *constructOf(Block *Header) = 0;
  /// Creates a selection or a loop with one empty region. Construct is the very
  /// object that constructOf returned, so a target may downcast it.
  virtual Operation *createConstruct(OpBuilder &Builder,
                                     const DeclaredConstruct &Construct) = 0;
  /// Ends a merge block, so that control goes on after its construct.
  virtual void createMerge(OpBuilder &Builder) = 0;
  /// Creates a jump to the merge or continue block of a construct further out.
  virtual void createExit(OpBuilder &Builder, Location At, const Jump &To) = 0;
};

/// Moves the blocks of each declared construct into an op. The op's region
/// starts with a block for the branch that enters it, and ends with the merge
/// block. A loop's continue construct becomes the one block before that.
///
/// The blocks must be laid out as applyPlan leaves them. Values are not
/// touched, so one may be used outside the region that defines it.
void nestConstructs(Region &Body, NestingInterface &Target);

} // namespace structurize

#endif
