// Turns each construct into an op of scf, inner ones first. A value that is
// defined inside and used outside becomes a result, and is poison on the other
// paths: such a use is only reached if the definition ran.

#ifndef STRUCTURIZE_SCF_CLOSE_H
#define STRUCTURIZE_SCF_CLOSE_H

#include "scf/DispatchLoops.h"
#include "scf/ScfTarget.h"

namespace structurize {

/// These put the new op before Construct, which is then only fit to be erased.
void closeSelection(scf::ExecuteRegionOp Construct, ScfTarget &Target,
                    LoopVariables &Variables);
scf::WhileOp closeLoop(scf::ExecuteRegionOp Construct, ScfTarget &Target,
                       LoopVariables &Variables);

/// Replaces the loop with an scf.for, if that is sure to run as often.
void raiseCountedLoop(scf::WhileOp Loop, GlueOps &Glue);

/// Joins to Own the blocks that it jumps through, up to Merge or Header.
inline void straighten(Block &Own, Block *Merge, Block *Header = nullptr) {
  while (auto Link = dyn_cast<cf::BranchOp>(Own.back())) {
    if (Link.getDest() == Merge || Link.getDest() == Header)
      return;
    absorbBlock(Own, Link.getDest());
  }
}

/// One block with all the code that Edge leads through. It ends in a jump.
inline Block *armFor(ScfTarget &Target, const Jump &Edge, Block *Merge,
                     Block *Header = nullptr) {
  OpBuilder Builder(Target.addedLocation().getContext());
  Block *Arm = Builder.createBlock(Merge);
  Target.createJump(Builder, Target.addedLocation(), Edge);
  straighten(*Arm, Merge, Header);
  return Arm;
}

inline SmallVector<OpOperand *> usesOutside(Value V, Block &Own) {
  SmallVector<OpOperand *> Found;
  for (OpOperand &Use : V.getUses())
    if (!Own.findAncestorOpInBlock(*Use.getOwner()))
      Found.push_back(&Use);
  return Found;
}

inline void endWithYield(Block &Own, ValueRange Yielded) {
  OpBuilder Builder(&Own.back());
  scf::YieldOp::create(Builder, Own.back().getLoc(), Yielded);
  Own.back().erase();
}

} // namespace structurize

#endif
