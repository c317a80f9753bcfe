// The default behaviour of a target.

#include "lift/TargetInterface.h"

namespace structurize {

void TargetInterface::redirect(Operation *Terminator, ArrayRef<Jump> Edges,
                               ArrayRef<engine::BlockIndex>) {
  llvm::SmallDenseMap<Block *, size_t> Distinct;
  Jumps Redirected = getJumps(Terminator);
  for (Jump &Edge : Redirected)
    Edge =
        Edges[Distinct.try_emplace(Edge.Target, Distinct.size()).first->second];
  setJumps(Terminator, Redirected);
}

void TargetInterface::createCheapestFlagTest(OpBuilder &Builder,
                                             GlueInterface &Glue, Value Flag,
                                             ArrayRef<Value> Cases,
                                             ArrayRef<Jump> Edges) {
  assert(Cases.size() + 1 == Edges.size() && "the last edge is the default");
  if (Cases.empty())
    createJump(Builder, addedLocation(), Edges[0]);
  else if (Cases.size() == 1)
    createConditionalBranch(Builder, addedLocation(),
                            Glue.isEqual(Builder, Flag, Cases[0]), Edges[0],
                            Edges[1]);
  else
    createFlagSwitch(Builder, Flag, Cases, Edges);
}

} // namespace structurize
