// What the passes share.

#include "passes/Transforms.h"

#include "ir/Instructions.h"
#include "tidy/Tidy.h"

#include "llvm/ADT/SetVector.h"

namespace structurize {

Error runTransform(Transform Own, FuncOp Function, const PassContext &Context) {
  assert(!Context.Options.SingleExit);
  if (Error E = Own(Function, Context))
    return E;
  simplifyArguments(Function);
  eraseUnusedOps(Function);
  return Error::success();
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
