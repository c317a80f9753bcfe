// The stages that lift one function:
//
//  1. Normalize brings the branches into the form that the engine expects.
//  2. Lift plans the function and applies the plan. The result is structured,
//     but flat, and a definition may no longer dominate its uses.
//  3. Repair makes the definitions dominate their uses again.
//  4. Tidy removes the arguments, flags and blocks that were added needlessly.
//  5. Nest moves each construct into an op.
//
// Nesting comes last because the other stages are simpler on one flat region.

#include "lift/NarrowFlags.h"
#include "support/Limits.h"
#include "target/spirv/ir/Origins.h"
#include "target/spirv/ir/Verify.h"
#include "target/spirv/lift/Describe.h"
#include "target/spirv/lift/Normalize.h"
#include "target/spirv/lift/PlanFunction.h"
#include "target/spirv/lift/SingleExit.h"
#include "target/spirv/lift/Switches.h"
#include "target/spirv/lift/Tidy.h"
#include "target/spirv/repair/Repair.h"

namespace structurize {

static Error normalize(LiftState &State) {
  if (!State.Options.IsSingleExit)
    joinReturnsOfWideSwitch(State.Function, State.Target.Hints,
                            State.Options.Rules.LongRowOfExits);
  State.Blocks = normalizeBranches(State.Target, State.Options.IsPortable);
  return Error::success();
}

static Error lift(LiftState &State) {
  if (State.Options.IsSingleExit)
    return liftSingleExit(State);
  Expected<engine::Plan> Planned = planFunction(
      State, describeBlocks(State.Blocks, State.Target, State.callees()),
      State.Options.Rules);
  if (!Planned)
    return Planned.takeError();
  return applyPlan(*Planned, std::move(State.Blocks), State.Target);
}

static Error repair(LiftState &State) {
  FlowGraph &Flow =
      State.Flow.emplace(State.Function, FlowGraph::FormHint::Flat);
  if (Error E = restoreDominance(State.Function, Flow, State.Target.Pool,
                                 Carrier::Phis))
    return E;
  return State.Options.IsPortable
             ? keepPointersInConstructs(State.Function, Flow,
                                        State.Target.Merges)
             : Error::success();
}

static Error tidy(LiftState &State) {
  FlowGraph &Flow = *State.Flow;
  // The order matters. A flag can be narrowed to a boolean only once its
  // redundant copies are gone. Only a boolean flag can turn out to equal the
  // condition of the branch that sets it. And a selection that has become
  // selects leaves its merge block's arguments with one value each.
  simplifyArguments(Flow);
  narrowFlagChains(Flow, State.Target.Glue);
  ArmChanges Changes =
      removeEmptyArms(State.Function, State.Target.Merges, State.Target.Glue);
  if (Changes.HasChangedJumps)
    Flow = FlowGraph(State.Function, FlowGraph::FormHint::Flat);
  if (Changes.HasFoldedSelections)
    simplifyArguments(Flow);
  testConditionsDirectly(Flow, State.Target.Glue);
  transferPhiIds(Flow);
  demoteWidePhis(State.Function, Flow);
  if (State.Options.IsPortable)
    zeroUnusedValues(State.Function);
  else if (!State.Options.IsSingleExit)
    zeroFirstValuesOfLoops(Flow, State.Target.Pool);
  eraseUnusedOps(State.Function);
  return Error::success();
}

static Error nest(LiftState &State) {
  State.Flow.reset();
  nestConstructs(State.Function.getBody(), State.Target);
  return Error::success();
}

static constexpr struct {
  StringRef Name;
  Error (*Run)(LiftState &);
  FunctionForm ResultForm;
} LiftingStages[] = {
    {"normalize", normalize, FunctionForm::Flat},
    {"lift", lift, FunctionForm::FlatWithBrokenDominance},
    {"repair", repair, FunctionForm::Flat},
    {"tidy", tidy, FunctionForm::Flat},
    {"nest", nest, FunctionForm::Open},
};

Error liftFunction(FuncOp Function, MergeTable Hints,
                   const LiftOptions &Options, std::vector<Remark> &Warnings) {
  LiftState State{Function, Options, Warnings, {Function, std::move(Hints)}};
  for (const auto &Stage : LiftingStages) {
    if (Error E = Stage.Run(State))
      return E;
    if (Options.AfterStage)
      Options.AfterStage(Stage.Name, [&](llvm::raw_ostream &Out) {
        printInAnyForm(Function, Out);
      });
    if (Options.Verifies)
      if (Error E = verifyForm(Function, Stage.ResultForm, Stage.Name))
        return E;
  }
  return Error::success();
}

MergeTable flattenForLifting(FuncOp Function,
                             function_ref<void(MergeTable &)> Edit) {
  MergeTable Hints = flattenRegions(Function);
  if (Edit)
    Edit(Hints);
  simplifyArguments(Function);
  return Hints;
}

std::optional<spirv_structurize::LoopExits> parseLoopExits(StringRef Text) {
  using enum spirv_structurize::LoopExits;
  if (Text.empty())
    return Unspecified;
  if (Text != "inside" && Text != "after")
    return std::nullopt;
  return Text == "inside" ? Inside : After;
}

LiftOptions LiftOptions::of(const spirv_structurize::Options &UserOptions) {
  using spirv_structurize::LoopExits;
  LiftOptions Options;
  Options.Rules = UserOptions.portable ? engine::Policy::portable()
                                       : engine::Policy::safe();
  Options.IsPortable = UserOptions.portable;
  Options.GuessesLanes = UserOptions.guess_lanes;
  Options.Verifies = UserOptions.verify;
  Options.Rules.BreakPathsInside = UserOptions.loop_exits != LoopExits::After;
  Options.Rules.BreakPathsAreSpecified =
      UserOptions.loop_exits != LoopExits::Unspecified;
  if (UserOptions.max_depth == 0) {
    Options.Rules.MaxDepthForLanes = limits::Nesting;
  } else {
    Options.Rules.MaxDepth = UserOptions.max_depth;
    if (!UserOptions.portable)
      Options.Rules.DeeperWithDeclared = engine::Allowed::Always;
  }
  Options.Rules.MaxTotalDepth = limits::Nesting;
  Options.Rules.MaxCases = limits::SwitchCases;
  return Options;
}

} // namespace structurize
