// A value goes through a variable, with two exceptions. A shader can have no
// variable or phi for a handle or a pointer, so those are computed again where
// they are used. And the back end cannot compile a phi of structs or arrays, so
// those go member by member.

#include "codegen/RestoreDominance.h"

#include "llvm/IR/Dominators.h"

namespace structurize::codegen {
namespace {

class DominanceRestorer {
public:
  DominanceRestorer(Function &F, Variables &Locals)
      : F(F), Locals(Locals), Dominators(F) {}

  void run();

private:
  struct PendingUse {
    Use *Operand;
    /// How many recomputed pointers stand between it and a use of the input.
    unsigned Copies;
  };

  bool isDominated(const Use &Operand) const;
  void checkOperands(Instruction &User, unsigned Copies = 0);
  Value *reassemble(Instruction &Aggregate, Instruction &Place);
  Value *carry(Instruction &Defined, Instruction &Place, unsigned Copies);

  Function &F;
  Variables &Locals;
  llvm::DominatorTree Dominators;
  SmallVector<PendingUse> Pending;
};

} // namespace

/// The place at which a use reads its value.
static Instruction &placeOf(const Use &Operand) {
  auto *User = cast<Instruction>(Operand.getUser());
  const auto *Phi = dyn_cast<PHINode>(User);
  return Phi ? *Phi->getIncomingBlock(Operand)->getTerminator() : *User;
}

bool DominanceRestorer::isDominated(const Use &Operand) const {
  const auto *Defined = dyn_cast<Instruction>(Operand);
  return !Defined || Dominators.dominates(Defined->getParent(),
                                          placeOf(Operand).getParent());
}

void DominanceRestorer::checkOperands(Instruction &User, unsigned Copies) {
  for (Use &Operand : User.operands())
    if (!isDominated(Operand))
      Pending.push_back({&Operand, Copies});
}

Value *DominanceRestorer::reassemble(Instruction &Aggregate,
                                     Instruction &Place) {
  Type *Whole = Aggregate.getType();
  unsigned Count = Whole->isArrayTy() ? Whole->getArrayNumElements()
                                      : Whole->getStructNumElements();
  Builder AtDefinition(&Locals.placeAfter(Aggregate)), AtUse(&Place);
  Value *Copy = llvm::PoisonValue::get(Whole);
  for (unsigned Member : llvm::seq(Count)) {
    Copy = AtUse.CreateInsertValue(
        Copy, AtDefinition.CreateExtractValue(&Aggregate, Member), Member);
    checkOperands(*cast<Instruction>(Copy));
  }
  return Copy;
}

Value *DominanceRestorer::carry(Instruction &Defined, Instruction &Place,
                                unsigned Copies) {
  if (Defined.getType()->isAggregateType())
    return reassemble(Defined, Place);
  // The mark of a non-uniform index counts only right at its handle.
  if ((derivesPointer(Defined) && Copies < MaxPointerChain) ||
      intrinsicOf(Defined) == Intrinsic::spv_resource_nonuniformindex) {
    Instruction *Copy =
        Builder(&Place).Insert(Defined.clone(), Defined.getName());
    checkOperands(*Copy, Copies + 1);
    return Copy;
  }
  AllocaInst *Variable = Locals.save(Defined);
  return Builder(&Place).CreateLoad(Defined.getType(), Variable);
}

void DominanceRestorer::run() {
  // Taking a member where the aggregate is made spares carrying the others.
  for (BasicBlock *Block : BlockOrder(&F))
    for (Instruction &I : llvm::make_early_inc_range(*Block))
      if (isa<llvm::ExtractValueInst>(I) && !isDominated(I.getOperandUse(0)))
        I.moveBefore(Locals.placeAfter(*cast<Instruction>(I.getOperand(0)))
                         .getIterator());
  for (Instruction &I : instructions(F))
    checkOperands(I);

  // A phi must have one value for all its edges from one block.
  DenseMap<std::pair<Instruction *, Instruction *>, Value *> Carried;
  while (!Pending.empty()) {
    auto [Operand, Copies] = Pending.pop_back_val();
    auto *Defined = cast<Instruction>(Operand->get());
    Instruction &Place = placeOf(*Operand);
    Value *&There = Carried[{Defined, &Place}];
    if (!There)
      There = carry(*Defined, Place, Copies);
    Operand->set(There);
  }
}

void restoreDominance(Function &F, Variables &Locals) {
  DominanceRestorer(F, Locals).run();
}

} // namespace structurize::codegen
