// Brings a region's branches into the form that a plan can be applied to.

#include "apply/Multiplex.h"
#include "scf/Steps.h"

#include <map>

namespace structurize {

void eraseDeadBlocks(Region &Body) {
  RegionGraph Flow(Body);
  for (Node Reached : reversePostorder(Flow.Graph))
    Flow.Blocks[Reached] = nullptr;
  auto Dead = llvm::make_filter_range(Flow.Blocks, [](Block *B) { return B; });
  for (Block *Own : Dead) {
    Own->dropAllReferences();
    Own->dropAllDefinedValueUses();
  }
  for (Block *Own : Dead)
    Own->erase();
}

static bool isSameJump(const Jump &A, const Jump &B) {
  return A.Target == B.Target && A.Arguments == B.Arguments;
}

/// Gives a block of its own to each further list of operands for one target.
static void separateJumps(ScfTarget &Target, Jumps &Edges) {
  DenseMap<Block *, std::map<std::vector<uintptr_t>, Block *>> Known;
  OpBuilder Builder(Target.addedLocation().getContext());
  for (Jump &Edge : Edges) {
    std::vector<uintptr_t> Operands;
    for (Value Passed : Edge.Arguments)
      Operands.push_back(reinterpret_cast<uintptr_t>(Passed.getImpl()));
    auto &Lists = Known[Edge.Target];
    auto [Found, IsNew] = Lists.try_emplace(Operands, Edge.Target);
    if (IsNew && Lists.size() > 1) {
      Found->second = Builder.createBlock(Edge.Target);
      Target.createJump(Builder, Target.addedLocation(), Edge);
    }
    if (Found->second != Edge.Target)
      Edge = {Found->second, {}};
  }
}

static void normalizeSwitch(ScfTarget &Target, cf::SwitchOp Switch) {
  Jumps All = Target.getJumps(Switch);
  Jumps Edges{All.front()};
  SmallVector<APInt> Cases;
  DenseSet<APInt> Seen;
  // The first case of a value is the one that is taken.
  if (Switch.getCaseValues())
    for (auto [Case, Edge] :
         llvm::zip(*Switch.getCaseValues(), llvm::drop_begin(All)))
      if (Seen.insert(Case).second && !isSameJump(Edge, All.front())) {
        Cases.push_back(Case);
        Edges.push_back(Edge);
      }
  separateJumps(Target, Edges);

  OpBuilder Builder(Switch);
  Location At = Switch.getLoc();
  Value Tested = Switch.getFlag();
  if (Cases.empty()) {
    Target.createJump(Builder, At, Edges[0]);
  } else if (Cases.size() == 1) {
    Value Case = Target.Glue.constant(
        Builder.getIntegerAttr(Tested.getType(), Cases[0]));
    Target.createTwoWay(Builder, At, Target.Glue.isEqual(Builder, Tested, Case),
                        Edges[1], Edges[0]);
  } else {
    Target.createSwitch(Builder, At, Tested, Cases, Edges);
  }
  copyAttributes(Switch, Switch->getPrevNode());
  Switch.erase();
}

/// Another dialect's branch, if it is no more than a cf.br.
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
      !asPlainJump(Terminator))
    return Terminator->emitOpError(
        "is neither a branch of the cf dialect nor "
        "a plain jump, so it cannot be lifted to scf");
  return mlir::success();
}

LogicalResult checkCfBranches(Region &Body) {
  RegionGraph Flow(Body);
  for (Node Reached : reversePostorder(Flow.Graph))
    if (failed(checkTerminator(&Flow.Blocks[Reached]->back())))
      return mlir::failure();
  return mlir::success();
}

void normalizeCfBranches(ScfTarget &Target) {
  for (Block &Own : Target.Glue.Body) {
    Operation *Terminator = &Own.back();
    if (auto TwoWay = dyn_cast<cf::CondBranchOp>(Terminator)) {
      if (TwoWay.getTrueDest() == TwoWay.getFalseDest())
        foldBranch(TwoWay, Target);
    } else if (auto Switch = dyn_cast<cf::SwitchOp>(Terminator)) {
      normalizeSwitch(Target, Switch);
    } else if (!Own.hasNoSuccessors() && !isa<cf::BranchOp>(Terminator)) {
      OpBuilder Builder(Terminator);
      Target.createJump(Builder, Terminator->getLoc(),
                        *asPlainJump(Terminator));
      Terminator->erase();
    }
  }
}

} // namespace structurize
