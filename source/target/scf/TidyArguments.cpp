// Simplifies the arguments that a plan's flags and slots have become, while the
// region is still flat.

#include "lift/DeadArguments.h"
#include "lift/NarrowFlags.h"
#include "target/scf/ScfSteps.h"

namespace structurize {

/// Passes poison to each dead argument and select, which leaves them without
/// uses. Closing the constructs then drops them.
static void disconnectDeadValues(const ArgumentFlow &Flow, GlueOps &Glue,
                                 ArrayRef<Operation *> Selects) {
  DeadArguments Dead(Flow, [](BlockArgument) { return true; }, Selects);
  auto Disconnect = [&](Value Chosen) {
    Flow.forEachIncomingOperand(Chosen, [&](OpOperand &Operand) {
      Operand.set(Glue.unused(Chosen.getType()));
    });
  };
  for (Node N : Flow.nodes())
    for (BlockArgument Argument : Flow.arguments(N))
      if (Dead.isDead(N, Argument))
        Disconnect(Argument);
  for (Operation *Select : Selects)
    if (Dead.isDead(Select))
      Disconnect(Select->getResult(0));
}

void tidyArguments(GlueOps &Glue) {
  SmallVector<Operation *> Selects, Equalities;
  for (Operation &Inst : Glue.Body.getOps())
    if (Glue.isAddedSelect(&Inst))
      Selects.push_back(&Inst);
    else if (Glue.isAddedEquality(&Inst))
      Equalities.push_back(&Inst);

  RegionArgumentFlow Flow(Glue.Body);
  disconnectDeadValues(Flow, Glue, Selects);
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
