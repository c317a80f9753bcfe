// Flattens each function whose control flow this folder has found valid, and
// copies any other. The validator holds unreachable code to every rule about
// instructions, but to no rule of dominance. So we keep the first block, which
// has the variables, and put the code of all others into one unreachable loop:
//
//     %first:  its code; OpUnreachable
//     %start:  OpBranch %header                    nothing branches here
//     %header: the phis of all blocks; OpLoopMerge %merge %code; OpBranch %code
//     %code:   the code of all other blocks, in order; OpBranch %header
//     %merge:  OpUnreachable
//
// After that comes a block for each distinct terminator and merge instruction,
// so that the validator sees their operands, and an empty one for each label
// that has a decoration.
//
// The loop is there for the phis. They stay phis, because some rules look at
// the users of a value, and the back edge lets them name values that are
// defined after them. The header has two predecessors, so a wider phi becomes a
// tree:
//
//     %p = OpPhi %a %b %c    =>    %t = OpPhi %a %b;  %p = OpPhi %c %t

#include "spirv/check/StandIn.h"

#include "spirv/check/BlockRules.h"
#include "spirv/check/Structure.h"
#include "spirv/meaning/CallGraph.h"
#include "spirv/meaning/Types.h"

#include <set>

namespace structurize {

using spirv_structurize::Limit;
using spirv_structurize::ValidatorOptions;

class StandIn::Writer {
public:
  Writer(const Module &M, unsigned MaxDepth, UnstructuredFunctions Treatment,
         StandIn &Out)
      : M(M), MaxDepth(MaxDepth), Treatment(Treatment), Out(Out), Decorated(M),
        Types(M, Decorated), Calls(M), Bound(M.bound()), IsLeftOut(M.bound()),
        IsUsedInPhi(M.bound()) {}

  void run() {
    std::vector<FlatLayout> Layouts;
    for (const Function &F : M.functions())
      Layouts.push_back(plan(F));
    Out.Binary.reserve(M.words().size());
    llvm::append_range(Out.Binary, M.words().take_front(HeaderWords));
    for (const Instruction *I = M.instructions().begin();
         I != M.instructions().end(); ++I) {
      if (I->is(Op::OpLabel) && !Layouts[I->InFunction].Order.empty()) {
        const Function &F = M.functions()[I->InFunction];
        writeFlattened(F, Layouts[I->InFunction]);
        I = &F.All.back();
      }
      copy(*I);
    }
    Out.Binary[BoundWord] = Bound;
  }

private:
  struct FlatLayout {
    /// The blocks whose code is written, in order. Empty for a function that is
    /// copied.
    std::vector<Node> Order;
    bool IsStructured = true;
  };

  FlatLayout plan(const Function &F) {
    FlatLayout Layout{{}, !findBrokenRule(M, F, Calls.reconvergesMaximally(F))};
    if (F.Blocks.size() < 2 && Layout.IsStructured)
      return Layout;
    if (Layout.IsStructured && obeysBlockRules(M, F, MaxDepth)) {
      llvm::append_range(Layout.Order, F.Graph.nodes());
    } else if (!Layout.IsStructured &&
               Treatment == UnstructuredFunctions::Flatten) {
      Layout.Order = reversePostorder(F.Graph);
      leaveOutUnreachable(F, Layout.Order);
    }
    if (!Layout.Order.empty())
      for (const BasicBlock &Block : llvm::drop_begin(F.Blocks))
        IsLeftOut[Block.Label] = Decorated.of(Block.Label).empty();
    return Layout;
  }

  void leaveOutUnreachable(const Function &F, ArrayRef<Node> Reachable) {
    for (const Instruction &I : F.All.drop_front(F.Head.size() + 1))
      if (I.Result != 0)
        IsLeftOut.set(I.Result);
    for (Node Block : Reachable)
      for (const Instruction &I : F.Blocks[Block].Body)
        IsLeftOut.reset(I.Result);
  }

  void noteOrigin(const Instruction &Origin) {
    Out.Origins.push_back(&Origin - M.instructions().data());
  }

  void write(const Instruction &Origin, Op Opcode,
             ArrayRef<uint32_t> Operands) {
    appendInstruction(Out.Binary, Opcode, Operands);
    noteOrigin(Origin);
  }

