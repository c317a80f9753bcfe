// Reads, edits and builds branches of a dialect that we do not know.

#include "lift/InterfaceTarget.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace structurize {

/// An op that does nothing but use values. The builtin dialect is always
/// loaded.
static Operation *createHolder(OpBuilder &Builder, Location At,
                               ValueRange Values) {
  return mlir::UnrealizedConversionCastOp::create(Builder, At,
                                                  mlir::TypeRange(), Values);
}

static mlir::MutableOperandRange operandsOf(Operation *Branch,
                                            unsigned Successor) {
  return cast<mlir::BranchOpInterface>(Branch)
      .getSuccessorOperands(Successor)
      .getMutableForwardedOperands();
}

Value InterfaceTarget::flag(uint32_t Number) {
  Value &Constant = Flags[Number];
  if (!Constant) {
    OpBuilder AtStart(&Body);
    Constant = Interface.getCFGSwitchValue(Body.getLoc(), AtStart, Number);
    FlagNumbers[Constant] = Number;
  }
  return Constant;
}

Value InterfaceTarget::unused(Type T) {
  Value &Undef = Undefs[T];
  OpBuilder AtStart(&Body);
  if (!Undef)
    Undef = Interface.getUndefValue(Body.getLoc(), AtStart, T);
  return Undef;
}

void InterfaceTarget::eraseUnusedConstants() {
  for (Value Constant : llvm::concat<Value>(llvm::make_second_range(Flags),
                                            llvm::make_second_range(Undefs)))
    if (Operation *Inst = Constant.getDefiningOp();
        Inst && isOpTriviallyDead(Inst))
      Inst->erase();
}

Value InterfaceTarget::createEdgeTest(OpBuilder &, Operation *, unsigned) {
  llvm::reportFatalInternalError("a plan for CFGToSCFInterface folds a branch");
}

Value InterfaceTarget::createSelect(OpBuilder &, Value, Value, Value) {
  llvm::reportFatalInternalError("a plan for CFGToSCFInterface has a select");
}

/// BranchOpInterface changes one edge at a time, and for each a switch interns
/// a new list of all its operand counts. That takes quadratic time and memory.
/// So the operands of a switch move to a holder just before it, where they are
/// changed all at once. The switch never gets them back: it is erased when its
/// selection is built, which asks only what it tests.
InterfaceTarget::DetachedOperands &
InterfaceTarget::detachOperands(Operation *Switch) {
  auto [It, IsNew] = Detached.try_emplace(Switch);
  if (!IsNew)
    return It->second;
  SmallVector<Value> Operands;
  for (auto [Number, Successor] : llvm::enumerate(Switch->getSuccessors())) {
    size_t Before = Operands.size();
    if (Successor->getNumArguments() != 0)
      for (OpOperand &Operand : operandsOf(Switch, Number)) {
        Operands.push_back(Operand.get());
        Operand.set(flag(0));
      }
    It->second.CountPerSuccessor.push_back(Operands.size() - Before);
  }
  OpBuilder Builder(Switch);
  It->second.Holder = createHolder(Builder, Switch->getLoc(), Operands);
  return It->second;
}

Jumps InterfaceTarget::getJumps(Operation *Terminator) {
  Jumps Edges;
  if (isSwitch(Terminator)) {
    DetachedOperands &Operands = detachOperands(Terminator);
    ValueRange Rest = Operands.Holder->getOperands();
    for (auto [Successor, Count] : llvm::zip_equal(
             Terminator->getSuccessors(), Operands.CountPerSuccessor)) {
      Edges.push_back({Successor, Rest.take_front(Count)});
      Rest = Rest.drop_front(Count);
    }
  } else {
    for (auto [Number, To] : llvm::enumerate(Terminator->getSuccessors()))
      Edges.push_back({To, operandsOf(Terminator, Number).getAsOperandRange()});
  }
  auto Order = SuccessorOfJump.find(Terminator);
  if (Order == SuccessorOfJump.end())
    return Edges;
  return llvm::map_to_vector<2>(
      Order->second, [&](unsigned Number) { return std::move(Edges[Number]); });
}

void InterfaceTarget::setJumps(Operation *Terminator, ArrayRef<Jump> Edges) {
  assert(Edges.size() == Terminator->getNumSuccessors() && "one jump for each");
  auto BySuccessor = llvm::to_vector(llvm::make_pointer_range(Edges));
  if (auto Order = SuccessorOfJump.find(Terminator);
      Order != SuccessorOfJump.end())
    for (auto [Number, Edge] : llvm::zip_equal(Order->second, Edges))
      BySuccessor[Number] = &Edge;

  if (isSwitch(Terminator)) {
    DetachedOperands &Operands = detachOperands(Terminator);
    SmallVector<Value> AllOperands;
    for (auto [Count, Edge] :
         llvm::zip_equal(Operands.CountPerSuccessor, BySuccessor)) {
      Count = Edge->Arguments.size();
      AllOperands.append(Edge->Arguments);
    }
    Operands.Holder->setOperands(AllOperands);
  } else {
    for (auto [Number, Edge] : llvm::enumerate(BySuccessor))
      operandsOf(Terminator, Number).assign(Edge->Arguments);
  }
  for (auto [Number, Edge] : llvm::enumerate(BySuccessor))
    Terminator->setSuccessor(Edge->Target, Number);
}

