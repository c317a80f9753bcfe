// Flattens each function whose control flow spirv/check has found valid, and
// copies any other. The validator holds unreachable code to every rule about
// instructions, but to no rule of dominance. So we keep the first block, which
// has the variables, and put the code of all others into one unreachable loop:
//
//     %first:  its code; OpUnreachable
//     %start:  OpBranch %code                      nothing branches here
//     %code:   the phis of all blocks; the code of all other blocks, in order;
//              OpLoopMerge %merge %code; OpBranch %code
//     %merge:  one of the terminators that end the function
//
// After that comes a block for each other distinct terminator and merge
// instruction, so that the validator sees their operands, and an empty one for
// each label that has a decoration. Most branches and merges are judged alike
// in any function, so the module needs only one of each kind. A function of one
// block keeps its shape.
//
// The loop is there only if the function has phis. They stay phis, because some
// rules look at the users of a value, and the back edge lets them name values
// that are defined after them. The loop has two predecessors, so a wider phi
// becomes a tree:
//
//     %p = OpPhi %a %b %c    =>    %t = OpPhi %a %b;  %p = OpPhi %c %t

#include "spirv/validate/FlatModule.h"

#include "spirv/meaning/Grammar.h"
#include "spirv/meaning/Operations.h"
#include "spirv/meaning/Types.h"

#include <set>

namespace structurize {

namespace {

class FlatWriter {
public:
  FlatWriter(const Module &M, const FlatLayout &Layout, const Shortening &Short)
      : M(M), Layout(Layout), Short(Short), Types(M, Decorations(M)),
        Bound(M.bound() + Short.Relayed.Relays.size()), IsLeftOut(M.bound()) {}

  FlatModule run() {
    for (const Function &F : M.functions())
      if (!Layout.of(F).IsCopied)
        findLeftOut(F);
    llvm::append_range(Out.Binary, M.words().take_front(HeaderWords));
    ArrayRef<Id> ToNumber = Short.Names.Numbered;
    for (const Instruction *I = M.instructions().begin();
         I != M.instructions().end(); ++I) {
      if (!ToNumber.empty() && followsNames(*I))
        for (Id Target : std::exchange(ToNumber, {}))
          writeNumberAsName(Target);
      const Function *F =
          I->InFunction == NoNode ? nullptr : &M.functions()[I->InFunction];
      if (F && I->is(Op::OpLabel) && !Layout.of(*F).IsCopied) {
        writeFlattened(*F);
        I = &F->All.back();
      }
      copy(*I);
      if (I->is(Op::OpFunctionEnd) && F == &M.functions().back())
        for (auto [Number, Relay] : llvm::enumerate(Short.Relayed.Relays))
          writeRelay(M.bound() + Number, Relay);
    }
    Out.Binary[BoundWord] = Bound;
    return std::move(Out);
  }

private:
  void findLeftOut(const Function &F) {
    for (const Instruction &I : F.All.drop_front(F.Head.size() + 1))
      if (I.Result != 0 && I.InBlock != NoNode)
        IsLeftOut[I.Result] =
            !I.is(Op::OpLabel) || !Layout.isDecorated(I.Result);
      else if (I.Result != 0)
        IsLeftOut[I.Result] = !Layout.of(F).IsStructured;
    for (Node Block : Layout.of(F).Order)
      for (const Instruction &I : F.Blocks[Block].Body)
        if (!Short.Repeated.representative(I))
          IsLeftOut.reset(I.Result);
  }

  /// The id that the stand-in uses in the place of Value.
  Id substitute(Id Value) const {
    const Instruction *Used = M.definition(Value);
    const Instruction *Earlier =
        Used ? Short.Repeated.representative(*Used) : nullptr;
    return Earlier ? Earlier->Result : Value;
  }

  void noteOrigin(const Instruction &Origin) {
    Out.Origins.push_back(&Origin - M.instructions().data() + 1);
  }

  void write(const Instruction &Origin, Op Opcode,
             ArrayRef<uint32_t> Operands) {
    appendInstruction(Out.Binary, Opcode, Operands);
    noteOrigin(Origin);
  }

