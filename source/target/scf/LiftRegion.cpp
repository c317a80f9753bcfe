// Lifts one region from cf to scf. The engine plans it without early exits,
// which scf lacks, and the code in lift/ applies that plan and nests its
// constructs as it does for SPIR-V. liftRegion, at the end of this file, lists
// the steps.

#include "engine/Engine.h"
#include "lift/UnifyReturns.h"
#include "support/Limits.h"
#include "target/scf/Close.h"
#include "target/scf/ScfSteps.h"
#include "target/spirv/lift/DescribeLanes.h"
#include "target/spirv/lift/Doubts.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace structurize {

static engine::Policy scfPolicy(const ScfOptions &Options, bool IsSensitive) {
  using spirv_structurize::LoopExits;
  constexpr unsigned DefaultDepth = 64;
  engine::Policy Rules = engine::Policy::singleExit();
  Rules.MaxDepth = Rules.MaxTotalDepth =
      Options.MaxDepth != 0 ? Options.MaxDepth : DefaultDepth;
  Rules.MaxDepthForLanes = Options.MaxDepth != 0 ? 0 : limits::Nesting;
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

/// Takes the attributes off each branch that has a back edge, and keeps them
/// for the innermost loop that the branch repeats. This has to be the first
/// step, since later ones add and fold back edges.
static void collectLoopAttributes(ScfTarget &Target) {
  auto HasAttributes = [](Block &B) {
    return !B.back().getDiscardableAttrs().empty();
  };
  if (llvm::none_of(Target.Glue.Body, HasAttributes))
    return;
  RegionGraph Flow(Target.Glue.Body);
  // Each block's position in reverse postorder, counted from one. It is zero
  // until the block is visited, so only the target of a back edge has a rank.
  Table<Node, size_t> Rank(Flow.Graph.size());
  size_t NumVisited = 0;
  for (Node From : reversePostorder(Flow.Graph)) {
    Rank[From] = ++NumVisited;
    Node Header = FirstNode;
    for (Node To : Flow.Graph.successors(From))
      if (Rank[To] > Rank[Header])
        Header = To;
    if (Header == FirstNode)
      continue;
    Operation &Branch = Flow.Blocks[From]->back();
    for (mlir::NamedAttribute Attribute : Branch.getDiscardableAttrs())
      Target.LoopAttributes[Flow.Blocks[Header]].set(Attribute.getName(),
                                                     Attribute.getValue());
    Branch.setDiscardableAttrs(ArrayRef<mlir::NamedAttribute>());
  }
}

/// MLIR's inliner assumes that a region of one block ends in the return op that
/// belongs to its parent. So if Terminator is a ub.unreachable, that return
/// takes its place, with poison as its operands.
static void replaceUnreachableWithReturn(Operation &Terminator,
                                         ScfTarget &Target) {
  if (!isa<ub::UnreachableOp>(Terminator))
    return;
  Operation *Parent = Target.Glue.Body.getParentOp();
  OpBuilder Builder(&Terminator);
  auto Unused = [&](mlir::TypeRange Types) {
    return llvm::map_to_vector(Types, [&](Type T) { return Target.unused(T); });
  };
  if (auto Function = dyn_cast<mlir::func::FuncOp>(Parent))
    mlir::func::ReturnOp::create(Builder, Terminator.getLoc(),
                                 Unused(Function.getResultTypes()));
  else if (isa<scf::ExecuteRegionOp>(Parent))
    scf::YieldOp::create(Builder, Terminator.getLoc(),
                         Unused(Parent->getResultTypes()));
  else
    return;
  Terminator.erase();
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
      Facts.MayFold = Branch.getDiscardableAttrs().empty();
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
      raiseCountedLoop(closeLoop(Construct, Target, Variables), Target.Glue);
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
  collectLoopAttributes(Target);
  normalizeCfBranches(Target);
  UnifiedReturns Returns(Body, Target);
  if (Returns.kinds().size() == 1)
    replaceUnreachableWithReturn(Returns.kinds()[0]->back(), Target);
  Returns.connectEndlessLoops();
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
  Target.Glue.eraseUnused();
  return mlir::success();
}

} // namespace structurize
