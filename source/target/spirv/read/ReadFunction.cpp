// Turns the words of a function into a flat spirv.func.
//
// Phis become block arguments, and each block starts with a structurize.label
// that keeps its id. Branches, returns, local variables and scalar arithmetic
// become ops of the spirv dialect, because the passes reason about them. Any
// other instruction becomes a structurize.inst, which holds its words and has
// an SSA operand for each value among them:
//
//      %5 = OpCompositeExtract %int %4 0
//
//      %5 = structurize.inst "CompositeExtract"(%4) words [81, 0, 0] at [1]
//
// Each op's location holds its result id and source line. MLIR's deserializer
// is not used, because it knows only part of SPIR-V and does not keep ids.

#include "target/spirv/read/ReadFunction.h"

#include "spirv/meaning/Operations.h"
#include "target/spirv/ir/Convergence.h"
#include "target/spirv/ir/Instructions.h"
#include "target/spirv/ir/Jumps.h"
#include "target/spirv/ir/Origins.h"
#include "target/spirv/read/RequiredOps.h"

namespace structurize {

namespace {

/// The value that one phi of a block takes from one predecessor. Entries sort
/// by predecessor, so that those of one edge are adjacent and in the phis'
/// order.
struct PhiEntry {
  Node From;
  unsigned PhiNumber = 0;
  Id Incoming;

  auto operator<=>(const PhiEntry &) const = default;
};

class FunctionReader {
public:
  FunctionReader(const Module &M, const Function &F, const TypeTable &Types,
                 const CallGraph &Calls, MLIRContext *Context)
      : M(M), F(F), Types(Types), Calls(Calls), Context(Context),
        Builder(Context), Blocks(F.Blocks.size()), Locals(F.All.size()),
        FirstPhiEntry(F.Blocks.size()),
        EmptyOrigin(OriginAttr::get(Context, 0, 0, 0, 0, 0)) {}

  FlatFunction run(ReadDetail Level) {
    createFunction();
    std::vector<Node> Order = reversePostorder(F.Graph);
    // Lifting may have to know whether lanes diverge in a cycle, and any
    // instruction could decide that.
    if (Level == ReadDetail::ForLifting &&
        !(Calls.convergenceOf(F).isSensitive() && hasCycle(Order)))
      Required.emplace(M, F, Order, Types, Calls, Result.Body);
    for (Node Index : Order)
      createBlock(Index);
    for (Node Index : Order)
      readBlock(Index);
    // MLIR allows no branch to an entry block, so if the first block is the
    // target of one, it has been given an entry block before it.
    if (Block &Entry = Result.Body.front(); Blocks[0] != &Entry) {
      Builder.setInsertionPointToEnd(&Entry);
      spirv::BranchOp::create(Builder, addedLocation(Context), Blocks[0]);
      hoistEntryInstructions(*Blocks[0], Entry);
    }
    SmallVector<Id> Ids(llvm::make_first_range(GlobalValues));
    for (const Instruction &I : F.All)
      Ids.push_back(I.Result);
    attachTraits(Result.Body, Types.decorations(), Ids);
    Result.Blocks = std::move(Blocks);
    return std::move(Result);
  }

private:
  bool hasCycle(ArrayRef<Node> Order) const {
    NodeSet IsVisited(F.Graph.size());
    return llvm::any_of(Order, [&](Node From) {
      IsVisited[From] = true;
      return llvm::any_of(F.Graph.successors(From),
                          [&](Node To) -> bool { return IsVisited[To]; });
    });
  }

  OriginAttr locate(Id ResultId) const {
    if (!CurrentLine)
      return ResultId == 0 ? EmptyOrigin
                           : OriginAttr::get(Context, ResultId, 0, 0, 0, 0);
    return OriginAttr::get(Context, ResultId, 0, (*CurrentLine)[1],
                           (*CurrentLine)[2], (*CurrentLine)[3]);
  }

  void trackLine(const Instruction &Marker) {
    CurrentLine = Marker.is(Op::OpLine) ? &Marker : nullptr;
  }

  Value &local(const Instruction &Definition) {
    return Locals[F.positionOf(Definition)];
  }

