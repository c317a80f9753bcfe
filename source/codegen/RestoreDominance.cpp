// A value goes through a variable. A shader can have no variable or phi for a
// handle or a pointer, so those are computed again where they are used.

#include "codegen/RestoreDominance.h"

#include "llvm/IR/Dominators.h"

namespace structurize::codegen {

/// The place at which a use reads its value.
static Instruction *placeOf(const Use &Operand) {
  auto *User = cast<Instruction>(Operand.getUser());
  const auto *Phi = dyn_cast<PHINode>(User);
  return Phi ? Phi->getIncomingBlock(Operand)->getTerminator() : User;
}

void restoreDominance(Function &F, Variables &Locals) {
  llvm::DominatorTree Dominators(F);
  // Each use, with the number of copies that stand between it and the source's.
  SmallVector<std::pair<Use *, unsigned>> Broken;
  auto Check = [&](Instruction &User, unsigned Copies) {
    for (Use &Operand : User.operands())
      if (auto *Defined = dyn_cast<Instruction>(Operand);
          Defined && !Dominators.dominates(Defined->getParent(),
                                           placeOf(Operand)->getParent()))
        Broken.emplace_back(&Operand, Copies);
  };
  for (Instruction &I : instructions(F))
    Check(I, 0);

  // A phi must have one value for all its edges from one block.
  DenseMap<std::pair<Instruction *, Instruction *>, Instruction *> Carried;
  while (!Broken.empty()) {
    auto [Operand, Copies] = Broken.pop_back_val();
    auto *Defined = cast<Instruction>(Operand->get());
    Instruction *Place = placeOf(*Operand);
    Instruction *&There = Carried[{Defined, Place}];
    if (!There && derivesPointer(*Defined) && Copies < MaxPointerChain) {
      There = Builder(Place).Insert(Defined->clone(), Defined->getName());
      Check(*There, Copies + 1);
    } else if (!There) {
      AllocaInst *Variable = Locals.save(*Defined);
      There = Builder(Place).CreateLoad(Defined->getType(), Variable);
    }
    Operand->set(There);
  }
}

} // namespace structurize::codegen
