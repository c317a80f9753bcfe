// A merge block joins paths that were separate, so a definition may lose its
// dominance although every lane that gets to the use has still run it:
//
//      A: %v = ...; br X                 A: %v = ...; store %v, %saved; br M
//      B: br Y                   =>      B: br M
//                                        M: br to X or Y, by the selector
//      X: use %v                         X: use (load %saved)
//
// A value goes through a variable like that, with two exceptions. A shader can
// have no variable or phi for a handle or a pointer, so those are
// rematerialized where they are used. And the back end cannot compile a phi of
// structs or arrays, so those are carried member by member.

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
    /// How many rematerialized instructions stand between this use and a use in
    /// the original code.
    unsigned ChainLength;
  };

  bool isDominated(const Use &Operand) const;
  void checkOperands(Instruction &User, unsigned ChainLength = 0);
  Value *reassemble(Instruction &Aggregate, Instruction &Place);
  Value *carry(Instruction &Definition, Instruction &Place,
               unsigned ChainLength);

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
  const auto *Definition = dyn_cast<Instruction>(Operand);
  return !Definition || Dominators.dominates(Definition->getParent(),
                                             placeOf(Operand).getParent());
}

/// Queues the operands of User that are not dominated by their definitions.
void DominanceRestorer::checkOperands(Instruction &User, unsigned ChainLength) {
  for (Use &Operand : User.operands())
    if (!isDominated(Operand))
      Pending.push_back({&Operand, ChainLength});
}

/// Takes the aggregate apart at its definition, and builds it again at Place.
/// The members are queued, to be carried one by one.
Value *DominanceRestorer::reassemble(Instruction &Aggregate,
                                     Instruction &Place) {
  Type *AggregateType = Aggregate.getType();
  unsigned Count = AggregateType->isArrayTy()
                       ? AggregateType->getArrayNumElements()
                       : AggregateType->getStructNumElements();
  Builder AtDefinition(&Locals.placeAfter(Aggregate)), AtUse(&Place);
  Value *Copy = llvm::PoisonValue::get(AggregateType);
  for (unsigned Member : llvm::seq(Count)) {
    Copy = AtUse.CreateInsertValue(
        Copy, AtDefinition.CreateExtractValue(&Aggregate, Member), Member);
    checkOperands(*cast<Instruction>(Copy));
  }
  return Copy;
}

/// Returns a value at Place that is equal to Definition.
Value *DominanceRestorer::carry(Instruction &Definition, Instruction &Place,
                                unsigned ChainLength) {
  if (Definition.getType()->isAggregateType())
    return reassemble(Definition, Place);
  // The back end honours the mark of a non-uniform index only if the handle
  // uses it directly, so the mark is rematerialized too.
  if ((derivesPointer(Definition) && ChainLength < MaxPointerChain) ||
      intrinsicOf(Definition) == Intrinsic::spv_resource_nonuniformindex) {
    Instruction *Copy =
        Builder(&Place).Insert(Definition.clone(), Definition.getName());
    checkOperands(*Copy, ChainLength + 1);
    return Copy;
  }
  AllocaInst *Variable = Locals.save(Definition);
  return Builder(&Place).CreateLoad(Definition.getType(), Variable);
}

void DominanceRestorer::run() {
  // Where only one member of an aggregate is used, extract it at the
  // definition. The other members then need not be carried.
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
    auto [Operand, ChainLength] = Pending.pop_back_val();
    auto *Definition = cast<Instruction>(Operand->get());
    Instruction &Place = placeOf(*Operand);
    Value *&Replacement = Carried[{Definition, &Place}];
    if (!Replacement)
      Replacement = carry(*Definition, Place, ChainLength);
    Operand->set(Replacement);
  }
}

void restoreDominance(Function &F, Variables &Locals) {
  DominanceRestorer(F, Locals).run();
}

} // namespace structurize::codegen
