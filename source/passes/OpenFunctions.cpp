// Opens functions that come as MLIR, and refuses those whose control flow or
// data flow the passes could misread.

#include "passes/OpenFunctions.h"

#include "passes/analysis/Loops.h"
#include "target/spirv/ir/Verify.h"
#include "target/spirv/lift/Tidy.h"

namespace structurize {

bool hasModuleWords(Operation *Holder) {
  return Holder->hasAttrOfType<mlir::DenseI32ArrayAttr>(WordsAttribute);
}

Expected<Module> parseModuleWords(Operation *Holder, uint32_t MaxBound) {
  assert(hasModuleWords(Holder) && "expected an op with a module's words");
  ArrayRef<int32_t> Encoded =
      Holder->getAttrOfType<mlir::DenseI32ArrayAttr>(WordsAttribute);
  return Module::parse(Words(Encoded.begin(), Encoded.end()),
                       Module::Size::Limited, MaxBound);
}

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
  Operation *UnknownOp = nullptr;
  Function.getBody().walk([&](Operation *Inst) {
    if (isa<ConstructOpInterface>(Inst) && Inst->getRegion(0).empty() &&
        Inst->use_empty())
      Inst->erase();
    else if (!isKnownControlFlow(Inst) || isa<VerbatimOp>(Inst))
      UnknownOp = Inst;
  });
  if (isa_and_nonnull<VerbatimOp>(UnknownOp))
    return fail(Fault::Unsupported,
                "cannot see the uses inside a structurize.verbatim; use "
                "structurize.inst");
  if (UnknownOp)
    return fail(Fault::Unsupported, "cannot follow the control flow of this " +
                                        UnknownOp->getName().getStringRef());
  openRegions(Function);
  if (OpOperand *Use = findUndominatedUse(Function))
    return fail(Fault::InvalidInput,
                "an operand of this " +
                    Use->getOwner()->getName().getStringRef() +
                    " is not defined on every path to it, counting breaks and "
                    "continues");
  simplifyArguments(Function);
  return Error::success();
}

bool flowsForward(FuncOp Function) {
  FlowGraph Flow(Function);
  size_t NumBackwardEdges = 0;
  for (Node N : Flow.nodes())
    NumBackwardEdges += llvm::count_if(Flow.graph().successors(N),
                                       [&](Node To) { return To <= N; });
  return NumBackwardEdges == findLoops(Flow).size();
}

} // namespace structurize
