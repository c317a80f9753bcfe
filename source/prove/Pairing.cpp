// Pairs blocks by their labels, and tells glue from code.

#include "prove/Pairing.h"

namespace structurize {

Pairing::Pairing(const Module &Before, const Function &Old, const Module &After,
                 const Function &New)
    : Before(Before), Old(Old), After(After), New(New),
      Order(reversePostorder(Old.Graph)), NewOf(Old.Blocks.size(), NoNode),
      OldOf(New.Blocks.size(), NoNode) {
  for (Node Block : Order)
    if (Node Twin = After.block(New, Old.Blocks[Block].Label); Twin != NoNode) {
      NewOf[Block] = Twin;
      OldOf[Twin] = Block;
    }
  findCells();
}

void Pairing::findCells() {
  for (const Instruction &I : New.Blocks.front().Body)
    if (I.is(Op::OpVariable) && I.size() == 4 && !Before.definition(I.Result))
      Cells.insert(I.Result);
  if (Cells.empty())
    return;
  for (const Instruction &I : New.All) {
    bool IsStore = I.is(Op::OpStore) && I.size() == 3;
    size_t Pointer = IsStore ? 1 : I.is(Op::OpLoad) && I.size() == 4 ? 3 : 0;
    for (uint16_t Word : After.idOperands(I))
      if (Word != Pointer)
        Cells.erase(I.id(Word));
    if (IsStore && isCell(I.id(1)))
      Stores[{I.id(1), I.InBlock}].push_back(&I);
  }
}

bool Pairing::isSilent(const Instruction &I) {
  return I.IsDebugInfo || isLineMarker(I.opcode()) ||
         declaresConstruct(I.opcode()) || isVariable(I.opcode()) ||
         I.is(Op::OpUndef) || I.is(Op::OpNop);
}

bool Pairing::isGlue(const Instruction &I) const {
  if (I.Result == 0)
    return I.is(Op::OpStore) && isCell(I.id(1));
  const Instruction *Original = Before.definition(I.Result);
  return I.InBlock != NoNode &&
         (!Original || Original->is(Op::OpPhi) || I.is(Op::OpPhi));
}

const Instruction *Pairing::lastStore(Id Cell, const Instruction &Point) const {
  auto Found = Stores.find({Cell, Point.InBlock});
  if (Found == Stores.end())
    return nullptr;
  const auto *Later = llvm::lower_bound(Found->second, &Point);
  return Later == Found->second.begin() ? nullptr : Later[-1];
}

Id Pairing::incoming(const Instruction &Phi, Id From) const {
  constexpr size_t Narrow = 32;
  if (Phi.size() <= Narrow) {
    for (size_t Word = 3; Word < Phi.size(); Word += 2)
      if (Phi[Word + 1] == From)
        return Phi.id(Word);
    return NoId;
  }
  DenseMap<Id, Id> &Entries = WidePhis[&Phi];
  if (Entries.empty())
    for (size_t Word = 3; Word < Phi.size(); Word += 2)
      Entries[Phi.id(Word + 1)] = Phi.id(Word);
  return Entries.lookup(From);
}

} // namespace structurize