  void createFunction() {
    SmallVector<Type> ResultTypes;
    if (!M.definition(F.All.front().Type, Op::OpTypeVoid))
      ResultTypes.push_back(Types.typeOf(F.All.front().Type));
    auto Entry = std::make_unique<Block>();
    for (const Instruction &I : F.Head)
      if (I.is(Op::OpFunctionParameter))
        local(I) = Entry->addArgument(Types.typeOf(I.Type), locate(I.Result));
    std::string Name = printable(M.name(F.Result).split('(').first) + "_" +
                       std::to_string(F.Result);
    Result.Body = FuncOp::create(
        Builder, locate(F.Result), Name,
        Builder.getFunctionType(Entry->getArgumentTypes(), ResultTypes));
    Result.Body.getBody().push_back(Entry.release());
    if (Types.classes().hasPhysicalAddressing())
      Result.Body->setAttr(PhysicalAttribute, Builder.getUnitAttr());
  }

  /// A line marker may stand before the label that it applies to.
  void startLines(Node Index) {
    CurrentLine = nullptr;
    const Instruction *BeforeLabel = F.Blocks[Index].Body.data() - 2;
    while (BeforeLabel->IsBetweenBlocks)
      --BeforeLabel;
    if (Index != 0 && isLineMarker(BeforeLabel->opcode()))
      trackLine(*BeforeLabel);
  }

  void createBlock(Node Index) {
    bool IsEntry = Index == 0 && F.Graph.predecessors(FirstNode).empty();
    Block *NewBlock = IsEntry ? &Result.Body.front()
                              : Builder.createBlock(&Result.Body.getBody(),
                                                    Result.Body.end());
    Blocks[Index] = NewBlock;
    FirstPhiEntry[Index] = PhiEntries.size();
    startLines(Index);
    for (const Instruction &I : F.Blocks[Index].Body) {
      if (isLineMarker(I.opcode()))
        trackLine(I);
      if (!I.is(Op::OpPhi))
        continue;
      local(I) = NewBlock->addArgument(Types.typeOf(I.Type), locate(I.Result));
      for (size_t Word = 3; Word < I.size(); Word += 2)
        PhiEntries.push_back({M.block(F, I.id(Word + 1)),
                              NewBlock->getNumArguments(), I.id(Word)});
    }
    llvm::sort(llvm::drop_begin(PhiEntries, FirstPhiEntry[Index]));
  }

  /// Returns what the phis of To take from From, in the order of the phis.
  ArrayRef<PhiEntry> phiEntriesFor(Node From, Node To) const {
    ArrayRef<PhiEntry> Candidates =
        ArrayRef(PhiEntries).drop_front(FirstPhiEntry[To]);
    size_t NumPhis = Blocks[To]->getNumArguments();
    Candidates =
        Candidates.take_front(NumPhis * F.Graph.predecessors(To).size());
    return {llvm::lower_bound(Candidates, PhiEntry{From}), NumPhis};
  }

  void readBlock(Node Index) {
    const BasicBlock &Source = F.Blocks[Index];
    Builder.setInsertionPointToEnd(Blocks[Index]);
    LabelOp::create(Builder, Builder.getUnknownLoc(),
                    static_cast<int32_t>(Source.Label));
    startLines(Index);
    for (ArrayRef<Instruction> Rest = Source.Body; !Rest.empty();) {
      if (staysVerbatim(Rest.front())) {
        Rest = Rest.drop_front(readVerbatim(Rest));
        continue;
      }
      const Instruction &I = Rest.consume_front();
      if (isLineMarker(I.opcode()))
        trackLine(I);
      else if (isBranch(I.opcode()))
        readBranch(I);
      else if (!I.is(Op::OpPhi) && !declaresConstruct(I.opcode()))
        if (Operation *NewOp = readInstruction(I); I.Result != 0)
          local(I) = NewOp->getResult(0);
    }
  }

  bool staysVerbatim(const Instruction &I) const {
    return Required && !Required->needsOp(I) && !isLineMarker(I.opcode()) &&
           !declaresConstruct(I.opcode());
  }

