// What the passes share.

#include "passes/Transforms.h"

#include "ir/Instructions.h"
#include "ir/ValueRules.h"
#include "meaning/Operations.h"
#include "tidy/Tidy.h"

#include "llvm/ADT/SetVector.h"

namespace structurize {

/// The validator refuses a negative constant as the index of a logical pointer,
/// even in code that never runs.
static void hideNegativeIndices(FuncOp Function) {
  ValueRules Rules(Function);
  for (auto Constant : Function.front().getOps<spirv::ConstantOp>()) {
    std::optional<APInt> Bits = constantOf(Constant);
    if (!Bits || !Bits->isNegative() || Bits->getBitWidth() == 1)
      continue;
    for (OpOperand &Use : llvm::make_early_inc_range(Constant->getUses())) {
      Operation *User = Use.getOwner();
      if (!isa<InstOp>(User) || !isAccessChain(opcodeOf(User)) ||
          Rules.passage(User->getResult(0)).isFree())
        continue;
      OpBuilder Builder(User);
      Use.set(createInstruction(Builder, Builder.getUnknownLoc(),
                                Op::OpCopyObject, Constant.getType(),
                                Use.get()));
    }
  }
}

Error runTransform(Transform Own, FuncOp Function, const PassContext &Context) {
  assert(!Context.Options.SingleExit);
  if (Error E = Own(Function, Context))
    return E;
  simplifyArguments(Function);
  hideNegativeIndices(Function);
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