  void copy(const Instruction &I) {
    size_t Start = Out.Binary.size();
    // A name is kept even if its target is left out, since it may be misplaced.
    // A non-semantic instruction may refer to a label that is left out. In
    // both, the id of the function takes the place of such an id.
    if (I.is(Op::OpName) || isNonSemantic(M, I)) {
      llvm::append_range(Out.Binary, I.words());
      for (uint16_t Word : M.idOperands(I))
        if (IsLeftOut[I[Word]])
          Out.Binary[Start + Word] =
              M.functions()[M.definition(I.id(Word))->InFunction].Result;
    } else {
      copyGlobal(I, [&](Id Target) { return !IsLeftOut[Target]; }, Out.Binary);
    }
    if (Out.Binary.size() != Start)
      noteOrigin(I);
  }

  Id freshId() { return std::exchange(Bound, Bound + 1); }

  void writeEmptyBlock(const Instruction &Origin, Id Label) {
    write(Origin, Op::OpLabel, {Label});
    write(Origin, Op::OpUnreachable, {});
  }

  void writeFlattened(const Function &F, const FlatLayout &Layout) {
    const Instruction &End = F.All.back();
    write(End, Op::OpLabel, {F.Blocks[FirstNode].Label});
    writeCode(F.Blocks[FirstNode]);
    write(End, Op::OpUnreachable, {});

    Id Start = freshId(), Header = freshId(), Code = freshId();
    Id Merge = freshId();
    write(End, Op::OpLabel, {Start});
    for (Node Block : Layout.Order)
      if (F.Graph.predecessors(Block).empty())
        for (const Instruction &I : F.Blocks[Block].Body)
          if (I.is(Op::OpPhi))
            copy(I);
    write(End, Op::OpBranch, {Header});
    write(End, Op::OpLabel, {Header});
    for (Node Block : Layout.Order)
      if (!F.Graph.predecessors(Block).empty())
        for (const Instruction &I : F.Blocks[Block].Body)
          if (I.is(Op::OpPhi))
            writePhi(I, Start, Code);
    write(End, Op::OpLoopMerge, {Merge, Code, 0});
    write(End, Op::OpBranch, {Code});
    write(End, Op::OpLabel, {Code});
    for (Node Block : llvm::drop_begin(Layout.Order))
      writeCode(F.Blocks[Block]);
    write(End, Op::OpBranch, {Header});
    writeEmptyBlock(End, Merge);

    WrittenSignatures.clear();
    for (Node Block : Layout.Order)
      writeEnding(F.Blocks[Block], Layout.IsStructured);
    for (const BasicBlock &Block : llvm::drop_begin(F.Blocks))
      if (!IsLeftOut[Block.Label])
        writeEmptyBlock(End, Block.Label);
    if (Layout.IsStructured)
      for (const Instruction &I : F.All.drop_front(F.Head.size()).drop_back())
        if (I.InBlock == NoNode)
          copy(I);
  }

  void writeCode(const BasicBlock &Block) {
    for (const Instruction &I : Block.Body.drop_back())
      if (!I.is(Op::OpPhi) && !isMerge(I.opcode()))
        copy(I);
  }

  void writePhi(const Instruction &Phi, Id FirstParent, Id SecondParent) {
    // The rules for a pointer follow each of a phi's values, so those all stay.
    // A plain value needs to be the operand of only one phi.
    bool IsPlainValue = carryRulesOf(Types.kind(Phi.Type)).alwaysFitsPhi();
    SmallVector<uint32_t> Values;
    for (size_t Word = 3; Word < Phi.size(); Word += 2)
      if (uint32_t Value = Phi[Word];
          !IsLeftOut[Value] && !(IsPlainValue && IsUsedInPhi[Value])) {
        IsUsedInPhi.set(Value);
        Values.push_back(Value);
      }
    auto Join = [&](Id Result, uint32_t First, uint32_t Second) {
      write(Phi, Op::OpPhi,
            {Phi.Type, Result, First, FirstParent, Second, SecondParent});
    };
    if (Values.empty())
      return Join(Phi.Result, Phi.Result, Phi.Result);
    size_t Next = 0;
    for (; Values.size() - Next > 2; Next += 2) {
      Values.push_back(freshId());
      Join(Id(Values.back()), Values[Next], Values[Next + 1]);
    }
    Join(Phi.Result, Values[Next], Values.back());
  }

