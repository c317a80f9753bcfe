// Closing turns each construct into an op of scf, inner ones first. Before
// that, a construct is an scf.execute_region that nestConstructs has filled
// with blocks. The plan has no early exits, so once the constructs inside it
// are closed, each of its arms is a chain of blocks that only jump to the next.
//
// A value that is defined inside a construct and used outside becomes a result.
// It is unused on the paths that do not define it. That is safe because the
// definition dominated the use in the input, so a lane gets to the use only if
// it has run the definition.

#ifndef STRUCTURIZE_TARGET_SCF_CLOSE_H
#define STRUCTURIZE_TARGET_SCF_CLOSE_H

#include "lift/LoopVariables.h"
#include "target/scf/ScfTarget.h"

namespace structurize {

/// These two move the code of Construct into a new op just before it. The
/// caller then erases Construct.
void closeSelection(scf::ExecuteRegionOp Construct, ScfTarget &Target,
                    LoopVariables &Variables);
void closeLoop(scf::ExecuteRegionOp Construct, ScfTarget &Target,
               LoopVariables &Variables);

/// Merges into B the chain of blocks that it jumps to. Stops at a terminator
/// that is no jump, or at a jump to Merge or Header.
inline void absorbJumpTargets(Block &B, Block *Merge, Block *Header = nullptr) {
  while (auto Branch = dyn_cast<cf::BranchOp>(B.back())) {
    if (Branch.getDest() == Merge || Branch.getDest() == Header)
      return;
    absorbBlock(B, Branch.getDest(), Branch.getOperands());
  }
}

/// Returns a new block with all the code on the way from Edge to Merge or
/// Header. It ends in the jump to that block.
inline Block *createArm(ScfTarget &Target, const Jump &Edge, Block *Merge,
                        Block *Header = nullptr) {
  OpBuilder Builder(Target.addedLocation().getContext());
  Block *Arm = Builder.createBlock(Merge);
  Target.createJump(Builder, Target.addedLocation(), Edge);
  absorbJumpTargets(*Arm, Merge, Header);
  return Arm;
}

/// Replaces the terminator of B with an scf.yield.
inline void endWithYield(Block &B, ValueRange Yielded) {
  OpBuilder Builder(&B.back());
  scf::YieldOp::create(Builder, B.back().getLoc(), Yielded);
  B.back().erase();
}

} // namespace structurize

#endif
