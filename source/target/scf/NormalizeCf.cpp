// Brings a region's branches into the form that a plan can be applied to.

#include "lift/NormalizeEdges.h"
#include "target/scf/LlvmBranches.h"
#include "target/scf/ScfSteps.h"

namespace structurize {

/// Drops the cases that are never taken or that do what the default does, and
/// separates parallel edges. A switch that is left with one case or none
/// becomes a simpler branch.
static void normalizeSwitch(ScfTarget &Target, cf::SwitchOp Switch) {
  Jumps OldEdges = Target.getJumps(Switch);
  Jumps Edges{OldEdges.front()};
  SmallVector<APInt> Cases;
  DenseSet<APInt> Seen;
  BranchWeights OldWeights = weightsOf(Switch);
  bool HasWeights = !OldWeights.empty();
  OldWeights.resize(OldEdges.size());
  BranchWeights Weights{OldWeights.front()};
  // The first case of a value is the one that is taken.
  if (Switch.getCaseValues())
    for (auto [Case, Edge, Weight] :
         llvm::zip(*Switch.getCaseValues(), llvm::drop_begin(OldEdges),
                   llvm::drop_begin(OldWeights))) {
      if (Seen.insert(Case).second && Edge != OldEdges.front()) {
        Cases.push_back(Case);
        Edges.push_back(Edge);
        Weights.push_back(Weight);
      } else {
        Weights.front() += Weight;
      }
    }
  separateParallelEdges(Edges, ParallelEdges::WithEqualOperands, Target);

  OpBuilder Builder(Switch);
  Location At = Switch.getLoc();
  Value Tested = Switch.getFlag();
  if (Cases.empty()) {
    Target.createJump(Builder, At, Edges[0]);
  } else if (Cases.size() == 1) {
    Value Case = Target.Glue.constant(
        Builder.getIntegerAttr(Tested.getType(), Cases[0]));
    Target.createConditionalBranch(Builder, At,
                                   Target.Glue.isEqual(Builder, Tested, Case),
                                   Edges[1], Edges[0]);
    std::swap(Weights[0], Weights[1]);
  } else {
    Target.createSwitch(Builder, At, Tested, Cases, Edges);
  }
  copyAttributes(Switch, Switch->getPrevNode());
  if (HasWeights)
    setWeights(Switch->getPrevNode(), Weights);
  Switch.erase();
}

/// Folds the branch into selects, unless that would lose its attributes or pick
/// between tensors, which bufferize better as results.
static void normalizeOneTargetBranch(ScfTarget &Target,
                                     cf::CondBranchOp TwoWay) {
  if (!hasAttributes(TwoWay) &&
      llvm::none_of(TwoWay.getOperandTypes(), llvm::IsaPred<mlir::TensorType>))
    return foldBranch(TwoWay, Target);
  Jumps Edges = Target.getJumps(TwoWay);
  separateParallelEdges(Edges, ParallelEdges::None, Target);
  Target.setJumps(TwoWay, Edges);
}

/// Returns the edge of a branch of any dialect, if it does no more than a
/// cf.br.
static std::optional<Jump> asPlainJump(Operation *Terminator) {
  auto Branch = dyn_cast<mlir::BranchOpInterface>(Terminator);
  if (!Branch || Branch->getNumSuccessors() != 1 ||
      Branch->getNumResults() != 0 || !isMemoryEffectFree(Branch) ||
      Branch.getSuccessorOperands(0).getProducedOperandCount() != 0)
    return std::nullopt;
  return Jump{Branch->getSuccessor(0),
              Branch.getSuccessorOperands(0).getForwardedOperands()};
}

static LogicalResult checkTerminator(Operation *Terminator) {
  if (Terminator->getNumRegions() != 0)
    return Terminator->emitOpError("ends a block and has a region, so it "
                                   "cannot be lifted to scf");
  if (auto Switch = dyn_cast<cf::SwitchOp>(Terminator);
      Switch && !Switch.getFlag().getType().isSignlessInteger())
    return Switch.emitOpError("tests an integer with a sign, which arith "
                              "cannot make an index of");
  if (Terminator->getNumSuccessors() != 0 &&
      !isa<cf::CondBranchOp, cf::SwitchOp>(Terminator) &&
      !isLlvmBranch(Terminator) && !asPlainJump(Terminator))
    return Terminator->emitOpError(
        "is neither a branch of the cf or llvm dialect nor "
        "a plain jump, so it cannot be lifted to scf");
  return mlir::success();
}

LogicalResult checkCfBranches(Region &Body) {
  if (Operation *Obstacle = findLlvmObstacle(Body))
    return Obstacle->emitOpError(
        "needs the blocks around it, so they cannot be lifted to scf");
  RegionGraph Flow(Body);
  for (Node Reached : reversePostorder(Flow.Graph))
    if (failed(checkTerminator(&Flow.Blocks[Reached]->back())))
      return mlir::failure();
  return mlir::success();
}

void normalizeCfBranches(ScfTarget &Target) {
  for (Block &B : Target.Glue.Body) {
    Operation *Terminator = &B.back();
    if (auto TwoWay = dyn_cast<cf::CondBranchOp>(Terminator)) {
      if (TwoWay.getTrueDest() == TwoWay.getFalseDest())
        normalizeOneTargetBranch(Target, TwoWay);
    } else if (auto Switch = dyn_cast<cf::SwitchOp>(Terminator)) {
      normalizeSwitch(Target, Switch);
    } else if (!B.hasNoSuccessors() && !isa<cf::BranchOp>(Terminator)) {
      OpBuilder Builder(Terminator);
      Target.createJump(Builder, Terminator->getLoc(),
                        *asPlainJump(Terminator));
      Terminator->erase();
    }
  }
}

} // namespace structurize
