// A value goes through a variable. A shader can have no variable or phi for a
// handle or a pointer, so those are computed again where they are used.

#include "codegen/RestoreDominance.h"

#include "llvm/IR/Dominators.h"

namespace structurize::codegen {

/// Keeps the growth linear. What is left of a longer chain of pointers becomes
/// a phi, which mending replaces.
static constexpr unsigned MaxRecomputedChain = 8;

static bool isRecomputed(const Instruction &I) {
  if (!I.getType()->isPointerTy() && !I.getType()->isTargetExtTy())
    return false;
  return isa<llvm::GetElementPtrInst, llvm::CastInst>(I) ||
         (isa<llvm::IntrinsicInst>(I) && !I.mayReadOrWriteMemory() &&
          !cast<CallBase>(I).isConvergent());
}

/// The place at which a use reads its value.
static Instruction *placeOf(const Use &Operand) {
  auto *User = cast<Instruction>(Operand.getUser());
  const auto *Phi = dyn_cast<PHINode>(User);
  return Phi ? Phi->getIncomingBlock(Operand)->getTerminator() : User;
}

void restoreDominance(Function &F, SmallVectorImpl<AllocaInst *> &Variables) {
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

  DenseMap<Instruction *, AllocaInst *> VariableOf;
  auto Save = [&](Instruction *Defined) {
    AllocaInst *&Variable = VariableOf[Defined];
    if (!Variable) {
      Variable = Builder(&F.getEntryBlock().front())
                     .CreateAlloca(Defined->getType(), nullptr,
                                   Defined->getName() + ".saved");
      Builder(&**Defined->getInsertionPointAfterDef())
          .CreateStore(Defined, Variable);
      Variables.push_back(Variable);
    }
    return Variable;
  };
  // A phi must have one value for all its edges from one block.
  DenseMap<std::pair<Instruction *, Instruction *>, Instruction *> Carried;
  while (!Broken.empty()) {
    auto [Operand, Copies] = Broken.pop_back_val();
    auto *Defined = cast<Instruction>(Operand->get());
    Instruction *Place = placeOf(*Operand);
    Instruction *&There = Carried[{Defined, Place}];
    if (!There && isRecomputed(*Defined) && Copies < MaxRecomputedChain) {
      There = Builder(Place).Insert(Defined->clone(), Defined->getName());
      Check(*There, Copies + 1);
    } else if (!There) {
      There = Builder(Place).CreateLoad(Defined->getType(), Save(Defined));
    }
    Operand->set(There);
  }
}

} // namespace structurize::codegen
