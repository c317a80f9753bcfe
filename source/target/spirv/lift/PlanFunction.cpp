// Runs the engine, reports its doubts, and prepares the ops for its plan.

#include "target/spirv/lift/PlanFunction.h"

#include "engine/Engine.h"
#include "spirv/meaning/LoopControls.h"
#include "target/spirv/lift/Carriers.h"
#include "target/spirv/lift/Doubts.h"
#include "target/spirv/lift/Switches.h"

namespace structurize {

/// A loop that is headed by a multiplexer may get the loop control of one of
/// the multiplexer's targets. But it iterates for all of them, so what that
/// control asserts about the iterations, as MaxIterations does, may be false.
static void dropFalseAssertions(const engine::Plan &Planned, LiftState &State) {
  for (const engine::Round &Round : Planned.Rounds)
    for (const engine::Multiplexer &Multiplexer : Round.Multiplexers)
      for (Node Target : Multiplexer.Targets)
        if (Target < State.Blocks.size())
          if (auto Hint = State.Target.Hints.find(State.Blocks[Target]);
              Hint != State.Target.Hints.end() && Hint->second.IsLoop)
            Hint->second.Control = withoutAssertions(Hint->second.Control);
}

static void reportMergeOutcomes(const engine::Plan &Planned,
                                const LiftState &State) {
  auto Report = [&](Node Header, MergeOutcome Outcome) {
    State.Options.OnMergeOutcome(
        State.Target.Hints.at(State.Blocks[Header]).Number, Outcome);
  };
  for (const engine::PlannedBlock &Header : Planned.Blocks)
    if (Header.IsKept)
      Report(Header.HintOf, MergeOutcome::AsDeclared);
  for (Node Header : Planned.Salvaged)
    Report(Header, MergeOutcome::InEffect);
}

/// Applies the rewrites of Switches.h. A switch whose declared construct is
/// kept stays as it is, unless the result is to be portable.
static void simplifySwitches(const engine::Plan &Planned, LiftState &State) {
  bool IsPortable = State.Options.IsPortable;
  for (const engine::PlannedBlock &Header : Planned.Blocks) {
    if (Header.Heads != engine::Construct::Switch ||
        Header.BranchOf >= State.Blocks.size() ||
        (Header.IsKept && !IsPortable))
      continue;
    Block *SwitchBlock = State.Blocks[Header.BranchOf];
    dropLabelsOfDefault(cast<spirv::SwitchOp>(SwitchBlock->back()));
    if (IsPortable)
      narrowSelector(cast<spirv::SwitchOp>(SwitchBlock->back()),
                     State.Target.Pool);
  }
}

/// Refuses the first of the engine's doubts about lanes, or turns them all into
/// warnings if the options allow a guess.
static Error reportDoubts(const engine::Plan &Planned,
                          const engine::Policy &Rules, LiftState &State) {
  const LiftOptions &Options = State.Options;
  DoubtContext Context =
      Options.IsFromLlvmIr ? DoubtContext::LlvmIr : DoubtContext::Spirv;
  for (const engine::Doubt &Doubt : Planned.Doubts) {
    Block &DoubtfulBlock = *State.Blocks[Doubt.Block];
    if (Options.GuessesLanes) {
      State.Warnings.push_back(
          {guessMessage(Doubt.Reason, Rules.BreakPathsInside, Context),
           labelOf(DoubtfulBlock)});
      continue;
    }
    Operation *Inst = opInDoubt(DoubtfulBlock, State.callees());
    Id Result = idAt(Inst->getLoc());
    return fail(Fault::Unsupported, refusalMessage(Doubt.Reason, Inst, Context),
                Result != 0 ? Result : labelOf(DoubtfulBlock));
  }
  return Error::success();
}

Expected<engine::Plan> planFunction(LiftState &State, engine::Problem Input,
                                    engine::Policy Rules) {
  const LiftOptions &Options = State.Options;
  // The breaks of a loop that runs once cost more than flags do when many
  // registers are live.
  Rules.AllowsRunOnceLoop &= !hasManyRegisters(State.Blocks);
  std::optional<engine::Plan> Planned = planStructure(Input, Rules);
  if (!Planned)
    return fail(Fault::Unsupported,
                "it does not fit --max-depth=" + Twine(Options.Rules.MaxDepth) +
                    " even as one dispatch loop; every function fits 4",
                labelOf(State.Function.front()));
  if (Options.AfterStage)
    Options.AfterStage("plan", [&](llvm::raw_ostream &Out) {
      Out << printPlan(*Planned, Input, [&](Node N) {
        Id Label = labelOf(*State.Blocks[N]);
        return Label != 0 ? "%" + std::to_string(Label)
                          : "node" + std::to_string(N);
      });
    });
  if (Options.Verifies)
    if (auto Violation = verifyPlan(*Planned, Input, Rules))
      return fail(Fault::Internal, "the plan is unsound: " + *Violation);
  if (Error E = reportDoubts(*Planned, Rules, State))
    return E;
  dropFalseAssertions(*Planned, State);
  if (Options.OnMergeOutcome)
    reportMergeOutcomes(*Planned, State);
  simplifySwitches(*Planned, State);
  if (Error E = chooseCarriers(State, Input.Graph, *Planned))
    return E;
  return std::move(*Planned);
}

} // namespace structurize
