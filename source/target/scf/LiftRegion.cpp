// Lifts one region from cf to scf. The engine plans it without early exits,
// which scf lacks, and the code in lift/ applies that plan and nests its
// constructs as it does for SPIR-V. liftRegion, at the end of this file, lists
// the steps.

#include "engine/Engine.h"
#include "lift/UnifyReturns.h"
#include "support/Limits.h"
#include "target/scf/Close.h"
#include "target/scf/LlvmBranches.h"
#include "target/scf/ScfSteps.h"
#include "target/spirv/lift/DescribeLanes.h"
#include "target/spirv/lift/Doubts.h"

namespace structurize {

static engine::Policy scfPolicy(const ScfOptions &Options, bool IsSensitive) {
  using spirv_structurize::LoopExits;
  constexpr unsigned DefaultDepth = 64;
  engine::Policy Rules = engine::Policy::singleExit();
  Rules.MaxDepth = Rules.MaxTotalDepth =
      Options.MaxDepth != 0 ? Options.MaxDepth : DefaultDepth;
  Rules.MaxDepthForLanes = Options.MaxDepth != 0 ? 0 : limits::Nesting;
  // Without early exits, the search saves under two tests in a hundred.
  Rules.Searches = false;
  // Unlike OpSwitch, a switch in MLIR has no limit on its cases.
  Rules.MaxCases = UINT32_MAX;
  // All ways out of a loop meet only at the unified return, so a break path
  // could be the whole rest of the function. Such a path stands inside its loop
  // only if the user asks for that and some op can tell the difference.
  Rules.BreakPathsInside = IsSensitive && Options.Exits == LoopExits::Inside;
  Rules.BreakPathsAreSpecified = Options.Exits != LoopExits::Unspecified;
  return Rules;
}

static void putInReversePostorder(Region &Body) {
  RegionGraph Flow(Body);
  for (Node N : reversePostorder(Flow.Graph))
    Flow.Blocks[N]->moveBefore(&Body, Body.end());
}

/// Emits an error for the first doubt, or a warning for each if the options
/// allow a guess.
static LogicalResult reportDoubts(ArrayRef<engine::Doubt> Doubts,
                                  const BlockTable &Blocks,
                                  const engine::Policy &Rules,
                                  const ScfOptions &Options) {
  for (const engine::Doubt &Doubt : Doubts) {
    Operation *Inst = opInDoubt(*Blocks[Doubt.Block], Options.Callees);
    if (!Options.GuessesLanes)
      return mlir::emitError(Inst->getLoc(), refusalMessage(Doubt.Reason, Inst,
                                                            DoubtContext::Scf));
    mlir::emitWarning(
        Inst->getLoc(),
        guessMessage(Doubt.Reason, Rules.BreakPathsInside, DoubtContext::Scf));
  }
  return mlir::success();
}

/// Moves each constant that another block uses to the entry. It could otherwise
/// become the result of a construct, and be no constant to its users.
static void hoistSharedConstants(Region &Body) {
  Operation *EndOfEntry = &Body.front().back();
  for (Block &B : llvm::drop_begin(Body))
    for (Operation &Inst : llvm::make_early_inc_range(B))
      if (Inst.hasTrait<mlir::OpTrait::ConstantLike>() &&
          Inst.isUsedOutsideOfBlock(&B))
        Inst.moveBefore(EndOfEntry);
}

static bool hasSwitch(Region &Body) {
  return llvm::any_of(Body,
                      [](Block &B) { return isa<cf::SwitchOp>(B.back()); });
}

static bool isUnreachable(Operation *Terminator) {
  return isa<ub::UnreachableOp, LLVM::UnreachableOp>(Terminator);
}

static engine::Problem describeRegion(ScfTarget &Target,
                                      const RegionGraph &Flow) {
  engine::Problem Input{Flow.Graph,
                        Table<Node, engine::BlockFacts>(Flow.Graph.size())};
  for (Node N : Flow.Graph.nodes()) {
    engine::BlockFacts &Facts = Input.Blocks[N];
    Operation &Branch = Flow.Blocks[N]->back();
    Facts.Size = Flow.Blocks[N]->getOperations().size();
    Facts.IsSwitch = isa<cf::SwitchOp>(Branch);
    // With a hint, the plan says which of its loops is to get the attributes.
    if (Target.LoopAttributes.contains(Flow.Blocks[N]))
      Facts.Hint = {engine::MergeHint::Kind::Loop, /*NamesBlocks=*/false};
    if (auto TwoWay = dyn_cast<cf::CondBranchOp>(Branch)) {
      // Folding the branch into selects would lose its attributes.
      Facts.MayFold = !hasAttributes(&Branch);
      if (ArrayRef<int32_t> Weights = TwoWay.getWeights(); Weights.size() == 2)
        Facts.Weights = {Weights[0], Weights[1]};
    }
  }
  return Input;
}

static void closeAllConstructs(ScfTarget &Target, LoopVariables &Variables) {
  for (scf::ExecuteRegionOp Construct : Target.Constructs) {
    // A loop is entered by a jump, and a selection by the branch of its header.
    if (isa<cf::BranchOp>(Construct.getRegion().front().back()))
      closeLoop(Construct, Target, Variables);
    else
      closeSelection(Construct, Target, Variables);
    Construct.erase();
  }
  absorbJumpTargets(Target.Glue.Body.front(), /*Merge=*/nullptr);
  Variables.eraseWrites();
}

bool containsSensitiveOp(Region &Body, const CalleeTable &Callees) {
  return llvm::any_of(Body,
                      [&](Block &B) { return Callees.containsSensitiveOp(B); });
}

LogicalResult liftRegion(Region &Body, const ScfOptions &Options) {
  bool IsSensitive = containsSensitiveOp(Body, Options.Callees);
  // Bring the region into a form that the engine and scf can both take.
  ScfTarget Target(Body);
  convertLlvmBranches(Target);
  // Later steps add and fold back edges.
  Target.LoopAttributes = takeLoopAttributes(Body);
  hoistSharedConstants(Body);
  normalizeCfBranches(Target);
  // What takes an input without a switch may not take an output with one.
  bool KeepsSwitches = Options.AllowsIndexSwitch && hasSwitch(Body);
  UnifiedReturns Returns(Body, Target, isUnreachable);
  if (Returns.kinds().size() == 1)
    replaceUnreachableWithReturn(Returns.kinds()[0]->back(), Target.Glue);
  Returns.connectEndlessLoops();
  TensorVariables Tensors =
      demoteTensors(Target, Options.Copies, Options.Callees);
  // MLIR 22 bufferizes an scf.index_switch as if its result could not be the
  // buffer that a case yields, and so overwrites tensors that are still needed.
  KeepsSwitches &= Tensors.Accesses.empty();
  engine::Policy Rules = scfPolicy(Options, IsSensitive);
  leaveLoopsAtTheirTests(Target, Rules, Options.Callees);

  // Plan it, and apply the plan. describeLanes needs the blocks in order.
  if (IsSensitive)
    putInReversePostorder(Body);
  RegionGraph Flow(Body);
  engine::Problem Input = describeRegion(Target, Flow);
  if (IsSensitive)
    describeLanes(Flow.Blocks, Target, Options.Callees, Input);
  engine::Plan Planned = planStructure(Input, Rules).value();
  if (failed(reportDoubts(Planned.Doubts, Flow.Blocks, Rules, Options)))
    return mlir::failure();
  LoopVariables Variables(Flow, Planned);
  llvm::cantFail(applyPlan(Planned, std::move(Flow.Blocks), Target));

  // The region is structured, but still flat. Turn its constructs into ops.
  tidyArguments(Target.Glue);
  nestConstructs(Body, Target);
  closeAllConstructs(Target, Variables);
  Returns.restore();

  // Give those ops the forms that later passes need. A switch is expanded while
  // tensors are still variables, and a loop is counted once they no longer are.
  if (!KeepsSwitches)
    expandSwitches(Target.Glue, Options.MaxDepth != 0 ? SwitchExpansion::Row
                                                      : SwitchExpansion::Tree);
  promoteTensors(Tensors, Planned, Target.Glue);
  raiseCountedLoops(Target.Glue);
  materializeUnusedValues(Target.Glue);
  Target.Glue.eraseUnused();
  return mlir::success();
}

} // namespace structurize