  /// Writes an instruction that stands for none of the module.
  void add(Op Opcode, ArrayRef<uint32_t> Operands) {
    appendInstruction(Out.Binary, Opcode, Operands);
    Out.Origins.push_back(0);
  }

  static bool isName(const Instruction &I) {
    return I.is(Op::OpName) || I.is(Op::OpMemberName);
  }

  /// Whether I belongs to a later section of the module than the names.
  static bool followsNames(const Instruction &I) {
    return I.is(Op::OpModuleProcessed) || declaresType(I.opcode()) ||
           classOf(I.opcode()) == InstructionClass::Annotation;
  }

  void writeNumberAsName(Id Target) {
    SmallVector<uint32_t> Operands{Target};
    appendString(Operands, std::to_string(Target));
    add(Op::OpName, Operands);
  }

  /// All that can be wrong with the name of a defined id is its place. That is
  /// right if it is right for a name directly before it.
  bool mayOmitName(const Instruction &Name) const {
    return &Name != M.instructions().begin() && isName(*(&Name - 1)) &&
           (IsLeftOut[Name[1]] || Short.Names.Repeated.contains(&Name));
  }

  void copy(const Instruction &I) {
    if (Short.Repeated.representative(I) ||
        (I.is(Op::OpName) && mayOmitName(I)))
      return;
    size_t Start = Out.Binary.size();
    if (isDecoration(I.opcode()) || I.is(Op::OpGroupDecorate)) {
      copyGlobal(I, [&](Id Target) { return !IsLeftOut[Target]; }, Out.Binary);
      if (Out.Binary.size() != Start)
        noteOrigin(I);
      return;
    }
    llvm::append_range(Out.Binary, I.words());
    noteOrigin(I);
    // A name or a non-semantic instruction may refer to a label that is left
    // out. The id of the function takes its place.
    bool MayNameLabel = I.is(Op::OpName) || isNonSemantic(M, I);
    for (uint16_t Word : M.idOperands(I)) {
      Id Used = substitute(I.id(Word));
      Out.Binary[Start + Word] =
          MayNameLabel && IsLeftOut[Used]
              ? M.functions()[M.definition(Used)->InFunction].Result
              : Used;
    }
    if (auto It = Short.Relayed.RelayOfCall.find(&I);
        It != Short.Relayed.RelayOfCall.end())
      Out.Binary[Start + 3] = M.bound() + It->second;
  }

  void writeRelay(Id Result, const RelayPlan::Relay &Relay) {
    Id ResultType = Relay.Model->Type, FunctionType = Relay.Model->id(4);
    add(Op::OpFunction, {ResultType, Result, 0, FunctionType});
    SmallVector<uint32_t> Call{ResultType, NoId, NoId};
    for (Id Type : M.definition(FunctionType)->ids(3))
      add(Op::OpFunctionParameter, {Type, Call.emplace_back(freshId())});
    add(Op::OpLabel, {freshId()});
    for (Id Callee : Relay.Callees) {
      Call[1] = freshId();
      Call[2] = Callee;
      add(Op::OpFunctionCall, Call);
    }
    add(Op::OpUnreachable, {});
    add(Op::OpFunctionEnd, {});
  }

  Id freshId() { return std::exchange(Bound, Bound + 1); }

  void writeEmptyBlock(const Instruction &Origin, Id Label) {
    write(Origin, Op::OpLabel, {Label});
    write(Origin, Op::OpUnreachable, {});
  }

  void writeFlattened(const Function &F) {
    const auto &[Order, IsCopied, IsStructured] = Layout.of(F);
    const Instruction &End = F.All.back();
    const BasicBlock &First = F.Blocks[FirstNode];
    write(End, Op::OpLabel, {First.Label});
    writeCode(First);
    if (F.Blocks.size() == 1 && F.Graph.arcCount() == 0 && !First.Merge) {
      copy(First.terminator());
    } else {
      write(End, Op::OpUnreachable, {});
      writeOtherBlocks(F, Order);
      const Node *Exit = llvm::find_if(ArrayRef(Order), [&](Node Block) {
        return !isBranch(F.Blocks[Block].terminator().opcode());
      });
      if (Exit == ArrayRef(Order).end()) {
        write(End, Op::OpUnreachable, {});
      } else {
        isNewEnding(nullptr, &F.Blocks[*Exit].terminator());
        copy(F.Blocks[*Exit].terminator());
      }
      for (Node Block : Order)
        writeEnding(F.Blocks[Block], IsStructured);
    }
    for (const BasicBlock &Block : llvm::drop_begin(F.Blocks))
      if (!IsLeftOut[Block.Label])
        writeEmptyBlock(End, Block.Label);
    if (IsStructured)
      for (const Instruction &I : F.All.drop_front(F.Head.size()).drop_back())
        if (I.InBlock == NoNode)
          copy(I);
  }

