// A step is printed as `i++` only if it is in the continue block. And in a loop
// that scans memory, LLVM leaves the steps before the test, where they keep it
// from being one expression.
//
//   for (;; i = j) {                      for (; a[i] != 0; i++)
//     j = i + 1;                   =>       ;
//     if (a[i] == 0) break; }
//   use(j);                               use(i + 1);

#include "meaning/Operations.h"
#include "passes/whilify/Steps.h"

namespace structurize {

static bool comparesLoad(const LoopTest &Test) {
  Operation *Compares = Test.Branch->getOperand(0).getDefiningOp();
  return Compares && llvm::any_of(Compares->getOperands(), [](Value V) {
           return V.getDefiningOp() &&
                  opcodeOf(V.getDefiningOp()) == Op::OpLoad;
         });
}

/// A loop's entry block holds nothing but its jump.
static Operation *placeFor(const OpOperand &Use) {
  Operation *User = Use.getOwner();
  return isa<spirv::LoopOp>(User->getParentOp()) &&
                 User->getBlock()->isEntryBlock()
             ? User->getParentOp()
             : User;
}

void sinkSteps(FuncOp Function, const Module *Globals) {
  FlowGraph Flow(Function);
  // Each use that gets a step of its own.
  SmallVector<OpOperand *> Uses;
  for (const LoopView &Loop : findLoops(Flow)) {
    std::optional<LoopTest> Test = findFirstTest(Flow, Loop, Globals);
    if (!Test || Test->Branch == Loop.Back->Terminator)
      continue;
    for (BlockArgument Phi : Flow.arguments(Loop.Header)) {
      OpOperand &Next = Loop.Back->operand(Phi);
      Operation *Step = Next.get().getDefiningOp();
      auto IsFixed = [&](Value V) { return V == Phi || constantOf(V); };
      if (!Step || !llvm::is_contained(Step->getOperands(), Phi) ||
          !llvm::all_of(Step->getOperands(), IsFixed) ||
          !(isPure(Step, Globals) || isAccessChain(opcodeOf(Step))))
        continue;
      if (Flow.nodeOf(Step) > Test->At) {
        if (Step->hasOneUse())
          Uses.push_back(&Next);
      } else if (comparesLoad(*Test) &&
                 (Step->hasOneUse() || isScalarArithmetic(Step))) {
        for (OpOperand &Use : Step->getUses())
          if (Flow.nodeOf(Use.getOwner()) > Test->At)
            Uses.push_back(&Use);
      }
    }
  }
  for (OpOperand *Use : Uses) {
    Operation *Step = Use->get().getDefiningOp();
    if (Step->hasOneUse()) {
      Step->moveBefore(placeFor(*Use));
      continue;
    }
    Operation *Again = OpBuilder(placeFor(*Use)).clone(*Step);
    Again->setLoc(copyLocation(Use->get()));
    Use->set(Again->getResult(0));
  }
}

} // namespace structurize
