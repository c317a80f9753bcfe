// Turns the words of a function into a flat spirv.func.

#include "read/ReadFunction.h"

#include "ir/Convergence.h"
#include "ir/Instructions.h"
#include "ir/Jumps.h"
#include "ir/Origins.h"
#include "meaning/Operations.h"
#include "read/Needs.h"

namespace structurize {

namespace {

struct PhiEntry {
  Node From;
  unsigned Phi = 0;
  Id Passed;

  auto operator<=>(const PhiEntry &) const = default;
};

class FunctionReader {
public:
  FunctionReader(const Module &M, const Function &F, const TypeTable &Types,
                 const CallGraph &Calls, mlir::ModuleOp Into)
      : M(M), F(F), Types(Types), Calls(Calls), Context(Into.getContext()),
        Builder(OpBuilder::atBlockEnd(Into.getBody())), Blocks(F.Blocks.size()),
        Locals(F.All.size()), FirstEntry(F.Blocks.size()),
        Nowhere(OriginAttr::get(Context, 0, 0, 0, 0, 0)) {}

  FlatFunction run(Detail Wanted) {
    createFunction();
    std::vector<Node> Order = reversePostorder(F.Graph);
    // Any instruction could decide whether lanes part in a cycle.
    if (Wanted == Detail::ForLifting &&
        !(Calls.convergenceOf(F).isSensitive() && hasCycle(Order)))
      Needed.emplace(M, F, Order, Types, Calls, Result.Body);
    for (Node Index : Order)
      createBlock(Index);
    for (Node Index : Order)
      readBlock(Index);
    if (Block &Entry = Result.Body.front(); Blocks[0] != &Entry) {
      Builder.setInsertionPointToEnd(&Entry);
      spirv::BranchOp::create(Builder, addedLocation(Context), Blocks[0]);
      hoistEntryInstructions(*Blocks[0], Entry);
    }
    SmallVector<Id> Ids(llvm::make_first_range(GlobalValues));
    for (const Instruction &I : F.All)
      Ids.push_back(I.Result);
    noteTraits(Result.Body, Types.decorations(), Ids);
    Result.Blocks = std::move(Blocks);
    return std::move(Result);
  }

private:
  bool hasCycle(ArrayRef<Node> Order) const {
    NodeSet IsPassed(F.Graph.size());
    return llvm::any_of(Order, [&](Node From) {
      IsPassed[From] = true;
      return llvm::any_of(F.Graph.successors(From),
                          [&](Node To) -> bool { return IsPassed[To]; });
    });
  }

  OriginAttr locate(Id Own) const {
    if (!Line)
      return Own == 0 ? Nowhere : OriginAttr::get(Context, Own, 0, 0, 0, 0);
    return OriginAttr::get(Context, Own, 0, (*Line)[1], (*Line)[2], (*Line)[3]);
  }

  void trackLine(const Instruction &Marker) {
    Line = Marker.is(Op::OpLine) ? &Marker : nullptr;
  }

  Value &local(const Instruction &Definition) {
    return Locals[&Definition - F.All.data()];
  }

  void createFunction() {
    SmallVector<Type> Returned;
    if (!M.definition(F.All.front().Type, Op::OpTypeVoid))
      Returned.push_back(Types.typeOf(F.All.front().Type));
    auto Entry = std::make_unique<Block>();
    for (const Instruction &I : F.Head)
      if (I.is(Op::OpFunctionParameter))
        local(I) = Entry->addArgument(Types.typeOf(I.Type), locate(I.Result));
    std::string Name = printable(M.name(F.Result).split('(').first) + "_" +
                       std::to_string(F.Result);
    Result.Body = FuncOp::create(
        Builder, locate(F.Result), Name,
        Builder.getFunctionType(Entry->getArgumentTypes(), Returned));
    Result.Body.getBody().push_back(Entry.release());
    if (Types.classes().hasPhysicalAddressing())
      Result.Body->setAttr(PhysicalAttribute, Builder.getUnitAttr());
  }

  /// A line marker may stand before the label that it applies to.
  void startLines(Node Index) {
    Line = nullptr;
    const Instruction *BeforeLabel = F.Blocks[Index].Body.data() - 2;
    while (BeforeLabel->IsBetweenBlocks)
      --BeforeLabel;
    if (Index != 0 && isLineMarker(BeforeLabel->opcode()))
      trackLine(*BeforeLabel);
  }

