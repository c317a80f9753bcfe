// The added code threads four registers through every block of a function: a
// hash, and pointers to a local variable, to the buffer's array and to one of
// its words. Each block has a phi for each register. It may replace a pointer,
// perhaps through a select, and may load and store through one. What it loads
// goes into the hash, and the hash goes to the buffer, so a pointer that is
// mended wrongly shows in the stores that the oracle records.

#include "oracle/FlawInjection.h"

#include "spirv/edit/Patch.h"

#include <array>

namespace structurize::test {
namespace {

using enum spv::Op;

constexpr auto Local = static_cast<uint32_t>(spv::StorageClass::Function);

class CodeAdder {
public:
  CodeAdder(const Module &M, const Function &F, Patch &Edits, RandomSource Pick)
      : M(M), F(F), Edits(Edits), Added(Edits.additions()), Pick(Pick),
        Order(reversePostorder(F.Graph)), AtEnd(F.Blocks.size()) {
    for (const Instruction &I : M.globals())
      if (I.is(OpDecorate) &&
          static_cast<spv::Decoration>(I[2]) == spv::Decoration::Binding)
        Buffer = I.id(1);
    const Instruction &ToBuffer = *M.definition(M.typeOf(Buffer));
    Id Array = M.definition(ToBuffer.id(3))->id(2);
    Word = M.definition(Array)->id(2);
    Types = {Word, Added.declare(OpTypePointer, NoId, {Local, Word}),
             Added.declare(OpTypePointer, NoId, {ToBuffer[2], Array}),
             Added.declare(OpTypePointer, NoId, {ToBuffer[2], Word})};
  }

  void run(SsaFlaws Ssa) {
    bool BreaksSsa = Ssa == SsaFlaws::Include;
    Words &First = Edits.after(labelOf(F.Blocks.front()));
    for (Id &Variable : Variables)
      Variable = Edits.emit(First, OpVariable, Types[ToLocal],
                            {Local, number(Pick(99))});
    for (Node Block : Order)
      addCode(Block);
    for (auto [Block, Phis] : AtStart)
      for (size_t Register : llvm::seq<size_t>(NumRegisters))
        writePhi(Block, Register, Phis.at(Register));
    for (uint32_t Remaining = BreaksSsa ? 1 + Pick(3) : 0; Remaining != 0;
         --Remaining)
      addUndominatedUse();
    if (BreaksSsa)
      addPhiWithMissingEntries();
  }

private:
  enum RegisterIndex : uint8_t { Hash, ToLocal, ToArray, ToCell, NumRegisters };
  using Registers = std::array<Id, NumRegisters>;

  Id number(uint32_t Value) { return Added.declare(OpConstant, Word, Value); }
  Node anyBlock() { return Order[Pick(Order.size())]; }

  Id randomCondition(const Registers &State, Words &Out) {
    Id Bit = Edits.emit(Out, OpBitwiseAnd, Word,
                        {State[Hash], number(1U << Pick(5))});
    return Edits.emit(Out, OpIEqual, Added.boolType(), {Bit, number(0)});
  }

  Id randomIndex(const Registers &State, Words &Out) {
    if (Pick(3) == 0)
      return Added.declare(OpConstant,
                           Added.declare(OpTypeInt, NoId, {32, Pick(2)}),
                           FirstAddedCell + Pick(4));
    return Edits.emit(
        Out, OpBitwiseOr, Word,
        {Edits.emit(Out, OpBitwiseAnd, Word, {State[Hash], number(3)}),
         number(FirstAddedCell)});
  }

  Id randomPointer(size_t Register, const Registers &State, Words &Out) {
    // Variables are limited, since mending may give each use of the register a
    // case for each of them.
    if (Register == ToLocal && Pick(4) == 0 && !Out.empty() &&
        LateVariables < 6) {
      ++LateVariables;
      return Edits.emit(Out, OpVariable, Types[Register],
                        {Local, number(Pick(99))});
    }
    if (Register == ToLocal)
      return Variables.at(Pick(Variables.size()));
    if (Register == ToArray) {
      Id Base = Pick(2) == 0
                    ? Buffer
                    : Edits.emit(Out, OpCopyObject, M.typeOf(Buffer), {Buffer});
      // Mending has to tell apart access chains that differ only in opcode.
      return Edits.emit(Out,
                        Pick(2) == 0 ? OpAccessChain : OpInBoundsAccessChain,
                        Types[Register], {Base, number(0)});
    }
    Id Index = randomIndex(State, Out);
    if (Pick(3) == 0)
      return Edits.emit(Out, OpAccessChain, Types[Register],
                        {State[ToArray], Index});
    return Edits.emit(Out, OpAccessChain, Types[Register],
                      {Buffer, number(0), Index});
  }

