// Makes an scf.while. What stands before the loop's one test becomes its first
// region, and what stands after the test its second.

#include "scf/Close.h"

namespace structurize {

/// Takes away the arguments that are never read or never change, and returns
/// the first values of the others. Back is the back edge.
static SmallVector<Value> keepVariables(Block &Header, ValueRange Entering,
                                        Operation &Back, GlueOps &Glue) {
  SmallVector<Value> First;
  BitVector Dropped(Header.getNumArguments());
  for (auto [Number, Argument, Start] :
       llvm::enumerate(Header.getArguments(), Entering)) {
    Value Next = Back.getOperand(Number);
    if (Argument.use_empty() || Next == Argument || Next == Start ||
        Glue.isPoison(Next)) {
      Argument.replaceAllUsesWith(Start);
      Dropped.set(Number);
    } else {
      First.push_back(Start);
    }
  }
  Header.eraseArguments(Dropped);
  Back.eraseOperands(Dropped);
  return First;
}

/// Adds the variables that a dispatch loop writes.
static void addVariables(Block &Header, Block &Body, SmallVector<Value> &First,
                         GlueOps &Glue, LoopVariables &Variables) {
  SmallVector<Value> Written;
  for (Block *Part : {&Header, &Body})
    forEachValue(*Part, [&](Value V) {
      if (Variables.previous(V))
        Written.push_back(V);
    });
  for (Value Current : Written) {
    Value Previous = Variables.previous(Current);
    Value Argument = Header.addArgument(Current.getType(), Current.getLoc());
    Value AtTest = Current.getParentBlock() == &Header ? Current : Argument;
    for (OpOperand &Use : llvm::make_early_inc_range(Previous.getUses())) {
      bool IsInLoop =
          Header.getParent()->findAncestorOpInRegion(*Use.getOwner());
      Use.set(IsInLoop ? Argument : AtTest);
    }
    First.push_back(Glue.poison(Current.getType()));
    Variables.finish(Current);
  }
  Body.back().insertOperands(Body.back().getNumOperands(), Written);
}

scf::WhileOp closeLoop(scf::ExecuteRegionOp Construct, ScfTarget &Target,
                       LoopVariables &Variables) {
  Block *Merge = &Construct.getRegion().back();
  auto Entry = cast<cf::BranchOp>(Construct.getRegion().front().back());
  Block &Header = *Entry.getDest();
  straighten(Header, Merge, &Header);
  auto Test = cast<cf::CondBranchOp>(Header.back());
  Jumps Edges = Target.getJumps(Test);
  bool StaysIfTrue = Edges[1].Target == Merge;
  for (auto [Argument, Passed] : llvm::zip_equal(
           Merge->getArguments(), Edges[StaysIfTrue ? 1 : 0].Arguments))
    Argument.replaceAllUsesWith(Passed);
  OpBuilder Builder(Test);
  auto Condition = scf::ConditionOp::create(
      Builder, Test.getLoc(),
      StaysIfTrue ? Test.getCondition()
                  : Target.Glue.negate(Builder, Test.getCondition()),
      ValueRange());
  copyAttributes(Test, Construct);
  Test.erase();

  Block &Body = *armFor(Target, Edges[StaysIfTrue ? 0 : 1], Merge, &Header);
  SmallVector<Value> First =
      keepVariables(Header, Entry.getOperands(), Body.back(), Target.Glue);
  endWithYield(Body, Body.back().getOperands());
  Entry.erase();
  addVariables(Header, Body, First, Target.Glue, Variables);

  // The second region cannot see the first, and gets what the results do.
  SmallVector<Value> Passed;
  SmallVector<std::pair<OpOperand *, unsigned>> Readers;
  forEachValue(Header, [&](Value V) {
    SmallVector<OpOperand *> Uses = usesOutside(V, Header);
    for (OpOperand *Use : Uses)
      Readers.emplace_back(Use, Passed.size());
    if (!Uses.empty()) {
      Passed.push_back(V);
      Body.addArgument(V.getType(), V.getLoc());
    }
  });
  Condition.getArgsMutable().assign(Passed);
  Builder.setInsertionPoint(Construct);
  auto Loop = scf::WhileOp::create(Builder, Condition.getLoc(),
                                   Body.getArgumentTypes(), First);
  copyAttributes(Construct, Loop);
  Header.moveBefore(&Loop.getBefore(), Loop.getBefore().end());
  Body.moveBefore(&Loop.getAfter(), Loop.getAfter().end());
  for (auto [Use, Number] : Readers)
    Use->set(Loop->isAncestor(Use->getOwner()) ? Value(Body.getArgument(Number))
                                               : Loop.getResult(Number));
  return Loop;
}

} // namespace structurize
