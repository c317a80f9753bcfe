// Erases the added arguments and ops that are not needed.

#include "tidy/Tidy.h"

#include "ir/Instructions.h"
#include "ir/ValueRules.h"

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
    for (Node N : Flow.nodes())
      for (BlockArgument Argument : Flow.arguments(N)) {
        if (Argument.use_empty() || !isAdded(Argument.getLoc()))
          continue;
        if (Value Sole = soleValue(Flow, N, Argument)) {
          Argument.replaceAllUsesWith(Sole);
          Changed |= AfterLoopHeader;
        } else {
          // A folded branch can leave a block without predecessors.
          AfterLoopHeader |=
              !Flow.incoming(N).empty() && Flow.incoming(N).back().From >= N;
        }
      }
  }
}

namespace {

/// Finds the added arguments that are only passed on to one another.
class DeadArguments {
public:
  explicit DeadArguments(const FlowGraph &Flow) : Flow(Flow), First{0} {
    for (Node N : Flow.nodes())
      First.push_back(First.back() + Flow.arguments(N).size());
    Dead.resize(First.back());
    std::vector<unsigned> PassedOn(First.back());
    forEachArgument([&](Place Own) {
      if (!isAdded(Own.Argument.getLoc()))
        return;
      Dead.set(indexOf(Own));
      forEachSource(Own, [&](Place From) { ++PassedOn[indexOf(From)]; });
    });

    SmallVector<Place> Live;
    auto Revive = [&](Place Own) {
      if (Dead[indexOf(Own)]) {
        Dead.reset(indexOf(Own));
        Live.push_back(Own);
      }
    };
    forEachArgument([&](Place Own) {
      if (Dead[indexOf(Own)] &&
          Own.Argument.hasNUsesOrMore(PassedOn[indexOf(Own)] + 1))
        Revive(Own);
      while (!Live.empty())
        forEachSource(Live.pop_back_val(), Revive);
    });
  }

  bool any() const { return Dead.any(); }
  bool operator()(Node N, BlockArgument Argument) const {
    return Dead[indexOf({N, Argument})];
  }

private:
  struct Place {
    Node At;
    BlockArgument Argument;
  };

  size_t indexOf(Place Own) const {
    return First[Own.At] + Own.Argument.getArgNumber();
  }

  void forEachArgument(function_ref<void(Place)> Visit) const {
    for (Node N : Flow.nodes())
      if (First[N] != First[N + 1])
        for (BlockArgument Argument : Flow.arguments(N))
          Visit({N, Argument});
  }

  /// Visits the arguments that are passed to Own.
  void forEachSource(Place Own, function_ref<void(Place)> Visit) const {
    for (const FlowGraph::Edge &E : Flow.incoming(Own.At))
      if (auto Passed = dyn_cast<BlockArgument>(E.operand(Own.Argument).get()))
        if (Node At = Flow.nodeOf(Passed.getOwner()); At != 0)
          Visit({At, Passed});
  }

  const FlowGraph &Flow;
  /// The index of each node's first argument.
  std::vector<size_t> First;
  BitVector Dead;
};

} // namespace

void simplifyArguments(FlowGraph &Flow) {
  replaceTrivialArguments(Flow);
  if (DeadArguments Dead(Flow); Dead.any())
    eraseArguments(Flow, Dead);
}

void simplifyArguments(FuncOp Function) {
  FlowGraph Flow(Function);
  simplifyArguments(Flow);
}

void returnPhiIds(FlowGraph &Flow) {
  DenseSet<Value> Erased;
  for (Node N : Flow.nodes()) {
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
  ValueRules Rules(Function);
  SmallVector<Value> Undefined;
  Function.walk([&](Operation *Inst) {
    if (isa<spirv::UndefOp>(Inst) ||
        (isa<GlobalOp>(Inst) &&
         Rules.traits(Inst->getResult(0)).has(Traits::Undefined)))
      Undefined.push_back(Inst->getResult(0));
  });
  for (Value V : Undefined)
    for (OpOperand &Use : llvm::make_early_inc_range(V.getUses())) {
      Operation *User = Use.getOwner();
      bool EntersPhi =
          isa<spirv::BranchOp, ExitOpInterface>(User) ||
          (User->getNumSuccessors() != 0 && Use.getOperandNumber() != 0);
      if (ValuePool::isUnused(V) || (EntersPhi && Rules.passage(V).isFree()))
        Use.set(Pool.null(V.getType()));
    }
}

void zeroFirstValuesOfLoops(const FlowGraph &Flow, ValuePool &Pool) {
  for (Node N : Flow.nodes()) {
    ArrayRef<FlowGraph::Edge> Incoming = Flow.incoming(N);
    if (Incoming.size() < 2 || Incoming.back().From < N)
      continue;
    for (BlockArgument Phi : Flow.arguments(N))
      if (OpOperand &First = Incoming.front().operand(Phi);
          ValuePool::isUnused(First.get()))
        First.set(Pool.null(Phi.getType()));
  }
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
