// InstCombine turns `a > b ? a - b : 0` and its like into saturating
// arithmetic, for which only OpenCL has instructions. This clamps the right
// operand so that the plain operation cannot overflow:
//
//      uadd.sat(a, b) = a + umin(b, ~a)
//      usub.sat(a, b) = a - umin(b, a)
//      sadd.sat(a, b) = a + clamp(b, MIN - smin(a, 0), MAX - smax(a, 0))
//      ssub.sat(a, b) = a - clamp(b, smax(a, -1) - MAX, smin(a, -1) - MIN)

#include "codegen/Legalize.h"

#include "llvm/TargetParser/Triple.h"

namespace structurize::codegen {

static Value *expand(llvm::SaturatingInst &Call) {
  Builder IRB(&Call);
  Value *Left = Call.getLHS(), *Right = Call.getRHS();
  bool Adds = Call.getBinaryOp() == Instruction::Add;
  auto Apply = [&](Intrinsic::ID Id, Value *A, Value *B) {
    return IRB.CreateBinaryIntrinsic(Id, A, B);
  };
  if (Call.isSigned()) {
    unsigned Bits = Call.getType()->getScalarSizeInBits();
    auto ConstantFor = [&](const llvm::APInt &Bound) {
      return llvm::ConstantInt::get(Call.getType(), Bound);
    };
    Value *Min = ConstantFor(llvm::APInt::getSignedMinValue(Bits));
    Value *Max = ConstantFor(llvm::APInt::getSignedMaxValue(Bits));
    // Beyond the pivot, a bound such as MAX - a would itself overflow. No right
    // operand can exceed it there, so the pivot takes the place of a.
    Value *Pivot = ConstantFor(Adds ? llvm::APInt(Bits, 0)
                                    : llvm::APInt::getAllOnes(Bits));
    Value *Low = Apply(Intrinsic::smin, Left, Pivot);
    Value *High = Apply(Intrinsic::smax, Left, Pivot);
    Right = Apply(Intrinsic::smax, Right,
                  Adds ? IRB.CreateSub(Min, Low) : IRB.CreateSub(High, Max));
    Right = Apply(Intrinsic::smin, Right,
                  Adds ? IRB.CreateSub(Max, High) : IRB.CreateSub(Low, Min));
  } else {
    Right = Apply(Intrinsic::umin, Right, Adds ? IRB.CreateNot(Left) : Left);
  }
  return IRB.CreateBinOp(Call.getBinaryOp(), Left, Right);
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
