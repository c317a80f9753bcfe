// Builds and edits the branches of the cf dialect.

#include "target/scf/ScfTarget.h"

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

// The operands of a branch are the value that it tests, and then those of each
// edge in turn. The next two functions rely on that, because the accessors of
// cf.switch take linear time for each case.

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
  assert(Edges.size() == Terminator->getNumSuccessors() && "one jump for each");
  SmallVector<Value> LaterOperands;
  SmallVector<int32_t> Counts;
  for (auto [Number, Edge] : llvm::enumerate(Edges)) {
    Terminator->setSuccessor(Edge.Target, Number);
    if (Number != 0) {
      LaterOperands.append(Edge.Arguments);
      Counts.push_back(Edge.Arguments.size());
    }
  }
  ArrayRef<Value> FirstOperands = Edges.front().Arguments;
  if (auto Switch = dyn_cast<cf::SwitchOp>(Terminator)) {
    SmallVector<Value> Operands{Switch.getFlag()};
    llvm::append_range(Operands, FirstOperands);
    Switch->setOperands(
        llvm::to_vector(llvm::concat<Value>(Operands, LaterOperands)));
    Switch.getProperties().setOperandSegmentSizes(
        {1, int32_t(FirstOperands.size()), int32_t(LaterOperands.size())});
    Switch.setCaseOperandSegments(Counts);
  } else if (auto TwoWay = dyn_cast<cf::CondBranchOp>(Terminator)) {
    TwoWay.getTrueDestOperandsMutable().assign(FirstOperands);
    TwoWay.getFalseDestOperandsMutable().assign(LaterOperands);
  } else {
    Terminator->setOperands(FirstOperands);
  }
}

void ScfTarget::createJump(OpBuilder &Builder, Location At, const Jump &To) {
  cf::BranchOp::create(Builder, At, To.Target, To.Arguments);
}

void ScfTarget::createConditionalBranch(OpBuilder &Builder, Location At,
                                        Value Condition, const Jump &IfTrue,
                                        const Jump &IfFalse) {
  cf::CondBranchOp::create(Builder, At, Condition, IfTrue.Target,
                           IfTrue.Arguments, IfFalse.Target, IfFalse.Arguments);
}

void ScfTarget::createSwitch(OpBuilder &Builder, Location At, Value Tested,
                             ArrayRef<APInt> Cases, ArrayRef<Jump> Edges) {
  assert(Cases.size() + 1 == Edges.size() && "the first edge is the default");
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
  createCheapestFlagTest(Builder, Glue, Flag, Cases, Edges);
}

void ScfTarget::createFlagSwitch(OpBuilder &Builder, Value Flag,
                                 ArrayRef<Value> Cases, ArrayRef<Jump> Edges) {
  assert(Cases.size() + 1 == Edges.size() && "the last edge is the default");
  SmallVector<APInt> Numbers;
  for (Value Case : Cases)
    Numbers.push_back(*Glue.foldableConstant(Case));
  Jumps DefaultFirst{Edges.back()};
  llvm::append_range(DefaultFirst, Edges.drop_back());
  createSwitch(Builder, Glue.At, Flag, Numbers, DefaultFirst);
}

void ScfTarget::createUnreachable(OpBuilder &Builder) {
  ub::UnreachableOp::create(Builder, Glue.At);
}

void ScfTarget::declareConstruct(Block *Header,
                                 const DeclaredConstruct &Construct,
                                 Block *HintOf) {
  Declared[Header] = {Construct, HintOf};
}

const DeclaredConstruct *ScfTarget::constructOf(Block *Header) {
  auto It = Declared.find(Header);
  return It == Declared.end() ? nullptr : &It->second;
}

Operation *ScfTarget::createConstruct(OpBuilder &Builder,
                                      const DeclaredConstruct &Construct) {
  auto Wrapper =
      scf::ExecuteRegionOp::create(Builder, Glue.At, mlir::TypeRange());
  if (Block *Header = static_cast<const Declaration &>(Construct).HintOf;
      Header && Construct.IsLoop)
    Wrapper->setDiscardableAttrs(LoopAttributes.lookup(Header).getAttrs());
  return Wrapper;
}

void ScfTarget::createMerge(OpBuilder &Builder) {
  Constructs.push_back(scf::YieldOp::create(Builder, Glue.At)
                           ->getParentOfType<scf::ExecuteRegionOp>());
}

void ScfTarget::createExit(OpBuilder &, Location, const Jump &) {
  llvm::reportFatalInternalError("a plan for scf has an early exit");
}

} // namespace structurize
