// Threads a few registers through every block of a function. Each block has a
// phi for each, may change them, and stores what they lead to.

#include "oracle/Flaws.h"

#include "mend/Patch.h"

#include <array>

namespace structurize::test {
namespace {

using enum spv::Op;

constexpr auto Local = static_cast<uint32_t>(spv::StorageClass::Function);

class CodeAdder {
public:
  CodeAdder(const Module &M, const Function &F, Patch &Edits, Picker Pick)
      : M(M), F(F), Edits(Edits), Added(Edits.added()), Pick(Pick),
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

  void run(bool BreaksSsa) {
    Words &First = Edits.after(labelOf(F.Blocks.front()));
    for (Id &Variable : Variables)
      Variable = Edits.emit(First, OpVariable, Types[ToLocal],
                            {Local, number(Pick(99))});
    for (Node Block : Order)
      addCode(Block);
    for (auto [Block, Phis] : AtStart)
      for (size_t Kind : llvm::seq<size_t>(Kinds))
        writePhi(Block, Kind, Phis.at(Kind));
    for (uint32_t Left = BreaksSsa ? 1 + Pick(3) : 0; Left != 0; --Left)
      addStrayUse();
    if (BreaksSsa)
      addPhiWithGaps();
  }

private:
  enum Kind : uint8_t { Hash, ToLocal, ToArray, ToCell, Kinds };
  using Registers = std::array<Id, Kinds>;

  Id number(uint32_t Value) { return Added.declare(OpConstant, Word, Value); }
  Node anyBlock() { return Order[Pick(Order.size())]; }

  Id coin(const Registers &Now, Words &Out) {
    Id Bit =
        Edits.emit(Out, OpBitwiseAnd, Word, {Now[Hash], number(1U << Pick(5))});
    return Edits.emit(Out, OpIEqual, Added.boolType(), {Bit, number(0)});
  }

  Id index(const Registers &Now, Words &Out) {
    if (Pick(3) == 0)
      return Added.declare(OpConstant,
                           Added.declare(OpTypeInt, NoId, {32, Pick(2)}),
                           FirstAddedCell + Pick(4));
    return Edits.emit(
        Out, OpBitwiseOr, Word,
        {Edits.emit(Out, OpBitwiseAnd, Word, {Now[Hash], number(3)}),
         number(FirstAddedCell)});
  }

  Id pointer(size_t Own, const Registers &Now, Words &Out) {
    // Each use of the register may need a case for each variable.
    if (Own == ToLocal && Pick(4) == 0 && !Out.empty() && LateVariables < 6) {
      ++LateVariables;
      return Edits.emit(Out, OpVariable, Types[Own], {Local, number(Pick(99))});
    }
    if (Own == ToLocal)
      return Variables.at(Pick(Variables.size()));
    if (Own == ToArray) {
      Id Base = Pick(2) == 0
                    ? Buffer
                    : Edits.emit(Out, OpCopyObject, M.typeOf(Buffer), {Buffer});
      // Another opcode makes another recipe.
      return Edits.emit(Out,
                        Pick(2) == 0 ? OpAccessChain : OpInBoundsAccessChain,
                        Types[Own], {Base, number(0)});
    }
    Id Index = index(Now, Out);
    if (Pick(3) == 0)
      return Edits.emit(Out, OpAccessChain, Types[Own], {Now[ToArray], Index});
    return Edits.emit(Out, OpAccessChain, Types[Own],
                      {Buffer, number(0), Index});
  }

  void stir(Registers &Now, Id Value, Words &Out) {
    Id Scaled = Edits.emit(Out, OpIMul, Word, {Now[Hash], number(31)});
    Now[Hash] = Edits.emit(Out, OpIAdd, Word, {Scaled, Value});
  }

  void record(Id Value, Words &Out) {
    Id Cell = Edits.emit(Out, OpAccessChain, Types[ToCell],
                         {Buffer, number(0), number(FirstAddedCell + 4)});
    appendInstruction(Out, OpStore, {Cell, Value});
  }

  void addCode(Node Block) {
    Words &Out = Edits.before(endOf(F.Blocks[Block]));
    Registers Now{number(Pick(99))};
    if (Block == FirstNode) {
      for (size_t Own : {ToLocal, ToArray, ToCell})
        Now.at(Own) = pointer(Own, Now, Out);
    } else {
      for (Id &Phi : Now)
        Phi = Added.freshId();
      AtStart.emplace_back(Block, Now);
    }
    // What decides a branch differs from lane to lane.
    if (const Instruction &End = F.Blocks[Block].terminator();
        End.is(OpBranchConditional))
      stir(Now, Edits.emit(Out, OpSelect, Word, {End[1], number(5), number(2)}),
           Out);
    for (uint32_t Left = Pick(4); Left != 0; --Left) {
      size_t Own = 1 + Pick(Kinds - 1);
      if (Pick(2) == 0 && Own != ToArray) {
        stir(Now, Edits.emit(Out, OpLoad, Word, {Now.at(Own)}), Out);
        appendInstruction(Out, OpStore, {Now.at(Own), Now[Hash]});
        record(Now[Hash], Out);
        continue;
      }
      Id Other = pointer(Own, Now, Out);
      Now.at(Own) = Pick(2) == 0
                        ? Other
                        : Edits.emit(Out, OpSelect, Types.at(Own),
                                     {coin(Now, Out), Other, Now.at(Own)});
    }
    AtEnd[Block] = Now;
  }

