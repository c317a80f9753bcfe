// InstCombine makes saturating arithmetic of `a > b ? a - b : 0` and its like.
// Only OpenCL has instructions for that.

#include "codegen/Legalize.h"

#include "llvm/TargetParser/Triple.h"

namespace structurize::codegen {

void expandSaturation(Function &F) {
  bool IsShader = F.getParent()->getTargetTriple().isSPIRVLogical();
  for (Instruction &I : llvm::make_early_inc_range(instructions(F))) {
    bool Adds = intrinsicOf(I) == Intrinsic::uadd_sat;
    if ((!Adds && intrinsicOf(I) != Intrinsic::usub_sat) ||
        (!IsShader && !hasOddWidth(&I)))
      continue;
    Builder Code(&I);
    Value *Left = I.getOperand(0);
    // The most that can be added or taken away.
    Value *Room = Adds ? Code.CreateNot(Left) : Left;
    Value *Step =
        Code.CreateBinaryIntrinsic(Intrinsic::umin, Room, I.getOperand(1));
    I.replaceAllUsesWith(Adds ? Code.CreateAdd(Left, Step)
                              : Code.CreateSub(Left, Step));
    I.eraseFromParent();
  }
}

} // namespace structurize::codegen
