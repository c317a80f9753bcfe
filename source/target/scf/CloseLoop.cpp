// Makes an scf.while of a loop, which the plan has left with one exit test. The
// code before that test becomes the first region, and the code after it the
// second:
//
//      jump H(s)                          r = scf.while (i = s) {
//      H(i): v = f(i)                       v = f(i)
//            branch c(v), B, M     =>       scf.condition(c(v)) v
//      B: jump H(g(v))                    } do { (w):
//      M: use v                             scf.yield g(w)
//                                         }
//                                         use r
//
// Neither the second region nor the code after the loop can see the values of
// the first. Each value that one of them uses is passed to scf.condition, which
// hands the same list to both. What goes round the loop has the same position
// in that list as among the arguments of the first region.

#include "target/scf/Close.h"

#include "llvm/ADT/SetVector.h"

namespace structurize {

/// Erases the header's arguments that are never read or can keep their initial
/// value, and returns the initial values of the others.
static SmallVector<Value> dropTrivialArguments(Block &Header,
                                               ValueRange EntryOperands,
                                               Operation &BackEdge,
                                               GlueOps &Glue) {
  SmallVector<Value> InitialValues;
  BitVector Dropped(Header.getNumArguments());
  for (auto [Number, Argument, Initial] :
       llvm::enumerate(Header.getArguments(), EntryOperands)) {
    Value Next = BackEdge.getOperand(Number);
    if (Argument.use_empty() || Next == Argument || Next == Initial ||
        Glue.isUnused(Next)) {
      Argument.replaceAllUsesWith(Initial);
      Dropped.set(Number);
    } else {
      InitialValues.push_back(Initial);
    }
  }
  Header.eraseArguments(Dropped);
  BackEdge.eraseOperands(Dropped);
  return InitialValues;
}

/// Makes the loop carry each variable of a dispatch loop that it writes; see
/// LoopVariables.h.
static void addDispatchVariables(Block &Header, Block &Body,
                                 SmallVector<Value> &InitialValues,
                                 GlueOps &Glue, LoopVariables &Variables) {
  SmallVector<Value> Written = Variables.currentValuesIn(Header);
  Written.append(Variables.currentValuesIn(Body));
  for (Value Current : Written) {
    Value Previous = Variables.previous(Current);
    Value Argument = Header.addArgument(Current.getType(), Current.getLoc());
    // The loop is left at its test, so the code after it sees this iteration's
    // write only if that comes before the test.
    Value AtTest = Current.getParentBlock() == &Header ? Current : Argument;
    for (OpOperand &Use : llvm::make_early_inc_range(Previous.getUses())) {
      bool IsInLoop =
          Header.getParent()->findAncestorOpInRegion(*Use.getOwner());
      Use.set(IsInLoop ? Argument : AtTest);
    }
    InitialValues.push_back(Glue.unused(Current.getType()));
    Variables.finish(Current);
  }
  Body.back().insertOperands(Body.back().getNumOperands(), Written);
}

/// Returns the values that the test has to pass, in their order. An argument of
/// the header has as its partner there its next value, or else itself. Those
/// without a partner move behind the others.
static SmallVector<Value> alignValues(Block &Header, Block &Body,
                                      SmallVector<Value> &InitialValues,
                                      const llvm::SetVector<Value> &Needed) {
  Operation &Yield = Body.back();
  llvm::SetVector<Value> Forwarded;
  BitVector Moved(Header.getNumArguments());
  for (auto [Number, Argument] : llvm::enumerate(Header.getArguments())) {
    Value Next = Yield.getOperand(Number);
    bool HasPartner = (Next.getDefiningOp() && Needed.contains(Next) &&
                       Forwarded.insert(Next)) ||
                      (Needed.contains(Argument) && Forwarded.insert(Argument));
    Moved[Number] = !HasPartner;
  }
  Forwarded.insert_range(Needed);
  for (unsigned Number : Moved.set_bits()) {
    BlockArgument Old = Header.getArgument(Number);
    Old.replaceAllUsesWith(Header.addArgument(Old.getType(), Old.getLoc()));
    Yield.insertOperands(Yield.getNumOperands(), Yield.getOperand(Number));
    InitialValues.push_back(InitialValues[Number]);
  }
  Moved.resize(Header.getNumArguments());
  for (unsigned Number : Moved.set_bits())
    InitialValues[Number] = {};
  llvm::erase(InitialValues, Value());
  Yield.eraseOperands(Moved);
  Header.eraseArguments(Moved);
  return Forwarded.takeVector();
}

void closeLoop(scf::ExecuteRegionOp Construct, ScfTarget &Target,
               LoopVariables &Variables) {
  Block *Merge = &Construct.getRegion().back();
  auto Entry = cast<cf::BranchOp>(Construct.getRegion().front().back());
  Block &Header = *Entry.getDest();
  absorbJumpTargets(Header, Merge, &Header);
  auto Test = cast<cf::CondBranchOp>(Header.back());
  Jumps Edges = Target.getJumps(Test);
  // The edge that leaves the loop goes straight to the merge block.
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
  // The loop's op does not exist yet, so Construct collects its attributes.
  copyAttributes(Test, Construct);
  if (BranchWeights Weights = weightsOf(Test); !StaysIfTrue)
    setWeights(Construct, llvm::to_vector(llvm::reverse(Weights)));
  Test.erase();

  Block &Body = *createArm(Target, Edges[StaysIfTrue ? 0 : 1], Merge, &Header);
  SmallVector<Value> InitialValues = dropTrivialArguments(
      Header, Entry.getOperands(), Body.back(), Target.Glue);
  endWithYield(Body, Body.back().getOperands());
  Entry.erase();
  addDispatchVariables(Header, Body, InitialValues, Target.Glue, Variables);

  llvm::SetVector<Value> Needed;
  forEachValue(Header, [&](Value V) {
    if (!usesOutside(V, Header).empty())
      Needed.insert(V);
  });
  SmallVector<Value> Forwarded =
      alignValues(Header, Body, InitialValues, Needed);
  SmallVector<std::pair<OpOperand *, unsigned>> Readers;
  for (auto [Number, V] : llvm::enumerate(Forwarded)) {
    for (OpOperand *Use : usesOutside(V, Header))
      Readers.emplace_back(Use, Number);
    Body.addArgument(V.getType(), V.getLoc());
  }
  Condition.getArgsMutable().assign(Forwarded);
  Builder.setInsertionPoint(Construct);
  auto Loop = scf::WhileOp::create(Builder, Condition.getLoc(),
                                   Body.getArgumentTypes(), InitialValues);
  Target.Glue.markConstruct(Loop);
  copyAttributes(Construct, Loop);
  Header.moveBefore(&Loop.getBefore(), Loop.getBefore().end());
  Body.moveBefore(&Loop.getAfter(), Loop.getAfter().end());
  for (auto [Use, Number] : Readers)
    Use->set(Loop->isAncestor(Use->getOwner()) ? Value(Body.getArgument(Number))
                                               : Loop.getResult(Number));
}

} // namespace structurize
