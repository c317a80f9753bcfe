// The steps that lift one region, in their order.

#include "engine/Engine.h"
#include "lift/DescribeLanes.h"
#include "lift/Doubts.h"
#include "scf/Close.h"
#include "scf/Steps.h"
#include "support/Limits.h"

namespace structurize {

static engine::Policy scfPolicy(const ScfOptions &Options, bool IsSensitive) {
  using spirv_structurize::LoopExits;
  constexpr unsigned DefaultDepth = 64;
  engine::Policy Rules = engine::Policy::singleExit();
  Rules.MaxDepth = Rules.MaxTotalDepth =
      Options.MaxDepth != 0 ? Options.MaxDepth : DefaultDepth;
  Rules.MaxDepthForLanes = Options.MaxDepth != 0 ? 0 : limits::Nesting;
  Rules.MaxCases = UINT32_MAX;
  // All ways out meet at the one return, so a break path could be all the rest.
  // It stands inside only for the sake of lanes.
  Rules.BreakPathsInside = IsSensitive && Options.Exits == LoopExits::Inside;
  Rules.BreakPathsAreKnown = Options.Exits != LoopExits::Unspecified;
  return Rules;
}

static void putInReversePostorder(Region &Body) {
  RegionGraph Flow(Body);
  for (Node N : reversePostorder(Flow.Graph))
    Flow.Blocks[N]->moveBefore(&Body, Body.end());
}

static LogicalResult answer(ArrayRef<engine::Warning> Doubts,
                            const BlockTable &Blocks,
                            const engine::Policy &Rules,
                            const ScfOptions &Options) {
  for (const engine::Warning &Doubt : Doubts) {
    Operation *Inst = opInDoubt(Doubt, *Blocks[Doubt.Block], Options.Callees);
    if (!Options.GuessesLanes)
      return mlir::emitError(Inst->getLoc(),
                             wordRefusal(Doubt.Why, Inst, DoubtContext::Scf));
    mlir::emitWarning(
        Inst->getLoc(),
        wordGuess(Doubt.Why, Rules.BreakPathsInside, DoubtContext::Scf));
  }
  return mlir::success();
}

/// Moves the attributes of each branch that goes back to the innermost loop
/// that it closes. It comes first, since later steps add and fold back edges.
static void noteLoopAttributes(ScfTarget &Target) {
  auto HasAttributes = [](Block &Own) {
    return !Own.back().getDiscardableAttrs().empty();
  };
  if (llvm::none_of(Target.Glue.Body, HasAttributes))
    return;
  RegionGraph Flow(Target.Glue.Body);
  // Zero for the blocks still to come.
  Table<Node, size_t> Rank(Flow.Graph.size());
  size_t Visited = 0;
  for (Node From : reversePostorder(Flow.Graph)) {
    Rank[From] = ++Visited;
    Node Header = FirstNode;
    for (Node To : Flow.Graph.successors(From))
      if (Rank[To] > Rank[Header])
        Header = To;
    if (Header == FirstNode)
      continue;
    Operation &Branch = Flow.Blocks[From]->back();
    for (mlir::NamedAttribute Own : Branch.getDiscardableAttrs())
      Target.LoopAttributes[Flow.Blocks[Header]].set(Own.getName(),
                                                     Own.getValue());
    Branch.setDiscardableAttrs(ArrayRef<mlir::NamedAttribute>());
  }
}

static engine::Problem describe(ScfTarget &Target, const RegionGraph &Flow) {
  engine::Problem Input{Flow.Graph,
                        Table<Node, engine::BlockFacts>(Flow.Graph.size())};
  for (Node N : Flow.Graph.nodes()) {
    engine::BlockFacts &Facts = Input.Blocks[N];
    Operation &Branch = Flow.Blocks[N]->back();
    Facts.Size = Flow.Blocks[N]->getOperations().size();
    Facts.IsSwitch = isa<cf::SwitchOp>(Branch);
    // This makes the plan say which loop the attributes belong to.
    if (Target.LoopAttributes.contains(Flow.Blocks[N]))
      Facts.Hint = {engine::MergeHint::Kind::Loop, false};
    if (auto TwoWay = dyn_cast<cf::CondBranchOp>(Branch)) {
      Facts.MayFold = Branch.getDiscardableAttrs().empty();
      if (ArrayRef<int32_t> Odds = TwoWay.getWeights(); Odds.size() == 2)
        Facts.Weights = {Odds[0], Odds[1]};
    }
  }
  return Input;
}

static void closeConstructs(ScfTarget &Target, LoopVariables &Variables) {
  for (scf::ExecuteRegionOp Construct : Target.Constructs) {
    if (isa<cf::BranchOp>(Construct.getRegion().front().back()))
      raiseCountedLoop(closeLoop(Construct, Target, Variables), Target.Glue);
    else
      closeSelection(Construct, Target, Variables);
    Construct.erase();
  }
  straighten(Target.Glue.Body.front(), nullptr);
  Variables.eraseWrites();
}

bool holdsSensitiveOp(Region &Body, const CalleeTable &Callees) {
  return llvm::any_of(
      Body, [&](Block &Each) { return Callees.holdsSensitiveOp(Each); });
}

LogicalResult liftRegion(Region &Body, const ScfOptions &Options) {
  bool IsSensitive = holdsSensitiveOp(Body, Options.Callees);
  ScfTarget Target(Body);
  noteLoopAttributes(Target);
  normalizeCfBranches(Target);
  Region Tail;
  unifyReturns(Target, Tail);
  engine::Policy Rules = scfPolicy(Options, IsSensitive);
  leaveLoopsAtTheirTests(Target, Rules, Options.Callees);

  if (IsSensitive)
    putInReversePostorder(Body);
  RegionGraph Flow(Body);
  engine::Problem Input = describe(Target, Flow);
  if (IsSensitive)
    describeLanes(Flow.Blocks, Target, Options.Callees, Input);
  engine::Plan Planned = planStructure(Input, Rules).value();
  if (failed(answer(Planned.Warnings, Flow.Blocks, Rules, Options)))
    return mlir::failure();
  LoopVariables Variables(Flow, Planned);
  llvm::cantFail(applyPlan(Planned, std::move(Flow.Blocks), Target));

  tidyArguments(Target);
  nestConstructs(Body, Target);
  closeConstructs(Target, Variables);
  restoreReturns(Body, Tail);
  Target.Glue.eraseUnused();
  return mlir::success();
}

} // namespace structurize
