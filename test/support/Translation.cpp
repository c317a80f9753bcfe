// Copies the guest's instructions word by word.

#include "support/Translation.h"

namespace structurize::test {

Translation::Translation(const Words &Guest)
    : M(llvm::cantFail(Module::parse(Guest))), Main(M.functions().front()),
      Bound(M.bound()) {
  Integer = findOrAddType(Op::OpTypeInt, {32, 0});
  Boolean = findOrAddType(Op::OpTypeBool, {});
  for (auto [Number, Block] : llvm::enumerate(Main.Blocks)) {
    std::vector<uint32_t> &Next = Targets.emplace_back();
    for (Id Label : M.targets(Block.terminator()))
      Next.push_back(M.block(Main, Label));
    if (Block.terminator().is(Op::OpSwitch))
      std::rotate(Next.begin(), Next.begin() + 1, Next.end());
    for (const Instruction &I : Block.Body) {
      if (I.is(Op::OpVariable))
        llvm::append_range(Variables, I.words());
      if (I.is(Op::OpPhi))
        PhiSlots[I.Result] = addVariable(I.Type);
      for (uint16_t Word : M.inputs(I)) {
        // A phi's operand is read in the block that follows it in the phi.
        Node User = I.is(Op::OpPhi) && Word % 2 == 1
                        ? M.block(Main, I.id(Word + 1))
                        : Node(Number);
        const Instruction *Source = M.definition(I.id(Word));
        if (Source && Source->Type != NoId && Source->InBlock != NoNode &&
            Source->InBlock != User && !Source->is(Op::OpVariable) &&
            !Spills.contains(Source->Result))
          Spills[Source->Result] = addVariable(Source->Type);
      }
    }
  }
}

std::vector<spvs_graph_input_block> Translation::inputBlocks() const {
  std::vector<spvs_graph_input_block> Blocks;
  for (auto [Block, Next] : llvm::zip(Main.Blocks, Targets)) {
    Blocks.push_back({.successors = Next.data(),
                      .successor_count = static_cast<uint32_t>(Next.size()),
                      .size = static_cast<uint32_t>(Block.Body.size())});
    spvs_graph_input_block &Described = Blocks.back();
    for (const Instruction &I : Block.Body)
      Described.traits |=
          I.is(Op::OpGroupNonUniformBallot) ? SPVS_GRAPH_CONVERGENT
          : I.is(Op::OpControlBarrier)      ? SPVS_GRAPH_NEEDS_WORKGROUP
          : I.is(Op::OpSwitch)              ? SPVS_GRAPH_ENDS_IN_SWITCH
          : I.is(Op::OpSelectionMerge)      ? SPVS_GRAPH_HAS_SELECTION_MERGE
          : I.is(Op::OpLoopMerge)           ? SPVS_GRAPH_HAS_LOOP_MERGE
                                            : 0;
    if (!Block.Merge)
      continue;
    Described.merge = M.block(Main, Block.Merge->id(1));
    if (Block.Merge->is(Op::OpLoopMerge))
      Described.continue_target = M.block(Main, Block.Merge->id(2));
  }
  return Blocks;
}

void Translation::emit(Op Opcode, ArrayRef<uint32_t> Operands) {
  appendInstruction(Body, Opcode, Operands);
  IsOpen = !isTerminator(Opcode);
}

Id Translation::emitTest(Op Opcode, ArrayRef<uint32_t> Operands) {
  Words All{Boolean, newId()};
  llvm::append_range(All, Operands);
  emit(Opcode, All);
  return Id(All[1]);
}

void Translation::startBlock(Id Label) {
  jumpIfOpen(Label);
  emit(Op::OpLabel, {Label});
}

void Translation::jumpIfOpen(Id Label) {
  if (IsOpen)
    emit(Op::OpBranch, {Label});
}

Id Translation::emitUse(Id Value, uint32_t Block) {
  auto Spill = Spills.find(Value);
  return Spill == Spills.end() || M.definition(Value)->InBlock == Block
             ? Value
             : emitLoad(Spill->second);
}

void Translation::emitCopy(const Instruction &I, uint32_t Block) {
  Words Copy(I.words().begin(), I.words().end());
  for (uint16_t Word : M.inputs(I))
    Copy[Word] = emitUse(I.id(Word), Block);
  emit(I.opcode(), ArrayRef(Copy).drop_front());
}

void Translation::emitCode(uint32_t Block) {
  for (const Instruction &I : Main.Blocks[Block].Body.drop_back()) {
    if (I.is(Op::OpPhi))
      emit(Op::OpLoad, {I.Type, I.Result, PhiSlots.at(I.Result)});
    else if (!I.is(Op::OpLabel) && !I.is(Op::OpVariable) &&
             !isMerge(I.opcode()))
      emitCopy(I, Block);
    if (Spills.contains(I.Result))
      emit(Op::OpStore, {Spills.at(I.Result), I.Result});
  }
  for (uint32_t Next : Targets[Block])
    for (const Instruction &Phi : Main.Blocks[Next].Body)
      for (size_t Word = 3; Phi.is(Op::OpPhi) && Word < Phi.size(); Word += 2)
        if (Phi.id(Word + 1) == Main.Blocks[Block].Label)
          emit(Op::OpStore,
               {PhiSlots.at(Phi.Result), emitUse(Phi.id(Word), Block)});
}

void Translation::emitEnding(uint32_t Block) {
  emitCopy(terminatorOf(Block), Block);
}

Id Translation::emitCondition(uint32_t Block, uint32_t Successor) {
  const Instruction &Branch = terminatorOf(Block);
  if (!Branch.is(Op::OpSwitch))
    return emitSelector(Block);
  return emitTest(Op::OpIEqual, {emitSelector(Block),
                                 integer(labelOfCase(Block, Successor))});
}

Id Translation::emitSelector(uint32_t Block) {
  return emitUse(terminatorOf(Block).id(1), Block);
}

uint32_t Translation::labelOfCase(uint32_t Block, uint32_t Successor) const {
  return terminatorOf(Block)[3 + 2 * Successor];
}

Id Translation::findOrAddType(Op Opcode, ArrayRef<uint32_t> Operands) {
  for (const Instruction &I : M.globals())
    if (I.is(Opcode) && I.words().drop_front(2) == Operands)
      return I.Result;
  Words All{newId()};
  llvm::append_range(All, Operands);
  appendInstruction(Globals, Opcode, All);
  return Id(All[0]);
}

Id Translation::addVariable(Id Type) {
  constexpr auto Local = static_cast<uint32_t>(spv::StorageClass::Function);
  Id Variable = newId();
  appendInstruction(
      Variables, Op::OpVariable,
      {findOrAddType(Op::OpTypePointer, {Local, Type}), Variable, Local});
  TypeOfVariable[Variable] = Type;
  return Variable;
}

Id Translation::newVariable(Kind Holds) {
  bool IsInteger = Holds == Kind::Integer;
  Id Variable = addVariable(IsInteger ? Integer : Boolean);
  emit(Op::OpStore, {Variable, IsInteger ? integer(0) : boolean(false)});
  return Variable;
}

Id Translation::emitLoad(Id Variable) {
  Id Value = newId();
  emit(Op::OpLoad, {TypeOfVariable.at(Variable), Value, Variable});
  return Value;
}

Id Translation::integer(uint32_t Value) {
  Id Constant = newId();
  appendInstruction(Globals, Op::OpConstant, {Integer, Constant, Value});
  return Constant;
}

Id Translation::boolean(bool Value) {
  Id Constant = newId();
  appendInstruction(Globals, Value ? Op::OpConstantTrue : Op::OpConstantFalse,
                    {Boolean, Constant});
  return Constant;
}

Words Translation::finish() {
  if (IsOpen)
    emit(Op::OpUnreachable);
  Words Binary(M.words().begin(), M.words().begin() + HeaderWords);
  for (const Instruction &I : M.globals())
    if (!I.is(Op::OpName))
      llvm::append_range(Binary, I.words());
  llvm::append_range(Binary, Globals);
  llvm::append_range(Binary, Main.All.front().words());
  appendInstruction(Binary, Op::OpLabel, {newId()});
  llvm::append_range(Binary, Variables);
  llvm::append_range(Binary, Body);
  appendInstruction(Binary, Op::OpFunctionEnd, {});
  Binary[BoundWord] = Bound;
  return Binary;
}

} // namespace structurize::test