  /// Leaves the last block without a terminator.
  void writeOtherBlocks(const Function &F, ArrayRef<Node> Order) {
    // A phi without entries needs a block without predecessors.
    SmallVector<const Instruction *> Phis, EmptyPhis;
    for (Node Block : Order)
      for (const Instruction &I : F.Blocks[Block].Body)
        if (I.is(Op::OpPhi) && !Short.Repeated.representative(I))
          (F.Graph.predecessors(Block).empty() ? EmptyPhis : Phis)
              .push_back(&I);
    const Instruction &End = F.All.back();
    Id Start = freshId(), Code = freshId(), Merge = freshId();
    write(End, Op::OpLabel, {Start});
    for (const Instruction *Phi : EmptyPhis)
      copy(*Phi);
    if (!Phis.empty()) {
      write(End, Op::OpBranch, {Code});
      write(End, Op::OpLabel, {Code});
      UsedInPhi.clear();
      for (const Instruction *Phi : Phis)
        writePhi(*Phi, Start, Code);
    }
    for (Node Block : llvm::drop_begin(Order))
      writeCode(F.Blocks[Block]);
    if (!Phis.empty()) {
      write(End, Op::OpLoopMerge, {Merge, Code, 0});
      write(End, Op::OpBranch, {Code});
      write(End, Op::OpLabel, {Merge});
    }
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
      if (Id Value = substitute(Phi.id(Word));
          !IsLeftOut[Value] &&
          (!IsPlainValue || UsedInPhi.insert(Value).second))
        Values.push_back(Value);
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
    bool IsControl = isMerge(I.opcode()) || isBranch(I.opcode());
    // The rules for ending a function, or for using a global, may depend on the
    // function and its entry points.
    bool DependsOnFunction = !IsControl;
    for (uint16_t Word : M.idOperands(I)) {
      const Instruction *Used = M.definition(I.id(Word));
      if (!IsControl)
        Into[Start + Word] = substitute(I.id(Word));
      else if (!Used || Used->InFunction != NoNode)
        Into[Start + Word] = Used ? Used->Type : NoId;
      else
        DependsOnFunction = true;
    }
    // Only a literal that is narrower than its words can be malformed.
    if (I.is(Op::OpSwitch) && (*M.definition(M.typeOf(I.id(1))))[2] % 32 == 0)
      std::fill(Into.begin() + Start + 2, Into.end(), 0);
    Into.push_back(DependsOnFunction ? I.InFunction : NoNode);
  }

  /// Records the signature of these two, of which one may be null.
  bool isNewEnding(const Instruction *Merge, const Instruction *Terminator) {
    Signature.clear();
    for (const Instruction *I : {Merge, Terminator})
      if (I)
        appendSignature(*I, Signature);
    return WrittenSignatures.insert(Signature).second;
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
  /// unless the stand-in already has one with the same signature.
  void writeInNewBlock(const Instruction *Merge,
                       const Instruction *Terminator) {
    assert((Merge || Terminator) && "there must be something to write");
    if (!isNewEnding(Merge, Terminator))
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
  const FlatLayout &Layout;
  const Shortening &Short;
  TypeClasses Types;
  FlatModule Out;
  /// The relays take the first ids after those of the module.
  Id Bound;
  /// The labels, the repeats and the unreachable values, which the stand-in
  /// does not define.
  BitVector IsLeftOut;
  DenseSet<Id> UsedInPhi;
  Words Signature;
  std::set<Words> WrittenSignatures;
};

} // namespace

FlatModule writeFlatModule(const Module &M, const FlatLayout &Layout,
                           const Shortening &Short) {
  return FlatWriter(M, Layout, Short).run();
}

} // namespace structurize
