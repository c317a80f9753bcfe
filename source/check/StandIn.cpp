// A structured function is copied. Any other has its reachable code laid in a
// row, in reverse postorder, where each definition still dominates its uses.
// What cannot stand in a row follows it, in blocks that nothing reaches: the
// instructions that end the function, a loop for each loop control, and the
// labels that have decorations.

#include "check/StandIn.h"

#include "check/Structure.h"
#include "meaning/CallGraph.h"
#include "meaning/Types.h"

namespace structurize {
namespace {

class StandInWriter {
public:
  explicit StandInWriter(const Module &M)
      : M(M), Decorated(M), Types(M, Decorated), Calls(M), Bound(M.bound()),
        IsLeftOut(M.bound()) {}

  StandIn run() {
    std::vector<std::vector<Node>> Orders;
    for (const Function &F : M.functions())
      Orders.push_back(plan(F));
    Done.Binary = M.words().take_front(HeaderWords).vec();
    for (const Instruction *I = M.instructions().begin();
         I != M.instructions().end(); ++I) {
      if (I->is(Op::OpLabel) && !Orders[I->InFunction].empty()) {
        const Function &F = M.functions()[I->InFunction];
        writeRow(F, Orders[I->InFunction]);
        I = &F.All.back();
      }
      copy(*I);
    }
    Done.Binary[BoundWord] = Bound;
    return std::move(Done);
  }

private:
  /// Empty for a function that is copied.
  std::vector<Node> plan(const Function &F) {
    if (!findBrokenRule(M, F, Calls.reconvergesMaximally(F)))
      return {};
    std::vector<Node> Order = reversePostorder(F.Graph);
    for (const Instruction &I : F.All.drop_front(F.Head.size()))
      IsLeftOut.set(I.Result);
    for (Node Block : Order)
      for (const Instruction &I : F.Blocks[Block].Body)
        IsLeftOut.reset(I.Result);
    for (const BasicBlock &Block : F.Blocks)
      IsLeftOut[Block.Label] = Decorated.of(Block.Label).empty();
    return Order;
  }

  void write(const Instruction &Origin, Op Opcode,
             ArrayRef<uint32_t> Operands) {
    appendInstruction(Done.Binary, Opcode, Operands);
    Done.Origins.push_back(&Origin);
  }

  void copy(const Instruction &I) {
    auto Survives = [&](Id Own) { return Own == 0 || !IsLeftOut[Own]; };
    size_t Start = Done.Binary.size();
    copyGlobal(I, Survives, Done.Binary);
    if (Done.Binary.size() != Start)
      Done.Origins.push_back(&I);
    // These alone may name a label.
    if (isNonSemantic(M, I) && I.InFunction != NoNode)
      for (uint16_t Word : M.idOperands(I))
        if (!Survives(I.id(Word)))
          Done.Binary[Start + Word] = Current;
  }

  Id freshId() { return std::exchange(Bound, Bound + 1); }
  void open(const Instruction &Origin, Id Label) {
    write(Origin, Op::OpLabel, {Current = Label});
  }

  /// The validator's rules for a phi go by its type, and for a pointer by where
  /// its values point. Any other phi stands as a copy of one value.
  void writePhi(const Function &F, const Instruction &Phi,
                const Table<Node, bool> &IsWritten) {
    size_t Word = 3;
    while (!IsWritten[M.block(F, Phi.id(Word + 1))])
      Word += 2;
    if (passageOf(Types.kind(Phi.Type)).isFree())
      return write(Phi, Op::OpCopyObject, {Phi.Type, Phi.Result, Phi[Word]});
    Id Label = freshId();
    SmallVector<uint32_t> Operands{Phi.Type, Phi.Result, Phi[Word], Current};
    // Maximal reconvergence would not let the block have more predecessors.
    if (Types.kind(Phi.Type) == TypeKind::VariablePointer &&
        !Calls.reconvergesMaximally(F))
      for (size_t Other = 3; Other < Phi.size(); Other += 2)
        if (Other != Word && !IsLeftOut[Phi[Other]]) {
          Operands.append({Phi[Other], freshId()});
          Ways.push_back({&Phi, Id(Operands.back()), Label});
        }
    write(Phi, Op::OpBranch, {Label});
    open(Phi, Label);
    write(Phi, Op::OpPhi, Operands);
  }

  void writeRow(const Function &F, ArrayRef<Node> Order) {
    Table<Node, bool> IsWritten(F.Blocks.size());
    std::vector<const Instruction *> Later;
    open(F.All.front(), F.Blocks[FirstNode].Label);
    for (Node Block : Order) {
      for (const Instruction &I : F.Blocks[Block].Body)
        if (I.is(Op::OpPhi))
          writePhi(F, I, IsWritten);
        else if (isTerminator(I.opcode()) ? !isBranch(I.opcode())
                                          : I.is(Op::OpLoopMerge) && I[3] != 0)
          Later.push_back(&I);
        else if (!isBranch(I.opcode()) && !declaresConstruct(I.opcode()))
          copy(I);
      IsWritten[Block] = true;
    }
    write(F.All.back(), Op::OpUnreachable, {});
    for (auto [Phi, From, To] : std::exchange(Ways, {})) {
      open(*Phi, From);
      write(*Phi, Op::OpBranch, {To});
    }
    for (const Instruction *I : Later)
      writeApart(*I);
    for (const BasicBlock &Block : llvm::drop_begin(F.Blocks))
      if (!IsLeftOut[Block.Label]) {
        open(F.All.back(), Block.Label);
        write(F.All.back(), Op::OpUnreachable, {});
      }
  }

  void writeApart(const Instruction &I) {
    open(I, freshId());
    if (!I.is(Op::OpLoopMerge))
      return copy(I);
    SmallVector<uint32_t> Operands{freshId(), Current};
    llvm::append_range(Operands, I.words().drop_front(3));
    write(I, Op::OpLoopMerge, Operands);
    write(I, Op::OpBranch, {Current});
    open(I, Id(Operands[0]));
    write(I, Op::OpUnreachable, {});
  }

  /// A block that brings a phi one more of its values.
  struct Way {
    const Instruction *Phi;
    Id From;
    Id To;
  };

  const Module &M;
  Decorations Decorated;
  TypeClasses Types;
  CallGraph Calls;
  Id Bound;
  Id Current;
  BitVector IsLeftOut;
  std::vector<Way> Ways;
  StandIn Done;
};

} // namespace

StandIn withoutStructure(const Module &M) { return StandInWriter(M).run(); }

} // namespace structurize