RegionArgumentFlow::OperandPlaces
InterfaceTarget::locateOperands(Operation *Terminator) {
  RegionArgumentFlow::OperandPlaces Places;
  if (isSwitch(Terminator)) {
    DetachedOperands &Operands = detachOperands(Terminator);
    unsigned First = 0;
    for (unsigned Count : Operands.CountPerSuccessor)
      Places.emplace_back(Operands.Holder, std::exchange(First, First + Count));
    return Places;
  }
  for (unsigned Number : llvm::seq(Terminator->getNumSuccessors())) {
    mlir::MutableOperandRange Passed = operandsOf(Terminator, Number);
    Places.emplace_back(Terminator,
                        Passed.empty() ? 0 : Passed[0].getOperandNumber());
  }
  return Places;
}

void InterfaceTarget::moveTerminator(Block &From, Block &To) {
  if (auto It = Detached.find(&From.back()); It != Detached.end())
    It->second.Holder->moveBefore(&To, To.end());
  TargetInterface::moveTerminator(From, To);
}

void InterfaceTarget::eraseBranch(Operation *Branch) {
  if (auto It = Detached.find(Branch); It != Detached.end()) {
    It->second.Holder->erase();
    Detached.erase(It);
  }
  SuccessorOfJump.erase(Branch);
  FlagTests.erase(Branch);
  Branch->erase();
}

void InterfaceTarget::createJump(OpBuilder &Builder, Location At,
                                 const Jump &To) {
  Interface.createSingleDestinationBranch(At, Builder, flag(0), To.Target,
                                          To.Arguments);
}

void InterfaceTarget::createConditionalBranch(OpBuilder &Builder, Location At,
                                              Value Condition,
                                              const Jump &IfTrue,
                                              const Jump &IfFalse) {
  Interface.createConditionalBranch(At, Builder, Condition, IfTrue.Target,
                                    IfTrue.Arguments, IfFalse.Target,
                                    IfFalse.Arguments);
}

Operation *InterfaceTarget::createFlagBranch(OpBuilder &Builder, Value Flag,
                                             ArrayRef<Value> Cases,
                                             ArrayRef<Jump> Edges) {
  assert(Cases.size() + 1 == Edges.size() && "the last edge is the default");
  SmallVector<unsigned> Numbers;
  SmallVector<Block *> Targets;
  SmallVector<ValueRange> Operands;
  for (auto [Case, Edge] : llvm::zip(Cases, Edges)) {
    Numbers.push_back(FlagNumbers.at(Case));
    Targets.push_back(Edge.Target);
    Operands.emplace_back(Edge.Arguments);
  }
  Block *From = Builder.getInsertionBlock();
  Interface.createCFGSwitchOp(addedLocation(), Builder, Flag, Numbers, Targets,
                              Operands, Edges.back().Target,
                              Edges.back().Arguments);
  return &From->back();
}

/// Makes getJumps list the successors of Branch in the order of Targets, which
/// are distinct.
void InterfaceTarget::noteOrder(Operation *Branch, ArrayRef<Block *> Targets) {
  if (llvm::equal(Branch->getSuccessors(), Targets))
    return;
  DenseMap<Block *, unsigned> NumberOf;
  for (auto [Number, Successor] : llvm::enumerate(Branch->getSuccessors()))
    NumberOf[Successor] = Number;
  SuccessorOfJump[Branch] = llvm::map_to_vector(
      Targets, [&](Block *Successor) { return NumberOf.at(Successor); });
}

void InterfaceTarget::createFlagTest(OpBuilder &Builder, Value Flag,
                                     ArrayRef<Value> Cases,
                                     ArrayRef<Jump> Edges) {
  if (Cases.size() != 1)
    return createFlagSwitch(Builder, Flag, Cases, Edges);
  Operation *Branch = createFlagBranch(Builder, Flag, Cases, Edges);
  noteOrder(Branch, {Edges[0].Target, Edges[1].Target});
  FlagTests[Branch] = {Flag, Cases[0]};
}

void InterfaceTarget::createFlagSwitch(OpBuilder &Builder, Value Flag,
                                       ArrayRef<Value> Cases,
                                       ArrayRef<Jump> Edges) {
  SmallVector<Block *> DefaultFirst{Edges.back().Target};
  for (const Jump &Edge : Edges.drop_back())
    DefaultFirst.push_back(Edge.Target);
  noteOrder(createFlagBranch(Builder, Flag, Cases, Edges), DefaultFirst);
}

void InterfaceTarget::createUnreachable(OpBuilder &Builder) {
  HasFailed |= failed(
      Interface.createUnreachableTerminator(addedLocation(), Builder, Body));
}

Operation *InterfaceTarget::createPlaceholderExit(OpBuilder &Builder,
                                                  ValueRange Values) {
  return createHolder(Builder, addedLocation(), Values);
}

} // namespace structurize
