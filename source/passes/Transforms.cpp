// What the passes share.

#include "passes/Transforms.h"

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

Error runTransform(Transform Own, FuncOp Function, const PassContext &Context) {
  assert(!Context.Options.SingleExit);
  if (Error E = Own(Function, Context))
    return E;
  simplifyArguments(Function);
  hideRefusedConstants(Function);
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