  /// Appends all of a merge instruction or a terminator that can still matter
  /// to the validator. Its labels and the value that it tests have been checked
  /// here, so each is replaced by its type. Instructions with equal signatures
  /// need to be validated only once.
  void appendSignature(const Instruction &I, Words &Into) const {
    size_t Start = Into.size();
    llvm::append_range(Into, I.words());
    if (!isMerge(I.opcode()) && !isBranch(I.opcode()))
      return;
    for (uint16_t Word : M.idOperands(I))
      if (const Instruction *Used = M.definition(I.id(Word));
          !Used || Used->InFunction != NoNode)
        Into[Start + Word] = Used ? Used->Type : NoId;
    // Only a literal that is narrower than its words can be malformed.
    if (I.is(Op::OpSwitch) && (*M.definition(M.typeOf(I.id(1))))[2] % 32 == 0)
      std::fill(Into.begin() + Start + 2, Into.end(), 0);
  }

  /// Of an unstructured function, only the terminators that end it and the loop
  /// merges are written. Rebuilding would replace its branches, and keep of its
  /// merges only the controls.
  void writeEnding(const BasicBlock &Block, bool IsStructured) {
    const Instruction &Terminator = Block.terminator();
    const Instruction *Merge = Block.Merge;
    if (!isBranch(Terminator.opcode()) || IsStructured)
      writeInNewBlock(IsStructured ? Merge : nullptr, &Terminator);
    if (!IsStructured && Merge && Merge->is(Op::OpLoopMerge))
      writeInNewBlock(Merge, nullptr);
  }

  /// Writes a block that ends in these two instructions, with fresh labels,
  /// unless the function already has one with the same signature.
  void writeInNewBlock(const Instruction *Merge,
                       const Instruction *Terminator) {
    assert((Merge || Terminator) && "there must be something to write");
    Signature.clear();
    for (const Instruction *I : {Merge, Terminator})
      if (I)
        appendSignature(*I, Signature);
    if (!WrittenSignatures.insert(Signature).second)
      return;
    const Instruction &Origin = Terminator ? *Terminator : *Merge;
    write(Origin, Op::OpLabel, {freshId()});
    if (!Merge && !isBranch(Terminator->opcode()))
      return copy(*Terminator);
    Id Taken = freshId(), After = freshId();
    auto Relabel = [&](const Instruction &I, ArrayRef<uint16_t> Labels,
                       Id First, Id Others) {
      size_t Start = Out.Binary.size();
      copy(I);
      for (uint16_t Word : Labels)
        Out.Binary[Start + Word] = Word == Labels.front() ? First : Others;
    };
    if (Merge)
      Relabel(*Merge, M.idOperands(*Merge), After, Taken);
    if (Terminator)
      Relabel(
          *Terminator,
          M.idOperands(*Terminator).drop_front(M.inputs(*Terminator).size()),
          Taken, After);
    else
      write(Origin, Op::OpBranch, {Taken});
    writeEmptyBlock(Origin, Taken);
    writeEmptyBlock(Origin, After);
  }

  const Module &M;
  unsigned MaxDepth;
  UnstructuredFunctions Treatment;
  StandIn &Out;
  Decorations Decorated;
  TypeClasses Types;
  CallGraph Calls;
  /// The labels and the unreachable values that the stand-in does not define.
  Id Bound;
  BitVector IsLeftOut;
  BitVector IsUsedInPhi;
  Words Signature;
  std::set<Words> WrittenSignatures;
};

StandIn::StandIn(const Module &M, const ValidatorOptions &Options,
                 UnstructuredFunctions Treatment) {
  Writer(M, limitOf(Options, Limit::ControlFlowNestingDepth, limits::Nesting),
         Treatment, *this)
      .run();
}

std::optional<ValidatorDiagnostic>
StandIn::validate(ValidatorOptions Options) const {
  Options.limits[Limit::IdBound] = NoLimit;
  std::optional<ValidatorDiagnostic> Diagnostic =
      structurize::validate(Binary, Options);
  if (Diagnostic)
    Diagnostic->Instruction = Diagnostic->Instruction - 1 < Origins.size()
                                  ? Origins[Diagnostic->Instruction - 1] + 1
                                  : 0;
  return Diagnostic;
}

} // namespace structurize