  void writePhi(Node Block, size_t Own, Id Result) {
    SmallVector<uint32_t> Operands{Types.at(Own), Result};
    for (Node From : F.Graph.predecessors(Block))
      for (uint32_t Times = Pick(12) == 0 ? 2 : 1; Times != 0; --Times)
        Operands.append(
            {AtEnd[From].at(Own) != 0 ? AtEnd[From].at(Own) : Result,
             F.Blocks[From].Label});
    if (Node Stale = anyBlock();
        Pick(8) == 0 && !llvm::is_contained(F.Graph.predecessors(Block), Stale))
      Operands.append({AtEnd[Stale].at(Own), F.Blocks[Stale].Label});
    appendInstruction(Edits.after(labelOf(F.Blocks[Block])), OpPhi, Operands);
  }

  /// Takes a register from the end of one block to the start or end of another.
  void addStrayUse() {
    Node From = anyBlock();
    Node To = anyBlock();
    Id HasRun = Edits.emit(Edits.after(labelOf(F.Blocks.front())), OpVariable,
                           Types[ToLocal], {Local, number(0)});
    size_t Own = std::array{Hash, ToLocal, ToCell}.at(Pick(3));
    Words &There = Edits.before(endOf(F.Blocks[From]));
    Id Value =
        Edits.emit(There, OpCopyObject, Types.at(Own), {AtEnd[From].at(Own)});
    appendInstruction(There, OpStore, {HasRun, number(1)});

    Words Use;
    Id IsDefined =
        Edits.emit(Use, OpIEqual, Added.boolType(),
                   {Edits.emit(Use, OpLoad, Word, {HasRun}), number(1)});
    Id Otherwise =
        Own == Hash ? number(7)
        : Own == ToLocal
            ? Variables[0]
            : Edits.emit(Use, OpAccessChain, Types[Own],
                         {Buffer, number(0), number(FirstAddedCell)});
    Id Safe =
        Edits.emit(Use, OpSelect, Types.at(Own), {IsDefined, Value, Otherwise});
    record(Own == Hash ? Safe : Edits.emit(Use, OpLoad, Word, {Safe}), Use);
    Words &Here = Edits.before(endOf(F.Blocks[To]));
    Here.insert(Pick(2) == 0 ? Here.begin() : Here.end(), Use.begin(),
                Use.end());
  }

  void addPhiWithGaps() {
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
  Picker Pick;
  std::vector<Node> Order;
  Id Buffer;
  Id Word;
  Registers Types;
  std::array<Id, 3> Variables;
  unsigned LateVariables = 0;
  std::vector<std::pair<Node, Registers>> AtStart;
  std::vector<Registers> AtEnd;
};

} // namespace

Words addFlawedCode(const Words &Structured, bool BreaksSsa, Picker Pick) {
  Module M = llvm::cantFail(Module::parse(Structured));
  Patch Edits(M);
  for (const Function &F : M.functions())
    CodeAdder(M, F, Edits, Pick).run(BreaksSsa);
  return llvm::cantFail(Edits.write());
}

/// An instruction of the function again, or one that nothing can read.
static void addGarbage(const Function &F, Words &Out, Picker Pick) {
  constexpr uint32_t Undefined = 4000000;
  const Instruction &Any = F.All[Pick(F.All.size())];
  uint32_t Kind = Pick(4);
  if (Kind == 0)
    appendInstruction(Out, OpStore, {Undefined, Undefined});
  else if (Kind == 1)
    appendInstruction(Out, static_cast<Op>(0xFFF0), {1, 2});
  else if (Any.InBlock != NoNode && !Any.is(OpLabel) && !isMerge(Any.opcode()))
    llvm::append_range(Out, Any.words());
}

Words addFlawedLayout(const Words &Binary, Picker Pick) {
  Module M = llvm::cantFail(Module::parse(Binary));
  Words Out(M.words().data(), M.functions().front().All.front().Begin);
  for (const Function &F : M.functions()) {
    Out.insert(Out.end(), F.Head.front().Begin, F.Head.back().words().end());
    std::vector<BasicBlock> Blocks = F.Blocks;
    for (size_t At = Pick(2) == 0 ? 1 : Blocks.size(); At < Blocks.size(); ++At)
      std::swap(Blocks[At], Blocks[1 + Pick(At)]);
    for (const BasicBlock &Own : Blocks) {
      Out.insert(Out.end(), labelOf(Own).Begin, Own.terminator().words().end());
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
