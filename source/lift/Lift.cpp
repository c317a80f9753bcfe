// The stages that lift one function, in their order.

#include "ir/Origins.h"
#include "ir/Verify.h"
#include "lift/Describe.h"
#include "lift/Doubts.h"
#include "lift/Forms.h"
#include "lift/Normalize.h"
#include "lift/Switches.h"
#include "repair/Repair.h"
#include "support/Limits.h"
#include "tidy/Tidy.h"

namespace structurize {

Error Lifting::answer(ArrayRef<engine::Warning> Doubts) {
  DoubtContext Context = Options.SingleExit     ? DoubtContext::SingleExit
                         : Options.IsFromLlvmIr ? DoubtContext::LlvmIr
                                                : DoubtContext::EarlyExit;
  for (const engine::Warning &Doubt : Doubts) {
    Block &Within = *Blocks[Doubt.Block];
    // To ask for this form is to ask that merges be ignored.
    if (Options.GuessesLanes ||
        Doubt.Why == engine::Warning::Cause::BesideCycle) {
      Warnings.push_back(
          {wordGuess(Doubt.Why, Options.Rules.BreakPathsInside, Context),
           labelOf(Within)});
      continue;
    }
    Operation *Inst = opInDoubt(Doubt, Within, callees());
    Id Result = idAt(Inst->getLoc());
    return fail(Fault::Unsupported, wordRefusal(Doubt.Why, Inst, Context),
                Result != 0 ? Result : labelOf(Within));
  }
  return Error::success();
}

static Error normalize(Lifting &Own) {
  if (!Own.Options.SingleExit)
    joinReturnsOfWideSwitch(Own.Function, Own.Target.Hints,
                            Own.Options.Rules.LongRowOfExits);
  Own.Blocks =
      normalizeBranches(Own.Function, Own.Target.Hints, Own.Options.IsPortable);
  Own.Input = describeBlocks(Own.Blocks, Own.Target, Own.callees());
  return Error::success();
}

static Error lift(Lifting &Own) {
  return Own.Options.SingleExit ? liftSingleExit(Own) : liftEarlyExit(Own);
}

static Error repair(Lifting &Own) {
  FlowGraph &Flow = Own.Flow.emplace(Own.Function, FlowGraph::Form::Flat);
  if (Error E = restoreDominance(Own.Function, Flow, Own.Target.Pool,
                                 Own.Options.SingleExit ? Carrier::Variables
                                                        : Carrier::Phis))
    return E;
  return Own.Options.IsPortable
             ? keepPointersInConstructs(Own.Function, Flow, Own.Target.Merges)
             : Error::success();
}

static Error tidy(Lifting &Own) {
  FlowGraph &Flow = *Own.Flow;
  // Flags have to be free of copies to be narrowed, and narrow to be recognised
  // as a branch's own condition. Selects then leave arguments with one value.
  simplifyArguments(Flow);
  narrowFlags(Flow, Own.Target.Pool);
  ArmChanges Changes = removeEmptyArms(Own.Function, Own.Target.Merges);
  if (Changes.Jumps)
    Flow = FlowGraph(Own.Function, FlowGraph::Form::Flat);
  if (Changes.Selects)
    simplifyArguments(Flow);
  testConditionsDirectly(Flow, Own.Target.Pool);
  returnPhiIds(Flow);
  demoteWidePhis(Own.Function, Flow);
  if (Own.Options.IsPortable)
    zeroUnusedValues(Own.Function);
  else if (!Own.Options.SingleExit)
    zeroFirstValuesOfLoops(Flow, Own.Target.Pool);
  eraseUnusedOps(Own.Function);
  return Error::success();
}

static Error nest(Lifting &Own) {
  Own.Flow.reset();
  nestConstructs(Own.Function.getBody(), Own.Target);
  return Error::success();
}

static constexpr struct {
  StringRef Name;
  Error (*Run)(Lifting &);
  Form Leaves;
} LiftingStages[] = {
    {"normalize", normalize, Form::Flat},
    {"lift", lift, Form::FlatWithBrokenDominance},
    {"repair", repair, Form::Flat},
    {"tidy", tidy, Form::Flat},
    {"nest", nest, Form::Open},
};

Error liftFunction(FuncOp Function, MergeTable Hints,
                   const LiftOptions &Options, std::vector<Remark> &Warnings) {
  Lifting Own{Function, Options, Warnings, {Function, std::move(Hints)}};
  for (const auto &Stage : LiftingStages) {
    if (Error E = Stage.Run(Own))
      return E;
    if (Options.AfterStage)
      Options.AfterStage(Stage.Name, [&](llvm::raw_ostream &Out) {
        printInAnyForm(Function, Out);
      });
    if (Options.Verifies)
      if (Error E = verifyForm(Function, Stage.Leaves, Stage.Name))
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

std::optional<spirv_structurize::LoopExits> parseLoopExits(StringRef Given) {
  using enum spirv_structurize::LoopExits;
  if (Given.empty())
    return Unspecified;
  if (Given != "inside" && Given != "after")
    return std::nullopt;
  return Given == "inside" ? Inside : After;
}

LiftOptions LiftOptions::of(const spirv_structurize::Options &Given) {
  using spirv_structurize::LoopExits;
  LiftOptions Options;
  Options.Rules =
      Given.portable ? engine::Policy::portable() : engine::Policy::safe();
  Options.IsPortable = Given.portable;
  Options.GuessesLanes = Given.guess_lanes;
  Options.Verifies = Given.verify;
  Options.Rules.BreakPathsInside = Given.loop_exits != LoopExits::After;
  Options.Rules.BreakPathsAreKnown = Given.loop_exits != LoopExits::Unspecified;
  if (Given.max_depth == 0) {
    Options.Rules.MaxDepthForLanes = limits::Nesting;
  } else {
    Options.Rules.MaxDepth = Given.max_depth;
    if (!Given.portable)
      Options.Rules.DeeperWithDeclared = engine::Allowed::Always;
  }
  Options.Rules.MaxTotalDepth = limits::Nesting;
  Options.Rules.MaxCases = limits::SwitchCases;
  return Options;
}

} // namespace structurize
