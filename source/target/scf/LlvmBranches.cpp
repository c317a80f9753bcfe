// Converts the llvm dialect's branches, for which MLIR has no pass.

#include "target/scf/LlvmBranches.h"

namespace structurize {

static bool isObstacle(Operation &Inst) {
  // Exceptions and computed gotos have no form in scf, and the latter need
  // their blocks.
  if (isa<LLVM::InvokeOp, LLVM::IndirectBrOp, LLVM::BlockTagOp>(Inst))
    return true;
  // Its return has to follow at once.
  if (auto Call = dyn_cast<LLVM::CallOp>(Inst);
      Call && Call.getTailCallKind() == LLVM::TailCallKind::MustTail)
    return true;
  // A value that is used in another block may become the result of a construct,
  // and in the end a phi. That cannot be a token, or the operand of a marker of
  // lifetime.
  if (isa<LLVM::LifetimeStartOp, LLVM::LifetimeEndOp>(Inst)) {
    Block *Home = Inst.getOperand(0).getParentBlock();
    return Home != Inst.getBlock() && !Home->isEntryBlock();
  }
  return llvm::any_of(Inst.getResults(), [&](Value V) {
    return isa<LLVM::LLVMTokenType>(V.getType()) &&
           V.isUsedOutsideOfBlock(Inst.getBlock());
  });
}

Operation *findLlvmObstacle(Region &Body) {
  if (Body.getContext()->getLoadedDialect<LLVM::LLVMDialect>())
    for (Operation &Inst : Body.getOps())
      if (isObstacle(Inst))
        return &Inst;
  return nullptr;
}

static void convertSwitch(OpBuilder &Builder, LLVM::SwitchOp Switch,
                          ScfTarget &Target) {
  Jumps Edges{{Switch.getDefaultDestination(), Switch.getDefaultOperands()}};
  // The accessor for a case's operands takes linear time.
  ValueRange Rest =
      Switch->getOperands().drop_front(1 + Edges[0].Arguments.size());
  for (Block *To : Switch.getCaseDestinations()) {
    Edges.push_back({To, Rest.take_front(To->getNumArguments())});
    Rest = Rest.drop_front(To->getNumArguments());
  }
  SmallVector<APInt> Cases;
  if (Switch.getCaseValues())
    llvm::append_range(Cases, *Switch.getCaseValues());
  Target.createSwitch(Builder, Switch.getLoc(), Switch.getValue(), Cases,
                      Edges);
}

void convertLlvmBranches(ScfTarget &Target) {
  for (Block &B : Target.Glue.Body) {
    Operation *Branch = &B.back();
    if (!isLlvmBranch(Branch))
      continue;
    OpBuilder Builder(Branch);
    if (auto Switch = dyn_cast<LLVM::SwitchOp>(Branch))
      convertSwitch(Builder, Switch, Target);
    else if (auto TwoWay = dyn_cast<LLVM::CondBrOp>(Branch))
      Target.createConditionalBranch(
          Builder, Branch->getLoc(), TwoWay.getCondition(),
          {TwoWay.getTrueDest(), TwoWay.getTrueDestOperands()},
          {TwoWay.getFalseDest(), TwoWay.getFalseDestOperands()});
    else
      Target.createJump(Builder, Branch->getLoc(),
                        {Branch->getSuccessor(0), Branch->getOperands()});
    Operation *Twin = Branch->getPrevNode();
    copyAttributes(Branch, Twin);
    for (StringRef Name : {WeightsName, LoopAnnotationName})
      if (mlir::Attribute Inherent = Branch->getAttr(Name))
        Twin->setAttr(Name, Inherent);
    Branch->erase();
  }
}

} // namespace structurize