  /// Reads the longest prefix of Code that one VerbatimOp can hold, and returns
  /// its length. Code ends in a terminator, which is never verbatim.
  size_t readVerbatim(ArrayRef<Instruction> Code) {
    assert(staysVerbatim(Code.front()) && "the prefix must not be empty");
    // Repair may rematerialize a value directly before a user, so such a user
    // has to start an op.
    auto UsesRematerialized = [&](const Instruction &I) {
      return llvm::any_of(M.idOperands(I), [&](uint16_t Word) {
        const Instruction &Used = *M.definition(I.id(Word));
        return Required->needsOperand(I, Used) &&
               Required->mayRematerialize(Used);
      });
    };
    size_t Count = 1;
    while (staysVerbatim(Code[Count]) && !UsesRematerialized(Code[Count]))
      ++Count;

    SmallVector<int32_t, 64> Encoded(Code[0].Begin, Code[Count].Begin);
    SmallVector<Value, 8> Operands;
    SmallVector<int32_t, 8> Slots;
    SmallVector<int32_t, 16> Ids;
    SmallVector<int32_t, 16> InnerIds;
    SmallVector<Type, 8> ResultTypes;
    for (const Instruction &I : Code.take_front(Count)) {
      for (uint16_t Word : M.idOperands(I))
        if (const Instruction &Used = *M.definition(I.id(Word));
            Required->needsOperand(I, Used)) {
          Operands.push_back(local(Used));
          Slots.push_back(I.Begin - Code[0].Begin + Word);
          Encoded[Slots.back()] = 0;
        }
      if (Required->needsValue(I))
        ResultTypes.push_back(Types.typeOf(I.Type));
      if (I.Result != 0)
        (Required->needsValue(I) ? Ids : InnerIds).push_back(I.Result);
    }
    Ids.append(InnerIds);
    auto Verbatim = VerbatimOp::create(Builder, locate(NoId), ResultTypes,
                                       Operands, Encoded, Slots, Ids);
    for (auto [Output, ResultId] : llvm::zip_first(Verbatim.getOutputs(), Ids))
      local(*M.definition(Id(ResultId))) = Output;
    return Count;
  }

  /// Returns null for an id that is not a value, such as a type or a function.
  Value valueOf(Id Used) {
    const Instruction &Definition = *M.definition(Used);
    if (Definition.Type == 0 || Definition.is(Op::OpFunction))
      return {};
    if (Definition.InFunction != NoNode)
      return local(Definition);
    if (M.definition(Definition.Type, Op::OpTypeVoid))
      return {};
    Value &Cached = GlobalValues[Used];
    if (!Cached)
      Cached = readGlobal(Definition);
    return Cached;
  }

  Value readGlobal(const Instruction &I) {
    OpBuilder Globals = builderAtStart(Result.Body.front());
    Type ResultType = Types.typeOf(I.Type);
    std::optional<uint64_t> Bits = M.scalarConstant(I.Result);
    if (!Bits || !isa<mlir::IntegerType>(ResultType))
      return GlobalOp::create(Globals, Globals.getUnknownLoc(), ResultType,
                              static_cast<int32_t>(I.Result));
    return spirv::ConstantOp::create(
        Globals, OriginAttr::get(Context, I.Result, 0, 0, 0, 0), ResultType,
        mlir::IntegerAttr::get(
            ResultType, APInt(ResultType.getIntOrFloatBitWidth(), *Bits)));
  }

  void readBranch(const Instruction &I) {
    Jumps Edges;
    for (Id Label : M.targets(I)) {
      Node To = M.block(F, Label);
      Edges.push_back({Blocks[To], {}});
      for (const PhiEntry &Entry : phiEntriesFor(I.InBlock, To))
        Edges.back().Arguments.push_back(valueOf(Entry.Incoming));
    }
    if (I.is(Op::OpBranch)) {
      spirv::BranchOp::create(Builder, locate(NoId), Edges[0].Target,
                              Edges[0].Arguments);
      return;
    }
    Value Tested = valueOf(I.id(1));
    if (I.is(Op::OpSwitch)) {
      SmallVector<APInt> Literals;
      for (auto [Literal, Label] : M.cases(I))
        Literals.emplace_back(Tested.getType().getIntOrFloatBitWidth(),
                              Literal);
      createSwitch(Builder, locate(NoId), Tested, Literals, Edges);
      return;
    }
    std::optional<std::pair<uint32_t, uint32_t>> Weights;
    if (I.size() == 6)
      Weights.emplace(I[4], I[5]);
    spirv::BranchConditionalOp::create(
        Builder, locate(NoId), Tested, Edges[0].Target, Edges[0].Arguments,
        Edges[1].Target, Edges[1].Arguments, Weights);
  }

