// Builds and edits the branches of the cf dialect.

#include "scf/ScfTarget.h"

namespace structurize {

Type ScfTarget::flagType() {
  return mlir::IntegerType::get(Glue.At.getContext(), 32);
}

Value ScfTarget::flag(uint32_t Number) {
  return Glue.constant(mlir::IntegerAttr::get(flagType(), APInt(32, Number)));
}

Value ScfTarget::createSelect(OpBuilder &Builder, Value Condition, Value IfTrue,
                              Value IfFalse) {
  return Glue.select(Builder, Condition, IfTrue, IfFalse);
}

// A branch has what it tests first, and then the operands of each edge. The
// accessors of cf.switch would take linear time for each case.

Jumps ScfTarget::getJumps(Operation *Terminator) {
  Jumps Edges;
  ValueRange Rest = Terminator->getOperands();
  auto Take = [&](size_t Count) {
    Edges.push_back(
        {Terminator->getSuccessor(Edges.size()), Rest.take_front(Count)});
    Rest = Rest.drop_front(Count);
  };
  if (auto Switch = dyn_cast<cf::SwitchOp>(Terminator)) {
    Rest = Rest.drop_front();
    Take(Switch.getDefaultOperands().size());
    llvm::for_each(Switch.getCaseOperandSegments(), Take);
  } else if (auto TwoWay = dyn_cast<cf::CondBranchOp>(Terminator)) {
    Rest = Rest.drop_front();
    Take(TwoWay.getNumTrueOperands());
    Take(Rest.size());
  } else if (isa<cf::BranchOp>(Terminator)) {
    Take(Rest.size());
  }
  return Edges;
}

void ScfTarget::setJumps(Operation *Terminator, ArrayRef<Jump> Edges) {
  SmallVector<Value> Later;
  SmallVector<int32_t> Counts;
  for (auto [Number, Edge] : llvm::enumerate(Edges)) {
    Terminator->setSuccessor(Edge.Target, Number);
    if (Number != 0) {
      Later.append(Edge.Arguments);
      Counts.push_back(Edge.Arguments.size());
    }
  }
  ArrayRef<Value> First = Edges.front().Arguments;
  if (auto Switch = dyn_cast<cf::SwitchOp>(Terminator)) {
    SmallVector<Value> All{Switch.getFlag()};
    llvm::append_range(All, First);
    Switch->setOperands(llvm::to_vector(llvm::concat<Value>(All, Later)));
    Switch.getProperties().setOperandSegmentSizes(
        {1, int32_t(First.size()), int32_t(Later.size())});
    Switch.setCaseOperandSegments(Counts);
  } else if (auto TwoWay = dyn_cast<cf::CondBranchOp>(Terminator)) {
    TwoWay.getTrueDestOperandsMutable().assign(First);
    TwoWay.getFalseDestOperandsMutable().assign(Later);
  } else {
    Terminator->setOperands(First);
  }
}

void ScfTarget::redirect(Operation *Terminator, ArrayRef<Jump> Edges,
                         ArrayRef<engine::BlockIndex>) {
  llvm::SmallDenseMap<Block *, size_t> Distinct;
  Jumps Each;
  for (Block *Old : Terminator->getSuccessors())
    Each.push_back(
        Edges[Distinct.try_emplace(Old, Distinct.size()).first->second]);
  setJumps(Terminator, Each);
}

void ScfTarget::moveTerminator(Block &From, Block &To) {
  From.back().moveBefore(&To, To.end());
}

void ScfTarget::createJump(OpBuilder &Builder, Location At, const Jump &To) {
  cf::BranchOp::create(Builder, At, To.Target, To.Arguments);
}

void ScfTarget::createTwoWay(OpBuilder &Builder, Location At, Value Condition,
                             const Jump &IfTrue, const Jump &IfFalse) {
  cf::CondBranchOp::create(Builder, At, Condition, IfTrue.Target,
                           IfTrue.Arguments, IfFalse.Target, IfFalse.Arguments);
}

void ScfTarget::createSwitch(OpBuilder &Builder, Location At, Value Tested,
                             ArrayRef<APInt> Cases, ArrayRef<Jump> Edges) {
  SmallVector<Block *> Targets;
  SmallVector<ValueRange> Operands;
  for (const Jump &Edge : Edges.drop_front()) {
    Targets.push_back(Edge.Target);
    Operands.emplace_back(Edge.Arguments);
  }
  cf::SwitchOp::create(Builder, At, Tested, Edges.front().Target,
                       Edges.front().Arguments, Cases, Targets, Operands);
}

void ScfTarget::createFlagTest(OpBuilder &Builder, Value Flag,
                               ArrayRef<Value> Cases, ArrayRef<Jump> Edges) {
  if (Cases.empty())
    createJump(Builder, Glue.At, Edges[0]);
  else if (Cases.size() == 1)
    createTwoWay(Builder, Glue.At, Glue.isEqual(Builder, Flag, Cases[0]),
                 Edges[0], Edges[1]);
  else
    createFlagSwitch(Builder, Flag, Cases, Edges);
}

void ScfTarget::createFlagSwitch(OpBuilder &Builder, Value Flag,
                                 ArrayRef<Value> Cases, ArrayRef<Jump> Edges) {
  SmallVector<APInt> Numbers;
  for (Value Case : Cases)
    Numbers.push_back(
        cast<mlir::IntegerAttr>(Glue.added<arith::ConstantOp>(Case).getValue())
            .getValue());
  Jumps Ordered{Edges.back()};
  llvm::append_range(Ordered, Edges.drop_back());
  createSwitch(Builder, Glue.At, Flag, Numbers, Ordered);
}

void ScfTarget::createUnreachable(OpBuilder &Builder) {
  ub::UnreachableOp::create(Builder, Glue.At);
}

void ScfTarget::declareConstruct(Block *Header, const DeclaredConstruct &Own,
                                 Block *HintOf) {
  Declared[Header] = {Own, HintOf};
}

const DeclaredConstruct *ScfTarget::constructOf(Block *Header) {
  auto Found = Declared.find(Header);
  return Found == Declared.end() ? nullptr : &Found->second;
}

Operation *ScfTarget::createConstruct(OpBuilder &Builder,
                                      const DeclaredConstruct &Own) {
  auto Made = scf::ExecuteRegionOp::create(Builder, Glue.At, mlir::TypeRange());
  if (Block *Header = static_cast<const Declaration &>(Own).HintOf;
      Header && Own.IsLoop)
    Made->setDiscardableAttrs(LoopAttributes.lookup(Header).getAttrs());
  return Made;
}

void ScfTarget::createMerge(OpBuilder &Builder) {
  Constructs.push_back(scf::YieldOp::create(Builder, Glue.At)
                           ->getParentOfType<scf::ExecuteRegionOp>());
}

void ScfTarget::createExit(OpBuilder &, Location, const Jump &) {
  llvm::reportFatalInternalError("a plan for scf has an early exit");
}

} // namespace structurize
