// The default form: the engine plans, and the plan is applied.

#include "engine/Engine.h"
#include "lift/Carriers.h"
#include "lift/Forms.h"
#include "lift/Switches.h"
#include "meaning/LoopControls.h"

namespace structurize {

/// A multiplexer's loop goes round for all of its targets, and takes the
/// control of one.
static void dropFalseAssertions(const engine::Plan &Planned, Lifting &Own) {
  for (const engine::Round &Round : Planned.Rounds)
    for (const engine::Multiplexer &Added : Round.Multiplexers)
      for (Node Target : Added.Targets)
        if (Target < Own.Blocks.size())
          if (auto Hint = Own.Target.Hints.find(Own.Blocks[Target]);
              Hint != Own.Target.Hints.end() && Hint->second.IsLoop)
            Hint->second.Control = withoutAssertions(Hint->second.Control);
}

static void reportHonoured(const engine::Plan &Planned, const Lifting &Own) {
  auto Report = [&](Node Header, bool IsKept) {
    Own.Options.OnHonoured(Own.Target.Hints.at(Own.Blocks[Header]).Number,
                           IsKept);
  };
  for (const engine::PlannedBlock &Header : Planned.Blocks)
    if (Header.IsKept)
      Report(Header.HintOf, true);
  for (Node Header : Planned.Salvaged)
    Report(Header, false);
}

/// The switches that the input declared stay as they are, unless the result is
/// to be portable.
static void simplifySwitches(const engine::Plan &Planned, Lifting &Own) {
  bool IsPortable = Own.Options.IsPortable;
  for (const engine::PlannedBlock &Header : Planned.Blocks) {
    if (Header.Heads != engine::Construct::Switch ||
        Header.BranchOf >= Own.Blocks.size() || (Header.IsKept && !IsPortable))
      continue;
    Block *Ended = Own.Blocks[Header.BranchOf];
    dropLabelsOfDefault(cast<spirv::SwitchOp>(Ended->back()));
    if (IsPortable)
      narrowSelector(cast<spirv::SwitchOp>(Ended->back()), Own.Target.Pool);
  }
}

Error liftEarlyExit(Lifting &Own) {
  const LiftOptions &Options = Own.Options;
  engine::Policy Rules = Options.Rules;
  Rules.AllowsRunOnceLoop &= !hasManyRegisters(Own.Blocks);
  std::optional<engine::Plan> Planned = planStructure(Own.Input, Rules);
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
    if (auto Flaw = verifyPlan(*Planned, Own.Input, Rules))
      return fail(Fault::Internal, "the plan is unsound: " + *Flaw);
  if (Error E = Own.answer(Planned->Warnings))
    return E;
  dropFalseAssertions(*Planned, Own);
  if (Options.OnHonoured)
    reportHonoured(*Planned, Own);
  simplifySwitches(*Planned, Own);
  if (Error E = chooseCarriers(Own, *Planned))
    return E;
  Own.Input = {};
  return applyPlan(*Planned, std::move(Own.Blocks), Own.Target);
}

} // namespace structurize
