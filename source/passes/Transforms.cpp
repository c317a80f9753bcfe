// What happens around every pass: lifting a function again, and cleaning up.

#include "passes/Transforms.h"

#include "spirv/meaning/Operations.h"
#include "target/spirv/ir/Instructions.h"
#include "target/spirv/ir/PlaceholderTypes.h"
#include "target/spirv/lift/Tidy.h"

namespace structurize {

/// A pass may give an instruction a constant operand that the validator refuses
/// even in code that never runs, such as a negative index. The validator does
/// not look through an OpCopyObject, so such a constant is put behind one.
static void hideRefusedConstants(FuncOp Function) {
  bool IsPhysical = Function->hasAttr(PhysicalAttribute);
  for (auto Constant : Function.front().getOps<spirv::ConstantOp>()) {
    std::optional<APInt> Bits = constantOf(Constant);
    if (!Bits || Bits->getBitWidth() == 1 || Bits->getBitWidth() > 64)
      continue;
    for (OpOperand &Use : llvm::make_early_inc_range(Constant->getUses())) {
      Operation *User = Use.getOwner();
      if (!isa<InstOp>(User) ||
          !validatorRejectsConstant(opcodeOf(User), Bits->getSExtValue(),
                                    IsPhysical))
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
  LiftOptions NotingSpills = Options;
  NotingSpills.Spilled = &Spilled;
  if (Error E =
          liftFunction(Function, std::move(Hints), NotingSpills, Warnings))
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

Error runTransform(Transform Pass, FuncOp Function,
                   const PassContext &Context) {
  assert(!Context.Options.IsSingleExit && "a pass needs the early-exit form");
  if (Error E = Pass(Function, Context))
    return E;
  simplifyArguments(Function);
  hideRefusedConstants(Function);
  eraseUnusedOps(Function);
  return Error::success();
}

} // namespace structurize