  void mixIntoHash(Registers &State, Id Value, Words &Out) {
    Id Scaled = Edits.emit(Out, OpIMul, Word, {State[Hash], number(31)});
    State[Hash] = Edits.emit(Out, OpIAdd, Word, {Scaled, Value});
  }

  void record(Id Value, Words &Out) {
    Id Cell = Edits.emit(Out, OpAccessChain, Types[ToCell],
                         {Buffer, number(0), number(FirstAddedCell + 4)});
    appendInstruction(Out, OpStore, {Cell, Value});
  }

  void addCode(Node Block) {
    Words &Out = Edits.before(endOf(F.Blocks[Block]));
    Registers State{number(Pick(99))};
    if (Block == FirstNode) {
      for (size_t Register : {ToLocal, ToArray, ToCell})
        State.at(Register) = randomPointer(Register, State, Out);
    } else {
      for (Id &Phi : State)
        Phi = Added.freshId();
      AtStart.emplace_back(Block, State);
    }
    // Mixing in the branch condition makes the hash differ between lanes.
    if (const Instruction &End = F.Blocks[Block].terminator();
        End.is(OpBranchConditional))
      mixIntoHash(
          State,
          Edits.emit(Out, OpSelect, Word, {End[1], number(5), number(2)}), Out);
    for (uint32_t Remaining = Pick(4); Remaining != 0; --Remaining) {
      size_t Register = 1 + Pick(NumRegisters - 1);
      if (Pick(2) == 0 && Register != ToArray) {
        mixIntoHash(State, Edits.emit(Out, OpLoad, Word, {State.at(Register)}),
                    Out);
        appendInstruction(Out, OpStore, {State.at(Register), State[Hash]});
        record(State[Hash], Out);
        continue;
      }
      Id Other = randomPointer(Register, State, Out);
      State.at(Register) = Pick(2) == 0
                               ? Other
                               : Edits.emit(Out, OpSelect, Types.at(Register),
                                            {randomCondition(State, Out), Other,
                                             State.at(Register)});
    }
    AtEnd[Block] = State;
  }

  void writePhi(Node Block, size_t Register, Id Result) {
    SmallVector<uint32_t> Operands{Types.at(Register), Result};
    for (Node From : F.Graph.predecessors(Block))
      for (uint32_t Times = Pick(12) == 0 ? 2 : 1; Times != 0; --Times)
        Operands.append(
            {AtEnd[From].at(Register) != 0 ? AtEnd[From].at(Register) : Result,
             F.Blocks[From].Label});
    if (Node Stale = anyBlock();
        Pick(8) == 0 && !llvm::is_contained(F.Graph.predecessors(Block), Stale))
      Operands.append({AtEnd[Stale].at(Register), F.Blocks[Stale].Label});
    appendInstruction(Edits.after(labelOf(F.Blocks[Block])), OpPhi, Operands);
  }

  /// Uses a register from the end of one block in another, which that need not
  /// dominate. A variable records whether the definition has run.
  void addUndominatedUse() {
    Node From = anyBlock();
    Node To = anyBlock();
    Id HasRun = Edits.emit(Edits.after(labelOf(F.Blocks.front())), OpVariable,
                           Types[ToLocal], {Local, number(0)});
    size_t Register = std::array{Hash, ToLocal, ToCell}.at(Pick(3));
    Words &DefiningCode = Edits.before(endOf(F.Blocks[From]));
    Id Value = Edits.emit(DefiningCode, OpCopyObject, Types.at(Register),
                          {AtEnd[From].at(Register)});
    appendInstruction(DefiningCode, OpStore, {HasRun, number(1)});

    Words Use;
    Id IsDefined =
        Edits.emit(Use, OpIEqual, Added.boolType(),
                   {Edits.emit(Use, OpLoad, Word, {HasRun}), number(1)});
    Id Fallback = Register == Hash ? number(7)
                  : Register == ToLocal
                      ? Variables[0]
                      : Edits.emit(Use, OpAccessChain, Types[Register],
                                   {Buffer, number(0), number(FirstAddedCell)});
    Id Safe = Edits.emit(Use, OpSelect, Types.at(Register),
                         {IsDefined, Value, Fallback});
    record(Register == Hash ? Safe : Edits.emit(Use, OpLoad, Word, {Safe}),
           Use);
    Words &UsingCode = Edits.before(endOf(F.Blocks[To]));
    UsingCode.insert(Pick(2) == 0 ? UsingCode.begin() : UsingCode.end(),
                     Use.begin(), Use.end());
  }