  void createBlock(Node Index) {
    bool IsEntry = Index == 0 && F.Graph.predecessors(FirstNode).empty();
    Block *Own = IsEntry ? &Result.Body.front()
                         : Builder.createBlock(&Result.Body.getBody(),
                                               Result.Body.end());
    Blocks[Index] = Own;
    FirstEntry[Index] = Entries.size();
    startLines(Index);
    for (const Instruction &I : F.Blocks[Index].Body) {
      if (isLineMarker(I.opcode()))
        trackLine(I);
      if (!I.is(Op::OpPhi))
        continue;
      local(I) = Own->addArgument(Types.typeOf(I.Type), locate(I.Result));
      for (size_t Word = 3; Word < I.size(); Word += 2)
        Entries.push_back(
            {M.block(F, I.id(Word + 1)), Own->getNumArguments(), I.id(Word)});
    }
    llvm::sort(llvm::drop_begin(Entries, FirstEntry[Index]));
  }

  /// What the phis of an edge's target take from its source.
  ArrayRef<PhiEntry> passed(Node From, Node To) const {
    ArrayRef<PhiEntry> All = ArrayRef(Entries).drop_front(FirstEntry[To]);
    size_t Phis = Blocks[To]->getNumArguments();
    All = All.take_front(Phis * F.Graph.predecessors(To).size());
    return {llvm::lower_bound(All, PhiEntry{From}), Phis};
  }

  void readBlock(Node Index) {
    const BasicBlock &Source = F.Blocks[Index];
    Builder.setInsertionPointToEnd(Blocks[Index]);
    LabelOp::create(Builder, Builder.getUnknownLoc(),
                    static_cast<int32_t>(Source.Label));
    startLines(Index);
    for (ArrayRef<Instruction> Rest = Source.Body; !Rest.empty();) {
      if (staysWords(Rest.front())) {
        Rest = Rest.drop_front(readVerbatim(Rest));
        continue;
      }
      const Instruction &I = Rest.consume_front();
      if (isLineMarker(I.opcode()))
        trackLine(I);
      else if (isBranch(I.opcode()))
        readBranch(I);
      else if (!I.is(Op::OpPhi) && !declaresConstruct(I.opcode()))
        if (Operation *Read = readInstruction(I); I.Result != 0)
          local(I) = Read->getResult(0);
    }
  }

  bool staysWords(const Instruction &I) const {
    return Needed && !Needed->op(I) && !isLineMarker(I.opcode()) &&
           !declaresConstruct(I.opcode());
  }

  /// Reads as much of Code as one op can stand for, and returns how much.
  size_t readVerbatim(ArrayRef<Instruction> Code) {
    // What repair may put before an instruction cannot go inside the op.
    auto UsesRemade = [&](const Instruction &I) {
      return llvm::any_of(M.idOperands(I), [&](uint16_t Word) {
        const Instruction &Used = *M.definition(I.id(Word));
        return Needed->operand(I, Used) && Needed->isRemade(Used);
      });
    };
    size_t Count = 1;
    while (staysWords(Code[Count]) && !UsesRemade(Code[Count]))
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
            Needed->operand(I, Used)) {
          Operands.push_back(local(Used));
          Slots.push_back(I.Begin - Code[0].Begin + Word);
          Encoded[Slots.back()] = 0;
        }
      if (Needed->value(I))
        ResultTypes.push_back(Types.typeOf(I.Type));
      if (I.Result != 0)
        (Needed->value(I) ? Ids : InnerIds).push_back(I.Result);
    }
    Ids.append(InnerIds);
    auto Read = VerbatimOp::create(Builder, locate(NoId), ResultTypes, Operands,
                                   Encoded, Slots, Ids);
    for (auto [Defined, Own] : llvm::zip_first(Read.getOutputs(), Ids))
      local(*M.definition(Id(Own))) = Defined;
    return Count;
  }

  /// Null for an id that is no value, such as a type or a function.
  Value valueOf(Id Used) {
    const Instruction &Definition = *M.definition(Used);
    if (Definition.Type == 0 || Definition.is(Op::OpFunction))
      return {};
    if (Definition.InFunction != NoNode)
      return local(Definition);
    if (M.definition(Definition.Type, Op::OpTypeVoid))
      return {};
    Value &Known = GlobalValues[Used];
    if (!Known)
      Known = readGlobal(Definition);
    return Known;
  }

