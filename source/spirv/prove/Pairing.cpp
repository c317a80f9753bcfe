// Pairs blocks by their labels, and tells glue from code.

#include "spirv/prove/Pairing.h"

namespace structurize {

Pairing::Pairing(const Module &Before, const Function &Old, const Module &After,
                 const Function &New)
    : Before(Before), Old(Old), After(After), New(New),
      OldOrder(reversePostorder(Old.Graph)),
      NewBlocks(Old.Blocks.size(), NoNode),
      OldBlocks(New.Blocks.size(), NoNode) {
  assert(!New.Blocks.empty() && "both functions must have a body");
  for (Node Block : OldOrder)
    if (Node NewBlock = After.block(New, Old.Blocks[Block].Label);
        NewBlock != NoNode) {
      NewBlocks[Block] = NewBlock;
      OldBlocks[NewBlock] = Block;
    }
  findCells();
}

/// Starts from all added variables without an initializer, and strikes out each
/// that has a use other than as the pointer of a plain load or store.
void Pairing::findCells() {
  for (const Instruction &I : New.Blocks.front().Body)
    if (I.is(Op::OpVariable) && I.size() == 4 && !Before.definition(I.Result))
      Cells.insert(I.Result);
  if (Cells.empty())
    return;
  for (const Instruction &I : New.All) {
    bool IsStore = I.is(Op::OpStore) && I.size() == 3;
    size_t PointerWord = IsStore                             ? 1
                         : I.is(Op::OpLoad) && I.size() == 4 ? 3
                                                             : 0;
    for (uint16_t Word : After.idOperands(I))
      if (Word != PointerWord)
        Cells.erase(I.id(Word));
    if (IsStore && isCell(I.id(1)))
      Stores[{I.id(1), I.InBlock}].push_back(&I);
  }
}

bool Pairing::isInert(const Instruction &I) {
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

const Instruction *Pairing::lastStore(Id Cell, const Instruction &User) const {
  auto It = Stores.find({Cell, User.InBlock});
  if (It == Stores.end())
    return nullptr;
  const auto *Later = llvm::lower_bound(It->second, &User);
  return Later == It->second.begin() ? nullptr : Later[-1];
}

Id Pairing::incoming(const Instruction &Phi, Id From) const {
  assert(Phi.is(Op::OpPhi) && "expected a phi");
  constexpr size_t MaxSearchedWords = 32;
  if (Phi.size() <= MaxSearchedWords) {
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
