// Queries and small rewrites that more than one pass needs.

#include "passes/TransformUtils.h"

#include "passes/analysis/Terms.h"
#include "target/spirv/ir/Convergence.h"
#include "target/spirv/ir/Instructions.h"
#include "target/spirv/ir/Origins.h"

#include "llvm/ADT/SetVector.h"

namespace structurize {

bool onlyReturns(Block &B) {
  return isa<spirv::ReturnOp, spirv::ReturnValueOp>(
      *builderAtStart(B).getInsertionPoint());
}

void jumpOrReturn(OpBuilder &Builder, const Jump &To,
                  mlir::IRMapping SkippedPhis) {
  if (!onlyReturns(*To.Target)) {
    spirv::BranchOp::create(Builder, addedLocation(Builder.getContext()),
                            To.Target, To.Arguments);
    return;
  }
  SkippedPhis.map(To.Target->getArguments(), To.Arguments);
  Builder.clone(To.Target->back(), SkippedPhis);
}

/// A spin lock depends on which lanes run it together. If lanes in lockstep
/// wait for it in a loop, and the release is moved after that loop, then the
/// lane that holds the lock waits there for the others, which wait for the
/// lock.
static bool mayTakeLock(Operation *Inst) {
  using enum Op;
  return llvm::is_contained({OpAtomicExchange, OpAtomicCompareExchange,
                             OpAtomicCompareExchangeWeak,
                             OpAtomicFlagTestAndSet, OpAtomicFlagClear},
                            nearestOpcode(Inst));
}

void forEachSensitive(const FlowGraph &Flow, Node N,
                      function_ref<void(Operation *)> Visit) {
  for (Operation &Inst : Flow.ops(N))
    if (convergenceOf(&Inst).isSensitive() || mayTakeLock(&Inst))
      Visit(&Inst);
  if (isa<EndOp>(Flow.boundary(N)) && isConvergent(Flow.boundary(N)))
    Visit(Flow.boundary(N));
}

Table<Node, Node> findNextSensitive(const FlowGraph &Flow) {
  Table<Node, Node> NextSensitive(Flow.size());
  Node Next = NoNode;
  for (Node N : Flow.nodes().backwards()) {
    forEachSensitive(Flow, N, [&](Operation *) { Next = N; });
    NextSensitive[N] = Next;
  }
  return NextSensitive;
}

void eraseIfUnused(Value V) {
  llvm::SmallSetVector<Operation *, 4> Worklist;
  Worklist.insert(V.getDefiningOp());
  while (!Worklist.empty()) {
    Operation *Inst = Worklist.pop_back_val();
    if (!Inst || !Inst->use_empty() || !isScalarArithmetic(Inst))
      continue;
    for (Value Operand : Inst->getOperands())
      Worklist.insert(Operand.getDefiningOp());
    Inst->erase();
  }
}

void eraseDeadArithmetic(FuncOp Function, const Module *Globals) {
  FlowGraph Flow(Function);
  llvm::SetVector<Value> Live;
  SmallVector<Operation *> PureOps;
  for (Node N : Flow.nodes()) {
    for (Operation &Inst : Flow.ops(N))
      if (isPure(&Inst, Globals))
        PureOps.push_back(&Inst);
      else
        Live.insert_range(Inst.getOperands());
    Operation *Boundary = Flow.boundary(N);
    if (isa<spirv::BranchConditionalOp, spirv::SwitchOp>(Boundary))
      Live.insert(Boundary->getOperand(0));
    else if (!isa<spirv::BranchOp, ExitOpInterface>(Boundary))
      Live.insert_range(Boundary->getOperands());
  }
  for (size_t Next = 0; Next < Live.size(); ++Next) {
    auto Phi = dyn_cast<BlockArgument>(Live[Next]);
    if (!Phi)
      Live.insert_range(Live[Next].getDefiningOp()->getOperands());
    else
      for (const FlowGraph::Edge &E :
           Flow.incoming(Flow.nodeOf(Phi.getOwner())))
        Live.insert(E.operand(Phi).get());
  }

  llvm::erase_if(PureOps, [&](Operation *Inst) {
    return Live.contains(Inst->getResult(0));
  });
  for (Operation *Inst : PureOps)
    Inst->dropAllReferences();
  eraseArguments(Flow,
                 [&](Node, BlockArgument Phi) { return !Live.contains(Phi); });
  for (Operation *Inst : PureOps)
    Inst->erase();
}

} // namespace structurize
