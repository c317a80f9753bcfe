#include "passes/OpenFunctions.h"

#include "analysis/Loops.h"
#include "support/Limits.h"
#include "tidy/Tidy.h"

#include "llvm/ADT/SetVector.h"

namespace structurize {

SmallVector<FuncOp> functionsIn(Operation *Root) {
  SmallVector<FuncOp> Functions;
  Root->walk<mlir::WalkOrder::PreOrder>([&](FuncOp Function) {
    if (!Function.isExternal())
      Functions.push_back(Function);
    return mlir::WalkResult::skip();
  });
  return Functions;
}

static bool isKnownControlFlow(Operation *Inst) {
  if (Inst->getNumRegions() != 0)
    return isa<ConstructOpInterface>(Inst) && !Inst->getRegion(0).empty() &&
           Inst->getRegion(0).getNumArguments() == 0 &&
           llvm::equal(Inst->getResultTypes(),
                       Inst->getRegion(0).back().back().getOperandTypes());
  return Inst->getNumSuccessors() == 0 ||
         isa<spirv::BranchOp, spirv::BranchConditionalOp, spirv::SwitchOp>(
             Inst);
}

Error openForeignFunction(FuncOp Function) {
  Operation *Unknown = nullptr;
  Function.getBody().walk([&](Operation *Inst) {
    if (isa<ConstructOpInterface>(Inst) && Inst->getRegion(0).empty() &&
        Inst->use_empty())
      Inst->erase();
    else if (!isKnownControlFlow(Inst))
      Unknown = Inst;
  });
  if (Unknown)
    return fail(Fault::Unsupported, "cannot follow the control flow of this " +
                                        Unknown->getName().getStringRef());
  openRegions(Function);
  simplifyArguments(Function);
  return Error::success();
}

Error rebuildConstructs(FuncOp Function, MergeTable Merges, bool Portable) {
  LiftOptions Options;
  Options.Rules.Portable = Portable;
  Options.Rules.MaxDepth = limits::Nesting;
  std::vector<Remark> Warnings;
  simplifyArguments(Function);
  return liftFunction(Function, std::move(Merges), Options, Warnings);
}

static bool flowsForward(FuncOp Function) {
  FlowGraph Flow(Function);
  size_t Backward = 0;
  for (Node N : llvm::seq(Flow.size()))
    Backward += llvm::count_if(Flow.graph().successors(N),
                               [&](Node To) { return To <= N; });
  return Backward == findLoops(Flow).size();
}

static Error transformFunction(FuncOp Function,
                               function_ref<Error(FuncOp)> Transform) {
  if (Error E = openForeignFunction(Function))
    return E;
  if (!flowsForward(Function))
    if (Error E = rebuildConstructs(Function, flattenRegions(Function), false))
      return E;
  if (Error E = Transform(Function))
    return E;
  simplifyArguments(Function);
  eraseUnusedOps(Function);
  closeRegions(Function);
  return Error::success();
}

LogicalResult transformFunctions(Operation *Root,
                                 function_ref<Error(FuncOp)> Transform) {
  for (FuncOp Function : functionsIn(Root))
    if (Error E = transformFunction(Function, Transform))
      return mlir::emitError(Function.getLoc(), llvm::toString(std::move(E)));
  return mlir::success();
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

} // namespace structurize
