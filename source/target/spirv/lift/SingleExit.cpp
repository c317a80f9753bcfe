// The single-exit form runs on the driver of lift/CFGToSCF.h, with
// RegionBuilder as its interface. The function is planned as for the default
// form, so merges, lanes and limits are treated alike. The differences are that
// all returns first become one exit, and that the policy allows no early exits.

#include "target/spirv/lift/SingleExit.h"

#include "lift/CFGToSCF.h"
#include "lift/UnifyReturns.h"
#include "target/spirv/ir/Instructions.h"
#include "target/spirv/lift/Describe.h"
#include "target/spirv/lift/Normalize.h"
#include "target/spirv/lift/PlanFunction.h"
#include "target/spirv/lift/RegionBuilder.h"

namespace structurize {

/// connectEndlessLoops has moved the code and the branch of Header to a new
/// block. If that branch had a selection's hint, the hint has to follow it.
static void moveSelectionHint(Block *Header, MergeTable &Hints) {
  auto Hint = Hints.find(Header);
  if (Hint == Hints.end() || Hint->second.IsLoop)
    return;
  MergeInstruction Selection = std::move(Hint->second);
  Hints.erase(Hint);
  Hints[Header->getSuccessor(0)] = std::move(Selection);
}

/// With several kinds of exit, the function ends in a branch to one block for
/// each. None of them rejoins, so the last can serve as the merge block.
static void declareExitSelection(const UnifiedReturns &Returns,
                                 MergeTable &Merges) {
  if (Returns.kinds().size() > 1) {
    Block *Last = Returns.kinds().back();
    Merges[Last->getUniquePredecessor()].Merge = Last;
  }
}

Error liftSingleExit(LiftState &State) {
  SpirvTarget &Target = State.Target;
  // UnifiedReturns turns each OpUnreachable into a jump to the exit, so the
  // dead ends have to be noted first.
  DenseSet<Block *> DeadEnds;
  for (Block *B : State.Blocks)
    if (opcodeOf(&B->back()) == Op::OpUnreachable)
      DeadEnds.insert(B);
  UnifiedReturns Returns(State.Function.getBody(), Target);
  for (Block *Header : Returns.connectEndlessLoops())
    moveSelectionHint(Header, Target.Hints);
  State.Blocks = orderLiveBlocks(State.Function, Target.Hints);

  engine::Problem Input = describeBlocks(State.Blocks, Target, State.callees());
  for (auto [B, Facts] : llvm::zip_equal(State.Blocks, Input.Blocks)) {
    Facts.IsDeadEnd = DeadEnds.contains(B);
    Facts.IsUnifiedExit = B == Returns.exit();
  }
  engine::Policy Rules = restrictToCFGToSCF(State.Options.Rules);
  // All ways out of a loop meet only at the unified exit, so a break path could
  // be the whole rest of the function. It stands inside its loop only if a
  // merge or the user says so.
  Rules.BreakPathsInside &= Rules.BreakPathsAreSpecified;
  // A loop can take two levels here, so keeping a deep nest of declared loops
  // could pass the safe depth by far. Only lanes are worth that.
  if (!Input.hasSensitiveBlock())
    Rules.MaxDepthForLanes = 0;
  Expected<engine::Plan> Planned = planFunction(State, std::move(Input), Rules);
  if (!Planned)
    return Planned.takeError();

  auto SlotGroupOf = [&](BlockArgument Phi) { return Target.slotGroupOf(Phi); };
  auto IsInputPhi = [](BlockArgument Phi) { return !isAdded(Phi.getLoc()); };
  // The driver erases blocks, so the hints are looked up beforehand.
  DenseMap<Node, const MergeInstruction *> HintOfNode;
  for (Node N : State.Blocks.keys())
    if (auto It = Target.Hints.find(State.Blocks[N]); It != Target.Hints.end())
      HintOfNode[N] = &It->second;
  auto KeepControl = [&](Operation *Construct,
                         const engine::PlannedBlock &Header) {
    const MergeInstruction *Hint =
        Header.HintOf == NoNode ? nullptr : HintOfNode.lookup(Header.HintOf);
    if (Hint && Hint->IsLoop == isa<spirv::LoopOp>(Construct))
      setControl(Construct, Hint->Control);
  };
  RegionBuilder Interface(Target);
  if (failed(transformCFGToSCF({*Planned, std::move(State.Blocks), SlotGroupOf,
                                IsInputPhi, KeepControl},
                               Interface)))
    return fail(Fault::Internal, "the driver could not build a construct");
  Returns.restore();

  // Repair and tidying work on a flat function.
  openRegions(State.Function);
  Target.Merges = flattenRegions(State.Function);
  declareExitSelection(Returns, Target.Merges);
  if (Planned->breaksDominance())
    return Target.restoreDominance();
  return Error::success();
}

void passBackEdgeValuesThroughContinue(FuncOp Function) {
  FlowGraph Flow(Function);
  ArgumentAdder Arguments(Flow);
  for (ConstructOpInterface Loop : constructsOf(Flow)) {
    if (!Loop.isLoop())
      continue;
    Node Continue = Flow.nodeOf(Loop.getContinue());
    for (OpOperand &Use :
         Loop.getContinue()->getTerminator()->getOpOperands()) {
      if (!Use.get().getDefiningOp<ConstructOpInterface>())
        continue;
      BlockArgument Passed =
          Arguments.add(Continue, Use.get().getType(), copyLocation(Use.get()));
      for (size_t Index : llvm::seq(Flow.incoming(Continue).size()))
        Arguments.pass(Passed, Index, Use.get());
      Use.set(Passed);
    }
  }
  Arguments.commit();
}

} // namespace structurize
