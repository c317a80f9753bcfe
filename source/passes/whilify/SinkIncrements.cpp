// Moves the increments of a loop's phis to its continue block, because only
// there does SPIRV-Cross print them as the `i++` of a `for`.
//
// In a loop that scans memory, LLVM also leaves the increment before the test,
// where it keeps SPIRV-Cross from printing that test as one expression. Each
// use after the test then gets its own copy of the increment. That is right
// because an increment has no effects, and reads only the phi and constants.
//
//   for (;; i = j) {                      for (; a[i] != 0; i++)
//     j = i + 1;                   =>       ;
//     if (a[i] == 0) break; }
//   use(j);                               use(i + 1);

#include "passes/whilify/LoopTests.h"
#include "passes/whilify/WhilifySteps.h"
#include "spirv/meaning/Operations.h"
#include "target/spirv/ir/Origins.h"

namespace structurize {

static bool comparesLoad(const LoopExitTest &Test) {
  Operation *Condition = Test.Branch->getOperand(0).getDefiningOp();
  return Condition && llvm::any_of(Condition->getOperands(), [](Value V) {
           return V.getDefiningOp() &&
                  opcodeOf(V.getDefiningOp()) == Op::OpLoad;
         });
}

/// The op before which to compute a value for Use. That is the user, unless it
/// is in a loop's entry block, which may hold nothing but its jump.
static Operation *insertionPointFor(const OpOperand &Use) {
  Operation *User = Use.getOwner();
  return isa<spirv::LoopOp>(User->getParentOp()) &&
                 User->getBlock()->isEntryBlock()
             ? User->getParentOp()
             : User;
}

void sinkIncrements(FuncOp Function, const Module *Globals) {
  FlowGraph Flow(Function);
  // The uses to which an increment is moved or copied.
  SmallVector<OpOperand *> Uses;
  for (const LoopView &Loop : findLoops(Flow)) {
    std::optional<LoopExitTest> Test = findFirstTest(Flow, Loop, Globals);
    if (!Test || Test->Branch == Loop.Back->Terminator)
      continue;
    for (BlockArgument Phi : Flow.arguments(Loop.Header)) {
      OpOperand &Next = Loop.Back->operand(Phi);
      Operation *Increment = Next.get().getDefiningOp();
      auto IsPhiOrConstant = [&](Value V) { return V == Phi || constantOf(V); };
      if (!Increment || !llvm::is_contained(Increment->getOperands(), Phi) ||
          !llvm::all_of(Increment->getOperands(), IsPhiOrConstant) ||
          !(isPure(Increment, Globals) || isAccessChain(opcodeOf(Increment))))
        continue;
      if (Flow.nodeOf(Increment) > Test->At) {
        if (Increment->hasOneUse())
          Uses.push_back(&Next);
      } else if (comparesLoad(*Test) &&
                 (Increment->hasOneUse() || isScalarArithmetic(Increment))) {
        for (OpOperand &Use : Increment->getUses())
          if (Flow.nodeOf(Use.getOwner()) > Test->At)
            Uses.push_back(&Use);
      }
    }
  }
  for (OpOperand *Use : Uses) {
    Operation *Increment = Use->get().getDefiningOp();
    if (Increment->hasOneUse()) {
      Increment->moveBefore(insertionPointFor(*Use));
      continue;
    }
    Operation *Copy = OpBuilder(insertionPointFor(*Use)).clone(*Increment);
    Copy->setLoc(copyLocation(Use->get()));
    Use->set(Copy->getResult(0));
  }
}

} // namespace structurize
