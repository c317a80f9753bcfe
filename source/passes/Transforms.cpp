// What the passes share.

#include "passes/Transforms.h"

#include "analysis/Terms.h"
#include "ir/Convergence.h"
#include "ir/Instructions.h"
#include "ir/Types.h"
#include "meaning/Operations.h"
#include "tidy/Tidy.h"

#include "llvm/ADT/SetVector.h"

namespace structurize {

/// The validator refuses some constants, such as a negative index, even in code
/// that never runs. A copy hides them.
static void hideRefusedConstants(FuncOp Function) {
  bool IsPhysical = Function->hasAttr(PhysicalAttribute);
  for (auto Constant : Function.front().getOps<spirv::ConstantOp>()) {
    std::optional<APInt> Bits = constantOf(Constant);
    if (!Bits || Bits->getBitWidth() == 1 || Bits->getBitWidth() > 64)
      continue;
    for (OpOperand &Use : llvm::make_early_inc_range(Constant->getUses())) {
      Operation *User = Use.getOwner();
      if (!isa<InstOp>(User) ||
          !refusesConstant(opcodeOf(User), Bits->getSExtValue(), IsPhysical))
        continue;
      OpBuilder Builder(User);
      Use.set(createInstruction(Builder, Builder.getUnknownLoc(),
                                Op::OpCopyObject, Constant.getType(),
                                Use.get()));
    }
  }
}

Error PassContext::lift(FuncOp Function, MergeTable Hints) const {
  std::vector<Value> Spilled;
  LiftOptions Noting = Options;
  Noting.Spilled = &Spilled;
  if (Error E = liftFunction(Function, std::move(Hints), Noting, Warnings))
    return E;
  promoteSpilled(Function, Spilled);
  if (HasManyPhis && !Spilled.empty())
    *HasManyPhis = true;
  return Error::success();
}

Error PassContext::liftAgain(FuncOp Function,
                             function_ref<void(MergeTable &)> Edit) const {
  return lift(Function, flattenForLifting(Function, Edit));
}

Error runTransform(Transform Own, FuncOp Function, const PassContext &Context) {
  assert(!Context.Options.SingleExit);
  if (Error E = Own(Function, Context))
    return E;
  simplifyArguments(Function);
  hideRefusedConstants(Function);
  eraseUnusedOps(Function);
  return Error::success();
}

bool onlyReturns(Block &B) {
  return isa<spirv::ReturnOp, spirv::ReturnValueOp>(
      *builderAtStart(B).getInsertionPoint());
}

void jumpOrReturn(OpBuilder &Builder, const Jump &To, mlir::IRMapping Passed) {
  if (!onlyReturns(*To.Target)) {
    spirv::BranchOp::create(Builder, addedLocation(Builder.getContext()),
                            To.Target, To.Arguments);
    return;
  }
  Passed.map(To.Target->getArguments(), To.Arguments);
  Builder.clone(To.Target->back(), Passed);
}

/// Lanes that run in lockstep take a lock in turns only if they also release it
/// in the loop that waits for it.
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
  Table<Node, Node> Found(Flow.size());
  Node Next = NoNode;
  for (Node N : Flow.nodes().backwards()) {
    forEachSensitive(Flow, N, [&](Operation *) { Next = N; });
    Found[N] = Next;
  }
  return Found;
}

void eraseIfUnused(Value V) {
  llvm::SmallSetVector<Operation *, 4> Work;
  Work.insert(V.getDefiningOp());
  while (!Work.empty()) {
    Operation *Inst = Work.pop_back_val();
    if (!Inst || !Inst->use_empty() || !isScalarArithmetic(Inst))
      continue;
    for (Value Operand : Inst->getOperands())
      Work.insert(Operand.getDefiningOp());
    Inst->erase();
  }
}

void eraseDeadArithmetic(FuncOp Function, const Module *Globals) {
  FlowGraph Flow(Function);
  llvm::SetVector<Value> Live;
  SmallVector<Operation *> Pure;
  for (Node N : Flow.nodes()) {
    for (Operation &Inst : Flow.ops(N))
      if (isPure(&Inst, Globals))
        Pure.push_back(&Inst);
      else
        Live.insert_range(Inst.getOperands());
    Operation *End = Flow.boundary(N);
    if (isa<spirv::BranchConditionalOp, spirv::SwitchOp>(End))
      Live.insert(End->getOperand(0));
    else if (!isa<spirv::BranchOp, ExitOpInterface>(End))
      Live.insert_range(End->getOperands());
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

  llvm::erase_if(
      Pure, [&](Operation *Inst) { return Live.contains(Inst->getResult(0)); });
  for (Operation *Inst : Pure)
    Inst->dropAllReferences();
  eraseArguments(Flow,
                 [&](Node, BlockArgument Phi) { return !Live.contains(Phi); });
  for (Operation *Inst : Pure)
    Inst->erase();
}

} // namespace structurize
