// A function whose flow check/ can vouch for is laid in a row. Any other is
// copied. The validator holds unreachable code to every rule of instructions
// and to no rule of dominance, so all but the first block is left unreachable:
//
//      first block         start --> phis --> code of the other blocks
//                                      ^--------'
//      exits, branches and decorated labels, each in blocks of their own
//
// Phis stay phis, with all their values, because some rules look at a value's
// users. A wide one becomes a tree of phis with two entries.

#include "check/StandIn.h"

#include "check/BlockRules.h"
#include "check/Structure.h"
#include "meaning/CallGraph.h"
#include "meaning/Types.h"

#include <set>

namespace structurize {

using spirv_structurize::Limit;
using spirv_structurize::ValidatorOptions;

class StandIn::Writer {
public:
  Writer(const Module &M, unsigned MaxDepth, Unstructured Treated,
         StandIn &Done)
      : M(M), MaxDepth(MaxDepth), Treated(Treated), Done(Done), Decorated(M),
        Types(M, Decorated), Calls(M), Bound(M.bound()), IsLeftOut(M.bound()),
        IsShownInPhi(M.bound()) {}

  void run() {
    std::vector<Row> Rows;
    for (const Function &F : M.functions())
      Rows.push_back(plan(F));
    Done.Binary.reserve(M.words().size());
    llvm::append_range(Done.Binary, M.words().take_front(HeaderWords));
    for (const Instruction *I = M.instructions().begin();
         I != M.instructions().end(); ++I) {
      if (I->is(Op::OpLabel) && !Rows[I->InFunction].Order.empty()) {
        const Function &F = M.functions()[I->InFunction];
        writeRow(F, Rows[I->InFunction]);
        I = &F.All.back();
      }
      copy(*I);
    }
    Done.Binary[BoundWord] = Bound;
  }

private:
  struct Row {
    /// Empty for a function that is copied.
    std::vector<Node> Order;
    bool IsStructured = true;
  };

  Row plan(const Function &F) {
    Row Own{{}, !findBrokenRule(M, F, Calls.reconvergesMaximally(F))};
    if (F.Blocks.size() < 2 && Own.IsStructured)
      return Own;
    if (Own.IsStructured && keepsBlockRules(M, F, MaxDepth)) {
      llvm::append_range(Own.Order, F.Graph.nodes());
    } else if (!Own.IsStructured && Treated == Unstructured::Forgiven) {
      Own.Order = reversePostorder(F.Graph);
      leaveOutUnreachable(F, Own.Order);
    }
    if (!Own.Order.empty())
      for (const BasicBlock &Block : llvm::drop_begin(F.Blocks))
        IsLeftOut[Block.Label] = Decorated.of(Block.Label).empty();
    return Own;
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
    Done.Origins.push_back(&Origin - M.instructions().data());
  }

  void write(const Instruction &Origin, Op Opcode,
             ArrayRef<uint32_t> Operands) {
    appendInstruction(Done.Binary, Opcode, Operands);
    noteOrigin(Origin);
  }

  void copy(const Instruction &I) {
    size_t Start = Done.Binary.size();
    // A name may be misplaced, so it stays. Non-semantic instructions alone may
    // name a label.
    if (I.is(Op::OpName) || isNonSemantic(M, I)) {
      llvm::append_range(Done.Binary, I.words());
      for (uint16_t Word : M.idOperands(I))
        if (IsLeftOut[I[Word]])
          Done.Binary[Start + Word] =
              M.functions()[M.definition(I.id(Word))->InFunction].Result;
    } else {
      copyGlobal(I, [&](Id Own) { return !IsLeftOut[Own]; }, Done.Binary);
    }
    if (Done.Binary.size() != Start)
      noteOrigin(I);
  }

  Id freshId() { return std::exchange(Bound, Bound + 1); }

  void writeEmptyBlock(const Instruction &Origin, Id Label) {
    write(Origin, Op::OpLabel, {Label});
    write(Origin, Op::OpUnreachable, {});
  }

