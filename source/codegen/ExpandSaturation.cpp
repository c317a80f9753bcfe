// InstCombine makes saturating arithmetic of `a > b ? a - b : 0` and its like.
// Only OpenCL has instructions for that.

#include "codegen/Legalize.h"

#include "llvm/TargetParser/Triple.h"

namespace structurize::codegen {

/// Clamps the right operand to what the left one has room for.
static Value *expand(llvm::SaturatingInst &Call) {
  Builder Code(&Call);
  Value *Left = Call.getLHS(), *Step = Call.getRHS();
  bool Adds = Call.getBinaryOp() == Instruction::Add;
  auto Apply = [&](Intrinsic::ID Kind, Value *A, Value *B) {
    return Code.CreateBinaryIntrinsic(Kind, A, B);
  };
  if (Call.isSigned()) {
    unsigned Bits = Call.getType()->getScalarSizeInBits();
    auto Number = [&](const llvm::APInt &Is) {
      return llvm::ConstantInt::get(Call.getType(), Is);
    };
    Value *Least = Number(llvm::APInt::getSignedMinValue(Bits));
    Value *Most = Number(llvm::APInt::getSignedMaxValue(Bits));
    // Left is cut off where a bound on the step would itself overflow.
    Value *Pivot =
        Number(Adds ? llvm::APInt(Bits, 0) : llvm::APInt::getAllOnes(Bits));
    Value *Low = Apply(Intrinsic::smin, Left, Pivot);
    Value *High = Apply(Intrinsic::smax, Left, Pivot);
    Step =
        Apply(Intrinsic::smax, Step,
              Adds ? Code.CreateSub(Least, Low) : Code.CreateSub(High, Most));
    Step =
        Apply(Intrinsic::smin, Step,
              Adds ? Code.CreateSub(Most, High) : Code.CreateSub(Low, Least));
  } else {
    Step = Apply(Intrinsic::umin, Step, Adds ? Code.CreateNot(Left) : Left);
  }
  return Code.CreateBinOp(Call.getBinaryOp(), Left, Step);
}

void expandSaturation(Function &F) {
  bool IsShader = F.getParent()->getTargetTriple().isSPIRVLogical();
  for (Instruction &I : llvm::make_early_inc_range(instructions(F)))
    if (auto *Call = dyn_cast<llvm::SaturatingInst>(&I);
        Call && (IsShader || hasOddWidth(Call))) {
      Call->replaceAllUsesWith(expand(*Call));
      Call->eraseFromParent();
    }
}

} // namespace structurize::codegen
