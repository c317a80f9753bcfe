// Upstream's driver restructures one cycle or branch at a time, and looks at
// the blocks inside each again, which takes quadratic time. This one plans the
// whole region first, and then builds each op once:
//
//  1. Normalize. Each edge of a branch gets a target of its own, since the
//     interface wants a region for each, and all returns become one exit.
//  2. Plan, with no early exits and with each loop's test at its bottom.
//  3. Apply the plan. The region is still flat, but each selection and loop now
//     has one way in and one way out, and flags make up for the rest.
//  4. Where a loop tests a flag, work out its condition where the flag is set.
//  5. Close the constructs, inner ones first, into the interface's ops.
//
// For a loop that is left from its middle:
//
//     H: a; branch c, B, X      H: a; branch c, B, J(X)      do {
//     B: b; jump H         =>   B: b; jump J(H)         =>     a
//     X: x                      J(f): branch f, H, X           f = if c { b; H }
//                               X: x                               else { X }
//                                                            } while f == H
//                                                            x
//
// Here f is a flag, and J(X) sets it to the value that names X.

#include "lift/CFGToSCF.h"

#include "engine/Engine.h"
#include "lift/Apply.h"
#include "lift/Blocks.h"
#include "lift/CloseConstructs.h"
#include "lift/LoopConditions.h"
#include "lift/NormalizeEdges.h"
#include "lift/UnifyReturns.h"

#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace structurize {

engine::Policy restrictToCFGToSCF(engine::Policy Rules) {
  Rules.forbidEarlyExits();
  Rules.AllowsCodeAfterLoopTest = false;
  Rules.AllowsSelect = false;
  return Rules;
}

static LogicalResult checkBranch(Operation *Terminator) {
  auto Branch = dyn_cast<mlir::BranchOpInterface>(Terminator);
  if (!Branch)
    return Terminator->emitOpError(
        "has successors but no BranchOpInterface, so it cannot be lifted");
  if (!isMemoryEffectFree(Branch) || Branch->getNumResults() != 0 ||
      Branch->getNumRegions() != 0)
    return Branch->emitOpError("is a branch with side effects, results or "
                               "regions, so it cannot be lifted");
  for (auto [Number, Successor] : llvm::enumerate(Branch->getSuccessors()))
    if (Successor->getNumArguments() != 0 &&
        Branch.getSuccessorOperands(Number).getProducedOperandCount() != 0)
      return Branch->emitOpError(
          "produces operands for a successor, so it cannot be lifted");
  return mlir::success();
}

static void separateAllEdges(Region &Body, InterfaceTarget &Target) {
  for (Block &B : Body) {
    auto Successors = B.getSuccessors();
    if (llvm::SmallPtrSet<Block *, 8>(llvm::from_range, Successors).size() ==
        Successors.size())
      continue;
    Jumps Edges = Target.getJumps(&B.back());
    separateParallelEdges(Edges, ParallelEdges::None, Target);
    Target.setJumps(&B.back(), Edges);
  }
}

static engine::Plan planRegion(const RegionGraph &Flow, Block *Exit) {
  engine::Problem Input{Flow.Graph,
                        Table<Node, engine::BlockFacts>(Flow.Graph.size())};
  Input.Blocks[Flow.nodeOf(Exit)].IsUnifiedExit = true;
  engine::Policy Rules = restrictToCFGToSCF({});
  Rules.BreakPathsInside = false;
  Rules.Searches = false;
  // Upstream's driver nests any row of guards, and so needs no flag for it.
  Rules.MaxNestedGuards = Rules.MaxDepth / 2;
  // Every graph fits the default depth, if need be as one dispatch loop.
  return planStructure(Input, Rules).value();
}

mlir::FailureOr<bool> transformCFGToSCF(Region &Body,
                                        mlir::CFGToSCFInterface &Interface,
                                        mlir::DominanceInfo &Dominance) {
  // This library links no dialect, so it knows the op by its name.
  return transformCFGToSCF(Body, Interface, Dominance, [](Operation *End) {
    return End->getName().getStringRef() == "ub.unreachable";
  });
}

mlir::FailureOr<bool>
transformCFGToSCF(Region &Body, mlir::CFGToSCFInterface &Interface,
                  mlir::DominanceInfo &Dominance,
                  function_ref<bool(Operation *)> IsUnreachable) {
  if (Body.empty() || Body.hasOneBlock())
    return false;
  for (Block &B : Body)
    if (!B.hasNoSuccessors() && failed(checkBranch(&B.back())))
      return mlir::failure();
  Dominance.invalidate(&Body);

  InterfaceTarget Target(Body, Interface);
  eraseUnreachableBlocks(Body);
  separateAllEdges(Body, Target);
  UnifiedReturns Returns(Body, Target, IsUnreachable);
  if (Target.hasFailed())
    return mlir::failure();
  Returns.connectEndlessLoops();

  RegionGraph Flow(Body);
  engine::Plan Planned = planRegion(Flow, Returns.exit());
  LoopVariables Variables(Flow, Planned);
  llvm::cantFail(applyPlan(Planned, std::move(Flow.Blocks), Target));
  deriveLoopConditions(Target);
  if (failed(closeConstructs(Target, Variables)))
    return mlir::failure();
  Variables.eraseWrites();
  Returns.restore();
  Target.eraseUnusedConstants();
  return true;
}

LogicalResult transformCFGToSCF(PlannedRegion Input,
                                mlir::CFGToSCFInterface &Interface) {
  InterfaceTarget Target(*Input.Blocks[FirstNode]->getParent(), Interface,
                         Input.SlotGroupOf);
  llvm::cantFail(applyPlan(Input.Planned, std::move(Input.Blocks), Target));
  SmallVector<const engine::PlannedBlock *> Headers;
  for (const engine::PlannedBlock &B : Input.Planned.Blocks)
    if (B.Heads != engine::Construct::None)
      Headers.push_back(&B);
  return closeConstructsLeavingValues(
      Target, Input.MustStay, [&](Operation *Construct, size_t Number) {
        Input.OnConstruct(Construct, *Headers[Number]);
      });
}

} // namespace structurize