  /// A second, boolean phi tells whether the lane came by a listed edge.
  void addPhiWithMissingEntries() {
    Node Block = anyBlock();
    if (Block == FirstNode)
      return;
    SmallVector<uint32_t> Values;
    SmallVector<uint32_t> Truths;
    for (Node From : F.Graph.predecessors(Block)) {
      bool IsListed = Pick(2) == 0 && AtEnd[From][Hash] != 0;
      if (IsListed)
        Values.append({AtEnd[From][Hash], F.Blocks[From].Label});
      Truths.append({Added.declare(IsListed ? OpConstantTrue : OpConstantFalse,
                                   Added.boolType(), {}),
                     F.Blocks[From].Label});
    }
    Words &Phis = Edits.after(labelOf(F.Blocks[Block]));
    Id Value = Edits.emit(Phis, OpPhi, Word, Values);
    Id IsDefined = Edits.emit(Phis, OpPhi, Added.boolType(), Truths);
    Words &Out = Edits.before(endOf(F.Blocks[Block]));
    record(Edits.emit(Out, OpSelect, Word, {IsDefined, Value, number(7)}), Out);
  }

  const Module &M;
  const Function &F;
  Patch &Edits;
  Additions &Added;
  RandomSource Pick;
  std::vector<Node> Order;
  Id Buffer;
  Id Word;
  /// The type of each register.
  Registers Types;
  std::array<Id, 3> Variables;
  /// How many variables have been declared among the added code.
  unsigned LateVariables = 0;
  /// The ids of each block's phis, and the registers at the end of each block.
  std::vector<std::pair<Node, Registers>> AtStart;
  std::vector<Registers> AtEnd;
};

} // namespace

Words addFlawedCode(const Words &Structured, SsaFlaws Ssa, RandomSource Pick) {
  Module M = llvm::cantFail(Module::parse(Structured));
  Patch Edits(M);
  for (const Function &F : M.functions())
    CodeAdder(M, F, Edits, Pick).run(Ssa);
  return llvm::cantFail(Edits.write());
}

/// May append a store with undefined ids, an unknown opcode, or a copy of one
/// of the function's instructions.
static void addGarbage(const Function &F, Words &Out, RandomSource Pick) {
  constexpr uint32_t Undefined = 4000000;
  const Instruction &Model = F.All[Pick(F.All.size())];
  uint32_t Kind = Pick(4);
  if (Kind == 0)
    appendInstruction(Out, OpStore, {Undefined, Undefined});
  else if (Kind == 1)
    appendInstruction(Out, static_cast<Op>(0xFFF0), {1, 2});
  else if (Model.InBlock != NoNode && !Model.is(OpLabel) &&
           !isMerge(Model.opcode()))
    llvm::append_range(Out, Model.words());
}

Words addFlawedLayout(const Words &Binary, RandomSource Pick) {
  Module M = llvm::cantFail(Module::parse(Binary));
  Words Out(M.words().data(), M.functions().front().All.front().Begin);
  for (const Function &F : M.functions()) {
    Out.insert(Out.end(), F.Head.front().Begin, F.Head.back().words().end());
    std::vector<BasicBlock> Blocks = F.Blocks;
    for (size_t Index = Pick(2) == 0 ? 1 : Blocks.size(); Index < Blocks.size();
         ++Index)
      std::swap(Blocks[Index], Blocks[1 + Pick(Index)]);
    for (const BasicBlock &Block : Blocks) {
      Out.insert(Out.end(), labelOf(Block).Begin,
                 Block.terminator().words().end());
      if (Pick(16) == 0)
        addGarbage(F, Out, Pick);
      if (Pick(24) != 0)
        continue;
      appendInstruction(Out, OpLabel, {Out[BoundWord]++});
      addGarbage(F, Out, Pick);
      if (Pick(2) == 0)
        appendInstruction(Out, OpBranch, {Blocks[Pick(Blocks.size())].Label});
    }
    appendInstruction(Out, OpFunctionEnd, {});
  }
  return Out;
}

} // namespace structurize::test
