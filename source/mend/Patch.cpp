// Keeps the edits by instruction, and writes the module with them.

#include "mend/Patch.h"

namespace structurize {

const Instruction &startOf(const BasicBlock &Own) {
  const Instruction *Start = Own.Body.begin();
  for (const Instruction &I : Own.Body)
    if (I.is(Op::OpPhi) || isVariable(I.opcode()))
      Start = &I + 1;
    else if (!mayPrecedePhis(I))
      break;
  return *Start;
}

const Instruction &endOf(const BasicBlock &Own) {
  const Instruction *End = &Own.terminator();
  while (declaresConstruct(End[-1].opcode()))
    --End;
  return *End;
}

Table<Node, Node> rankBlocks(const Function &F) {
  Table<Node, Node> Ranks(F.Graph.size(), NoNode);
  if (!F.Blocks.empty())
    for (auto [Rank, Block] : llvm::enumerate(reversePostorder(F.Graph)))
      Ranks[Block] = Node(Rank);
  return Ranks;
}

const Decorations &Patch::decorations() {
  return Decorated ? *Decorated : Decorated.emplace(M);
}

const TypeClasses &Patch::types() {
  return Types ? *Types : Types.emplace(M, decorations());
}

Additions &Patch::added() {
  return Added ? *Added : Added.emplace(M, decorations());
}

Patch::Edit &Patch::editOf(const Instruction &I) {
  auto [Found, IsNew] = Edits.try_emplace(&I);
  if (IsNew)
    Found->second.Instead = I.words().vec();
  return Found->second;
}

Words &Patch::beforeUse(const Instruction &I) {
  const BasicBlock &Own = M.functions()[I.InFunction].Blocks[I.InBlock];
  return before(&I == &Own.terminator() ? endOf(Own) : I);
}

void Patch::erase(const Instruction &I) {
  instead(I).clear();
  if (I.Result != 0)
    Erased.insert(I.Result);
}

Id Patch::emit(Words &Into, Op Opcode, Id Type, ArrayRef<uint32_t> Operands) {
  Id Result = added().freshId();
  Into.insert(Into.end(),
              {firstWord(Opcode, Operands.size() + 3), Type, Result});
  llvm::append_range(Into, Operands);
  return Result;
}

Id Patch::repeat(Words &Into, const Instruction &I, ArrayRef<uint32_t> Model) {
  Id Copy = emit(Into, I.opcode(), I.Type, Model.drop_front(3));
  added().inheritDecorations(Copy, I.Result);
  return Copy;
}

Id Patch::unused(Id Type) {
  bool MayBeUndefined = passageOf(types().kind(Type)).MayBeUndefined;
  return added().declare(MayBeUndefined ? Op::OpUndef : Op::OpConstantNull,
                         Type, {});
}

Patch::Widening Patch::wideningOf(Id Narrow) {
  const Instruction *Vector = M.definition(Narrow, Op::OpTypeVector);
  const Instruction &Scalar = *M.definition(Vector ? Vector->id(2) : Narrow);
  Widening Own{Op::OpFConvert};
  if (Scalar.is(Op::OpTypeInt))
    Own = {Scalar[3] != 0 ? Op::OpSConvert : Op::OpUConvert,
           added().declare(Op::OpTypeInt, NoId, {32, Scalar[3]})};
  else
    Own.Wide = added().declare(Op::OpTypeFloat, NoId, {32});
  if (Vector)
    Own.Wide =
        added().declare(Op::OpTypeVector, NoId, {Own.Wide, (*Vector)[3]});
  return Own;
}

Expected<Words> Patch::write() {
  Expected<Words> Out = added().writeGlobals(
      [&](Id Own) { return !M.definition(Own) || !Erased.contains(Own); });
  if (!Out)
    return Out;
  for (const Instruction &I : added().rest()) {
    auto Found = Edits.find(&I);
    if (Found == Edits.end()) {
      llvm::append_range(*Out, I.words());
      continue;
    }
    const auto &[Before, Instead, After] = Found->second;
    for (const Words *Part : {&Before, &Instead, &After})
      llvm::append_range(*Out, *Part);
  }
  return Out;
}

} // namespace structurize
