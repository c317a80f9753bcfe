// Takes a closed function from text or from a host, and refuses what we could
// get wrong.

#include "passes/OpenFunctions.h"

#include "analysis/Loops.h"
#include "ir/Verify.h"
#include "tidy/Tidy.h"

namespace structurize {

bool hasModuleWords(Operation *Holder) {
  return Holder->hasAttrOfType<mlir::DenseI32ArrayAttr>(WordsAttribute);
}

Expected<Module> parseModuleWords(Operation *Holder, uint32_t MaxBound) {
  ArrayRef<int32_t> Rest =
      Holder->getAttrOfType<mlir::DenseI32ArrayAttr>(WordsAttribute);
  return Module::parse(Words(Rest.begin(), Rest.end()), Module::Size::Limited,
                       MaxBound);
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
  Operation *Unknown = nullptr;
  Function.getBody().walk([&](Operation *Inst) {
    if (isa<ConstructOpInterface>(Inst) && Inst->getRegion(0).empty() &&
        Inst->use_empty())
      Inst->erase();
    else if (!isKnownControlFlow(Inst) || isa<VerbatimOp>(Inst))
      Unknown = Inst;
  });
  if (isa_and_nonnull<VerbatimOp>(Unknown))
    return fail(Fault::Unsupported,
                "cannot see the uses inside a structurize.verbatim; use "
                "structurize.inst");
  if (Unknown)
    return fail(Fault::Unsupported, "cannot follow the control flow of this " +
                                        Unknown->getName().getStringRef());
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
  size_t Backward = 0;
  for (Node N : Flow.nodes())
    Backward += llvm::count_if(Flow.graph().successors(N),
                               [&](Node To) { return To <= N; });
  return Backward == findLoops(Flow).size();
}

} // namespace structurize