  void writeRow(const Function &F, const Row &Own) {
    const Instruction &End = F.All.back();
    write(End, Op::OpLabel, {F.Blocks[FirstNode].Label});
    writeCode(F.Blocks[FirstNode]);
    write(End, Op::OpUnreachable, {});

    Id Start = freshId(), Header = freshId(), Code = freshId();
    Id Merge = freshId();
    write(End, Op::OpLabel, {Start});
    for (Node Block : Own.Order)
      if (F.Graph.predecessors(Block).empty())
        for (const Instruction &I : F.Blocks[Block].Body)
          if (I.is(Op::OpPhi))
            copy(I);
    write(End, Op::OpBranch, {Header});
    write(End, Op::OpLabel, {Header});
    for (Node Block : Own.Order)
      if (!F.Graph.predecessors(Block).empty())
        for (const Instruction &I : F.Blocks[Block].Body)
          if (I.is(Op::OpPhi))
            writePhi(I, Start, Code);
    write(End, Op::OpLoopMerge, {Merge, Code, 0});
    write(End, Op::OpBranch, {Code});
    write(End, Op::OpLabel, {Code});
    for (Node Block : llvm::drop_begin(Own.Order))
      writeCode(F.Blocks[Block]);
    write(End, Op::OpBranch, {Header});
    writeEmptyBlock(End, Merge);

    Shown.clear();
    for (Node Block : Own.Order)
      writeEnding(F.Blocks[Block], Own.IsStructured);
    for (const BasicBlock &Block : llvm::drop_begin(F.Blocks))
      if (!IsLeftOut[Block.Label])
        writeEmptyBlock(End, Block.Label);
    if (Own.IsStructured)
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
    // The rules for a pointer follow all of its values. For any other, one phi
    // among its users is as good as many.
    bool IsFree = passageOf(Types.kind(Phi.Type)).isFree();
    SmallVector<uint32_t> Values;
    for (size_t Word = 3; Word < Phi.size(); Word += 2)
      if (uint32_t Value = Phi[Word];
          !IsLeftOut[Value] && !(IsFree && IsShownInPhi[Value])) {
        IsShownInPhi.set(Value);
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

  /// What the validator can tell of a merge instruction or a terminator, now
  /// that check/ has judged its labels and the type that it tests.
  void appendEssence(const Instruction &I, Words &Into) const {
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

  /// Of an unstructured function, only exits and loop controls will be kept.
  void writeEnding(const BasicBlock &Block, bool IsStructured) {
    const Instruction &Last = Block.terminator();
    const Instruction *Merge = Block.Merge;
    if (!isBranch(Last.opcode()) || IsStructured)
      writeApart(IsStructured ? Merge : nullptr, &Last);
    if (!IsStructured && Merge && Merge->is(Op::OpLoopMerge))
      writeApart(Merge, nullptr);
  }

  /// Either may be null. Each pair is written once in a function.
  void writeApart(const Instruction *Merge, const Instruction *Last) {
    Essence.clear();
    for (const Instruction *I : {Merge, Last})
      if (I)
        appendEssence(*I, Essence);
    if (!Shown.insert(Essence).second)
      return;
    const Instruction &Origin = Last ? *Last : *Merge;
    write(Origin, Op::OpLabel, {freshId()});
    if (!Merge && !isBranch(Last->opcode()))
      return copy(*Last);
    Id Taken = freshId(), After = freshId();
    auto Relabel = [&](const Instruction &I, ArrayRef<uint16_t> Labels,
                       Id First, Id Others) {
      size_t Start = Done.Binary.size();
      copy(I);
      for (uint16_t Word : Labels)
        Done.Binary[Start + Word] = Word == Labels.front() ? First : Others;
    };
    if (Merge)
      Relabel(*Merge, M.idOperands(*Merge), After, Taken);
    if (Last)
      Relabel(*Last, M.idOperands(*Last).drop_front(M.inputs(*Last).size()),
              Taken, After);
    else
      write(Origin, Op::OpBranch, {Taken});
    writeEmptyBlock(Origin, Taken);
    writeEmptyBlock(Origin, After);
  }

  const Module &M;
  unsigned MaxDepth;
  Unstructured Treated;
  StandIn &Done;
  Decorations Decorated;
  TypeClasses Types;
  CallGraph Calls;
  Id Bound;
  BitVector IsLeftOut;
  BitVector IsShownInPhi;
  Words Essence;
  std::set<Words> Shown;
};

StandIn::StandIn(const Module &M, const ValidatorOptions &Options,
                 Unstructured Treated) {
  Writer(M, limitOf(Options, Limit::ControlFlowNestingDepth, limits::Nesting),
         Treated, *this)
      .run();
}

std::optional<Complaint> StandIn::validate(ValidatorOptions Options) const {
  Options.limits[Limit::IdBound] = NoLimit;
  std::optional<Complaint> Said = structurize::validate(Binary, Options);
  if (Said)
    Said->Instruction = Said->Instruction - 1 < Origins.size()
                            ? Origins[Said->Instruction - 1] + 1
                            : 0;
  return Said;
}

} // namespace structurize
