// The default form: the engine plans, and the plan is applied.

#include "engine/Engine.h"
#include "lift/Forms.h"

namespace structurize {

Error liftEarlyExit(Lifting &Own) {
  const LiftOptions &Options = Own.Options;
  std::optional<engine::Plan> Planned = planStructure(Own.Input, Options.Rules);
  if (!Planned)
    return fail(Fault::Unsupported,
                "it does not fit --max-depth=" + Twine(Options.Rules.MaxDepth) +
                    " even as one dispatch loop; every function fits 4",
                labelOf(Own.Function.front()));
  if (Options.AfterStage)
    Options.AfterStage("plan", [&](llvm::raw_ostream &Out) {
      Out << printPlan(*Planned, Own.Input, [&](Node N) {
        Id Label = labelOf(*Own.Blocks[N]);
        return Label != 0 ? "%" + std::to_string(Label)
                          : "node" + std::to_string(N);
      });
    });
  if (Options.Verifies)
    if (auto Flaw = verifyPlan(*Planned, Own.Input, Options.Rules))
      return fail(Fault::Internal, "the plan is unsound: " + *Flaw);
  Own.warn(Planned->Warnings);
  Own.Input = {};
  return applyPlan(*Planned, std::move(Own.Blocks), Own.Target);
}

} // namespace structurize
