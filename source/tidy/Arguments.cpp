#include "tidy/Tidy.h"

#include "ir/Instructions.h"

#include "mlir/IR/Iterators.h"

namespace structurize {

/// The one value that Argument has wherever it is read, or null.
static Value soleValue(const FlowGraph &Flow, Node N, BlockArgument Argument) {
  Value Sole;
  Value Unused;
  for (const FlowGraph::Edge &E : Flow.incoming(N)) {
    Value Passed = E.operand(Argument).get();
    if (ValuePool::isUnused(Passed))
      Unused = Passed;
    else if (Passed == Argument || Passed == Sole)
      continue;
    else if (Sole)
      return {};
    else
      Sole = Passed;
  }
  if (!Sole || !Unused)
    return Sole ? Sole : Unused;
  Node Definition = Flow.nodeOf(Sole);
  return Definition != N && Flow.dominates(Definition, N) ? Sole : Value();
}

static void replaceTrivialArguments(const FlowGraph &Flow) {
  // Forward edges settle in one sweep; each further one settles a level of
  // loops.
  for (bool Changed = true; std::exchange(Changed, false);) {
    bool AfterLoopHeader = false;
    for (Node N : llvm::seq(Flow.size()))
      for (BlockArgument Argument : Flow.arguments(N)) {
        if (Argument.use_empty() || !isAdded(Argument.getLoc()))
          continue;
        if (Value Sole = soleValue(Flow, N, Argument)) {
          Argument.replaceAllUsesWith(Sole);
          Changed |= AfterLoopHeader;
        } else {
          AfterLoopHeader |= Flow.incoming(N).back().From >= N;
        }
      }
  }
}

static DenseSet<Value> findDeadArguments(const FlowGraph &Flow) {
  // How often each added argument is passed to another one.
  DenseMap<Value, unsigned> PassedOn;
  for (Node N : llvm::seq(Flow.size()))
    for (BlockArgument Argument : Flow.arguments(N))
      if (isAdded(Argument.getLoc())) {
        PassedOn.try_emplace(Argument);
        for (const FlowGraph::Edge &E : Flow.incoming(N))
          if (Value Passed = E.operand(Argument).get();
              isa<BlockArgument>(Passed) && isAdded(Passed.getLoc()))
            ++PassedOn[Passed];
      }

  DenseSet<Value> Dead;
  SmallVector<Value> Live;
  for (auto [Argument, Count] : PassedOn) {
    if (Argument.hasNUsesOrMore(Count + 1))
      Live.push_back(Argument);
    else
      Dead.insert(Argument);
  }
  while (!Live.empty()) {
    auto Argument = cast<BlockArgument>(Live.pop_back_val());
    for (const auto &E : Flow.incoming(Flow.nodeOf(Argument.getOwner())))
      if (Dead.erase(E.operand(Argument).get()))
        Live.push_back(E.operand(Argument).get());
  }
  return Dead;
}

void simplifyArguments(FuncOp Function, FlowGraph::Form Known) {
  FlowGraph Flow(Function, Known);
  replaceTrivialArguments(Flow);
  eraseArguments(Flow, findDeadArguments(Flow));
}

void returnPhiIds(FuncOp Function) {
  FlowGraph Flow(Function, FlowGraph::Form::Flat);
  DenseSet<Value> Erased;
  for (Node N : llvm::seq(Flow.size())) {
    if (Flow.incoming(N).size() != 1)
      continue;
    for (BlockArgument Argument : Flow.arguments(N)) {
      Value Passed = Flow.incoming(N)[0].operand(Argument).get();
      if (!isa<BlockArgument>(Passed) || !isAdded(Passed.getLoc()) ||
          !Passed.hasOneUse())
        continue;
      Passed.setLoc(Argument.getLoc());
      Argument.replaceAllUsesWith(Passed);
      Erased.insert(Argument);
    }
  }
  eraseArguments(Flow, Erased);
}

void zeroUnusedValues(FuncOp Function) {
  ValuePool Pool(Function);
  for (auto Undefined : Function.front().getOps<spirv::UndefOp>())
    if (ValuePool::isUnused(Undefined))
      Undefined.replaceAllUsesWith(Pool.null(Undefined.getType()));
}

void eraseUnusedOps(FuncOp Function) {
  Function.getBody().walk<mlir::WalkOrder::PostOrder, mlir::ReverseIterator>(
      [](Operation *Inst) {
        if (Inst->getNumResults() == 1 && Inst->use_empty() &&
            Inst->getNumRegions() == 0 && isAdded(Inst->getLoc()) &&
            debugOpOf(Inst) == DebugOp::None)
          Inst->erase();
      });
}

} // namespace structurize
