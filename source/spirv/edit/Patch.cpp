// Keeps the edits by instruction, and writes the module with them.

#include "spirv/edit/Patch.h"

namespace structurize {

const Instruction &startOf(const BasicBlock &Block) {
  const Instruction *Start = Block.Body.begin();
  for (const Instruction &I : Block.Body)
    if (I.is(Op::OpPhi) || isVariable(I.opcode()))
      Start = &I + 1;
    else if (!mayPrecedePhis(I))
      break;
  return *Start;
}

const Instruction &endOf(const BasicBlock &Block) {
  const Instruction *End = &Block.terminator();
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

Additions &Patch::additions() {
  return Added ? *Added : Added.emplace(M, decorations());
}

Patch::Edit &Patch::editOf(const Instruction &I) {
  auto [It, IsNew] = Edits.try_emplace(&I);
  if (IsNew)
    It->second.Replacement = I.words().vec();
  return It->second;
}

Words &Patch::beforeUse(const Instruction &I) {
  assert(I.InBlock != NoNode && "the use must stand in a block");
  const BasicBlock &Block = M.functions()[I.InFunction].Blocks[I.InBlock];
  return before(&I == &Block.terminator() ? endOf(Block) : I);
}

void Patch::erase(const Instruction &I) {
  replacement(I).clear();
  if (I.Result != 0)
    Erased.insert(I.Result);
}

Id Patch::emit(Words &Into, Op Opcode, Id Type, ArrayRef<uint32_t> Operands) {
  Id Result = additions().freshId();
  Into.insert(Into.end(),
              {firstWord(Opcode, Operands.size() + 3), Type, Result});
  llvm::append_range(Into, Operands);
  return Result;
}

Id Patch::clone(Words &Into, const Instruction &I, ArrayRef<uint32_t> Model) {
  Id Copy = emit(Into, I.opcode(), I.Type, Model.drop_front(3));
  additions().inheritDecorations(Copy, I.Result);
  return Copy;
}

Id Patch::placeholder(Id Type) {
  bool MayBeUndefined = carryRulesOf(types().kind(Type)).MayBeUndefined;
  return additions().declare(MayBeUndefined ? Op::OpUndef : Op::OpConstantNull,
                             Type, {});
}

Patch::Widening Patch::wideningOf(Id Narrow) {
  const Instruction *Vector = M.definition(Narrow, Op::OpTypeVector);
  const Instruction &Scalar = *M.definition(Vector ? Vector->id(2) : Narrow);
  Widening Result{Op::OpFConvert};
  if (Scalar.is(Op::OpTypeInt))
    Result = {Scalar[3] != 0 ? Op::OpSConvert : Op::OpUConvert,
              additions().declare(Op::OpTypeInt, NoId, {32, Scalar[3]})};
  else
    Result.Wide = additions().declare(Op::OpTypeFloat, NoId, {32});
  if (Vector)
    Result.Wide = additions().declare(Op::OpTypeVector, NoId,
                                      {Result.Wide, (*Vector)[3]});
  return Result;
}

Expected<Words> Patch::write() {
  Expected<Words> Out = additions().writeGlobals([&](Id Target) {
    return !M.definition(Target) || !Erased.contains(Target);
  });
  if (!Out)
    return Out;
  for (const Instruction &I : additions().functionInstructions()) {
    auto It = Edits.find(&I);
    if (It == Edits.end()) {
      llvm::append_range(*Out, I.words());
      continue;
    }
    const auto &[Before, Replacement, After] = It->second;
    for (const Words *Part : {&Before, &Replacement, &After})
      llvm::append_range(*Out, *Part);
  }
  return Out;
}

} // namespace structurize
