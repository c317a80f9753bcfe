// Packs the exits of a function into one, and unpacks it.

#include "lift/UnifiedExit.h"

#include "ir/Instructions.h"
#include "ir/Jumps.h"

namespace structurize {

size_t UnifiedExit::kindOfExit(Operation *Exit) {
  for (auto [Index, Known] : llvm::enumerate(Kinds)) {
    Operation *Other = Known.Exit.get();
    auto Agrees = [&](auto Operands) {
      auto [Own, Others, Place] = Operands;
      return Place == 0 ? Own == Others : Own.getType() == Others.getType();
    };
    if (Exit->getName() == Other->getName() &&
        Exit->getAttrDictionary() == Other->getAttrDictionary() &&
        llvm::all_of(
            llvm::zip(Exit->getOperands(), Other->getOperands(), Known.Indices),
            Agrees))
      return Index;
  }

  Kind &Added = Kinds.emplace_back();
  Added.Exit = Exit->clone();
  for (OpOperand &Operand : Added.Exit->getOpOperands()) {
    // A task payload is a global variable, and no phi may hold it.
    Value V = Operand.get();
    bool IsFixed = V.getDefiningOp() && isGlobal(V.getDefiningOp()) &&
                   kindOf(V.getType(), Target.Function) == TypeKind::Pointer;
    Added.Indices.push_back(IsFixed ? 0 : Blank.size());
    if (!IsFixed) {
      Blank.push_back(Target.unused(V.getType()));
      Operand.set(Blank.back());
    }
  }
  return Kinds.size() - 1;
}

UnifiedExit::UnifiedExit(SpirvTarget &Target)
    : Target(Target), Blank{Target.unused(Target.flagType())} {
  std::vector<std::pair<Operation *, size_t>> Exits;
  for (Block &B : Target.Function.getBody())
    if (B.getNumSuccessors() == 0)
      Exits.emplace_back(B.getTerminator(), kindOfExit(B.getTerminator()));

  OpBuilder Builder(Target.Function.getContext());
  Model = EndOp::create(Builder, Target.addedLocation(), "Unified", Blank, {0},
                        {}, false)
              .getOperation();
  for (auto [Exit, Index] : Exits) {
    Builder.setInsertionPoint(Exit);
    Operation *Unified = Builder.clone(*model());
    Unified->setLoc(Exit->getLoc());
    Unified->setOperand(0, Target.flag(Index));
    for (auto [V, Place] : llvm::zip(Exit->getOperands(), Kinds[Index].Indices))
      if (Place != 0)
        Unified->setOperand(Place, V);
    Exit->erase();
  }
}

void UnifiedExit::expand() {
  Region &Body = Target.Function.getBody();
  Operation *Unified = Body.back().getTerminator();
  OpBuilder Builder(Unified);
  if (Kinds.empty())
    Target.createUnreachable(Builder);
  for (auto [Index, Own] : llvm::enumerate(Kinds)) {
    Block *Rest = nullptr;
    if (Index + 1 < Kinds.size()) {
      Block *Arm = &Body.emplaceBlock();
      Rest = Target.Merges[Builder.getBlock()].Merge = &Body.emplaceBlock();
      Target.createFlagTest(Builder, Unified->getOperand(0), Target.flag(Index),
                            {Jump{Arm, {}}, Jump{Rest, {}}});
      Builder.setInsertionPointToEnd(Arm);
    }
    Operation *Exit = Builder.insert(Own.Exit.release());
    for (auto [Operand, Place] : llvm::zip(Exit->getOpOperands(), Own.Indices))
      if (Place != 0)
        Operand.set(Unified->getOperand(Place));
    if (Rest)
      Builder.setInsertionPointToEnd(Rest);
  }
  Unified->erase();
  Model = nullptr;
}

} // namespace structurize