  /// Creates the spirv dialect's op for an instruction whose operands are all
  /// values. Returns null if no op of that dialect fits.
  Operation *readNative(const Instruction &I, Location At, Type ResultType,
                        ValueRange Operands) {
    auto PointsTo = [&](Type Pointee) {
      auto Pointer = dyn_cast<spirv::PointerType>(Operands[0].getType());
      return Pointer && Pointer.getPointeeType() == Pointee;
    };
    switch (I.opcode()) {
    case Op::OpReturn:
      return spirv::ReturnOp::create(Builder, At);
    case Op::OpReturnValue:
      return spirv::ReturnValueOp::create(Builder, At, Operands[0]);
    case Op::OpKill:
      return spirv::KillOp::create(Builder, At);
    case Op::OpUndef:
      return spirv::UndefOp::create(Builder, At, ResultType);
    case Op::OpLoad:
      return PointsTo(ResultType)
                 ? spirv::LoadOp::create(Builder, At, Operands[0])
                 : nullptr;
    case Op::OpStore:
      return PointsTo(Operands[1].getType())
                 ? spirv::StoreOp::create(Builder, At, Operands[0], Operands[1])
                 : nullptr;
    default:
      return createNativeScalar(Builder, At, I.opcode(), ResultType, Operands);
    }
  }

  /// Returns the name for a generic op. It is that of the opcode, unless it has
  /// to record what only the rest of the module could tell.
  StringRef nameOf(const Instruction &I) const {
    if (isNonSemantic(M, I))
      return I.IsDebugInfo ? DebugInfoName : NonSemanticName;
    bool HidesExchange = (I.is(Op::OpFunctionCall) || I.is(Op::OpExtInst)) &&
                         Calls.convergenceOf(I).has(Convergence::Exchanges);
    return HidesExchange ? StringRef(ExchangeName) : opcodeName(I.opcode());
  }

  Operation *readInstruction(const Instruction &I) {
    size_t NumSkippedWords = I.Result != 0 ? 2 : 0;
    SmallVector<int32_t, 8> Encoded(I.words().drop_front(NumSkippedWords));
    Encoded[0] = static_cast<int32_t>(I.opcode());
    SmallVector<Value, 4> Operands;
    SmallVector<int32_t, 4> Slots;
    for (uint16_t Word : M.idOperands(I))
      if (Value Used = valueOf(I.id(Word))) {
        Operands.push_back(Used);
        Slots.push_back(static_cast<int32_t>(Word - NumSkippedWords));
        Encoded[Slots.back()] = 0;
      }

    Location At = locate(I.Result);
    Type ResultType = I.Result != 0 ? Types.typeOf(I.Type) : Type();
    if (Operands.size() + 1 == Encoded.size())
      if (Operation *Native = readNative(I, At, ResultType, Operands))
        return Native;
    constexpr auto Local = spirv::StorageClass::Function;
    if (I.is(Op::OpVariable) && isa<spirv::PointerType>(ResultType) &&
        I[3] == static_cast<uint32_t>(Local) &&
        (I.size() == 4 || (!Operands.empty() && constantOf(Operands[0]))))
      return spirv::VariableOp::create(Builder, At, ResultType, Local,
                                       I.size() == 4 ? Value() : Operands[0]);
    StringRef Name = nameOf(I);
    Convergence Kinds = Calls.convergenceOf(I);
    Operation *NewOp =
        isTerminator(I.opcode())
            ? EndOp::create(Builder, At, Name, Operands, Encoded, Slots,
                            Kinds.isConvergent())
                  .getOperation()
            : InstOp::create(Builder, At, ResultType, Name, Operands, Encoded,
                             Slots, Kinds.isConvergent());
    markConvergence(NewOp, Kinds);
    return NewOp;
  }

  const Module &M;
  const Function &F;
  const TypeTable &Types;
  const CallGraph &Calls;
  MLIRContext *Context;
  OpBuilder Builder;
  FlatFunction Result;
  /// The MLIR block for each block of F, or null if it is unreachable.
  std::vector<Block *> Blocks;
  /// The value that each instruction defines, by its position in F.
  std::vector<Value> Locals;
  DenseMap<Id, Value> GlobalValues;
  /// The entries of all phis, block by block, and where each block's start.
  std::vector<PhiEntry> PhiEntries;
  std::vector<size_t> FirstPhiEntry;
  OriginAttr EmptyOrigin;
  /// This is empty if every instruction becomes an op.
  std::optional<RequiredOps> Required;
  /// The OpLine in force, or null.
  const Instruction *CurrentLine = nullptr;
};

} // namespace

FlatFunction readFunction(const Module &M, const Function &F,
                          const TypeTable &Types, const CallGraph &Calls,
                          ReadDetail Level, MLIRContext *Context) {
  return FunctionReader(M, F, Types, Calls, Context).run(Level);
}

} // namespace structurize
