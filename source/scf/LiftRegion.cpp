// The steps that lift one region, in their order.

#include "engine/Engine.h"
#include "scf/Close.h"
#include "scf/Steps.h"

namespace structurize {

static engine::Policy scfPolicy(unsigned MaxDepth) {
  engine::Policy Rules = engine::Policy::singleExit();
  Rules.MaxDepth = Rules.MaxTotalDepth = MaxDepth;
  Rules.MaxCases = UINT32_MAX;
  // All ways out meet at the one return, so a break path could be all the rest.
  Rules.BreakPathsInside = false;
  return Rules;
}

/// Moves the attributes of each branch that goes back to the loop that it
/// closes. A hint makes the plan say which loop that is.
static void noteLoopAttributes(ScfTarget &Target, const RegionGraph &Flow,
                               engine::Problem &Input) {
  NodeSet IsEarlier(Flow.Graph.size());
  for (Node From : reversePostorder(Flow.Graph)) {
    IsEarlier[From] = true;
    Operation &Branch = Flow.Blocks[From]->back();
    for (Node To : Flow.Graph.successors(From))
      if (IsEarlier[To] && !Branch.getDiscardableAttrs().empty()) {
        for (mlir::NamedAttribute Own : Branch.getDiscardableAttrs())
          Target.LoopAttributes[Flow.Blocks[To]].set(Own.getName(),
                                                     Own.getValue());
        Branch.setDiscardableAttrs(ArrayRef<mlir::NamedAttribute>());
        Input.Blocks[To].Hint = {engine::MergeHint::Kind::Loop, false};
      }
  }
}

static engine::Problem describe(ScfTarget &Target, const RegionGraph &Flow) {
  engine::Problem Input{Flow.Graph,
                        Table<Node, engine::BlockFacts>(Flow.Graph.size())};
  noteLoopAttributes(Target, Flow, Input);
  for (Node N : Flow.Graph.nodes()) {
    engine::BlockFacts &Facts = Input.Blocks[N];
    Operation &Branch = Flow.Blocks[N]->back();
    Facts.Size = Flow.Blocks[N]->getOperations().size();
    Facts.IsSwitch = isa<cf::SwitchOp>(Branch);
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

void liftRegion(Region &Body, unsigned MaxDepth) {
  ScfTarget Target(Body);
  normalizeCfBranches(Target);
  Region Tail;
  unifyReturns(Target, Tail);
  engine::Policy Rules = scfPolicy(MaxDepth);
  leaveLoopsAtTheirTests(Target, Rules);

  RegionGraph Flow(Body);
  engine::Plan Planned = planStructure(describe(Target, Flow), Rules).value();
  LoopVariables Variables(Flow, Planned);
  llvm::cantFail(applyPlan(Planned, std::move(Flow.Blocks), Target));

  tidyArguments(Target);
  nestConstructs(Body, Target);
  closeConstructs(Target, Variables);
  restoreReturns(Body, Tail);
  Target.Glue.eraseUnused();
}

} // namespace structurize