  Value readGlobal(const Instruction &I) {
    OpBuilder Globals = builderAtStart(Result.Body.front());
    Type Own = Types.typeOf(I.Type);
    std::optional<uint64_t> Bits = M.scalarConstant(I.Result);
    if (!Bits || !isa<mlir::IntegerType>(Own))
      return GlobalOp::create(Globals, Globals.getUnknownLoc(), Own,
                              static_cast<int32_t>(I.Result));
    return spirv::ConstantOp::create(
        Globals, OriginAttr::get(Context, I.Result, 0, 0, 0, 0), Own,
        mlir::IntegerAttr::get(Own, APInt(Own.getIntOrFloatBitWidth(), *Bits)));
  }

  void readBranch(const Instruction &I) {
    Jumps Edges;
    for (Id Label : M.targets(I)) {
      Node To = M.block(F, Label);
      Edges.push_back({Blocks[To], {}});
      for (const PhiEntry &Entry : passed(I.InBlock, To))
        Edges.back().Arguments.push_back(valueOf(Entry.Passed));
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

  /// Takes an instruction whose operands are all values.
  Operation *readNative(const Instruction &I, Location At, Type Own,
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
      return spirv::UndefOp::create(Builder, At, Own);
    case Op::OpLoad:
      return PointsTo(Own) ? spirv::LoadOp::create(Builder, At, Operands[0])
                           : nullptr;
    case Op::OpStore:
      return PointsTo(Operands[1].getType())
                 ? spirv::StoreOp::create(Builder, At, Operands[0], Operands[1])
                 : nullptr;
    default:
      return createNativeScalar(Builder, At, I.opcode(), Own, Operands);
    }
  }

  StringRef nameOf(const Instruction &I) const {
    if (isNonSemantic(M, I))
      return I.IsDebugInfo ? DebugInfoName : NonSemanticName;
    bool HidesExchange = (I.is(Op::OpFunctionCall) || I.is(Op::OpExtInst)) &&
                         Calls.convergenceOf(I).has(Convergence::Exchanges);
    return HidesExchange ? StringRef(ExchangeName) : opcodeName(I.opcode());
  }

  Operation *readInstruction(const Instruction &I) {
    size_t Skipped = I.Result != 0 ? 2 : 0;
    SmallVector<int32_t, 8> Encoded(I.words().drop_front(Skipped));
    Encoded[0] = static_cast<int32_t>(I.opcode());
    SmallVector<Value, 4> Operands;
    SmallVector<int32_t, 4> Slots;
    for (uint16_t Word : M.idOperands(I))
      if (Value Used = valueOf(I.id(Word))) {
        Operands.push_back(Used);
        Slots.push_back(static_cast<int32_t>(Word - Skipped));
        Encoded[Slots.back()] = 0;
      }

    Location At = locate(I.Result);
    Type Own = I.Result != 0 ? Types.typeOf(I.Type) : Type();
    if (Operands.size() + 1 == Encoded.size())
      if (Operation *Native = readNative(I, At, Own, Operands))
        return Native;
    constexpr auto Local = spirv::StorageClass::Function;
    if (I.is(Op::OpVariable) && isa<spirv::PointerType>(Own) &&
        I[3] == static_cast<uint32_t>(Local) &&
        (I.size() == 4 || (!Operands.empty() && constantOf(Operands[0]))))
      return spirv::VariableOp::create(Builder, At, Own, Local,
                                       I.size() == 4 ? Value() : Operands[0]);
    StringRef Name = nameOf(I);
    Convergence Kinds = Calls.convergenceOf(I);
    Operation *Read =
        isTerminator(I.opcode())
            ? EndOp::create(Builder, At, Name, Operands, Encoded, Slots,
                            Kinds.isConvergent())
                  .getOperation()
            : InstOp::create(Builder, At, Own, Name, Operands, Encoded, Slots,
                             Kinds.isConvergent());
    markConvergence(Read, Kinds);
    return Read;
  }

  const Module &M;
  const Function &F;
  const TypeTable &Types;
  const CallGraph &Calls;
  MLIRContext *Context;
  OpBuilder Builder;
  FlatFunction Result;
  /// Null for an unreachable block.
  std::vector<Block *> Blocks;
  /// By the position of the defining instruction in the function.
  std::vector<Value> Locals;
  DenseMap<Id, Value> GlobalValues;
  /// Sorted within each block.
  std::vector<PhiEntry> Entries;
  std::vector<size_t> FirstEntry;
  OriginAttr Nowhere;
  std::optional<Needs> Needed;
  const Instruction *Line = nullptr;
};

} // namespace

FlatFunction readFunction(const Module &M, const Function &F,
                          const TypeTable &Types, const CallGraph &Calls,
                          Detail Wanted, mlir::ModuleOp Into) {
  return FunctionReader(M, F, Types, Calls, Into).run(Wanted);
}

} // namespace structurize
