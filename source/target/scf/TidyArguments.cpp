// Simplifies the arguments that a plan's flags and slots have become, while the
// region is still flat.

#include "lift/DeadArguments.h"
#include "lift/NarrowFlags.h"
#include "target/scf/ScfSteps.h"

namespace structurize {

void tidyArguments(GlueOps &Glue) {
  SmallVector<Operation *> Selects, Equalities;
  for (Operation &Inst : Glue.Body.getOps())
    if (Glue.isAddedSelect(&Inst))
      Selects.push_back(&Inst);
    else if (Glue.isAddedEquality(&Inst))
      Equalities.push_back(&Inst);

  RegionArgumentFlow Flow(Glue.Body);
  // Closing the constructs drops the arguments that this leaves without uses.
  DeadArguments(
      Flow, [](BlockArgument) { return true; }, Selects)
      .disconnect([&](Type T) { return Glue.unused(T); });
  narrowFlagWebs(Flow, Glue, Selects, Equalities);
  // Both steps may have left a select that chooses from poison or booleans.
  for (Operation *Select : Selects) {
    OpBuilder Builder(Select);
    if (Value Folded =
            Glue.foldSelect(Builder, Select->getOperand(0),
                            Select->getOperand(1), Select->getOperand(2)))
      Select->getResult(0).replaceAllUsesWith(Folded);
  }
}

} // namespace structurize
