// Turns an open spirv.func into words.
//
// Block arguments become phis, and each construct becomes a merge instruction
// in its header. BlockLayout.h decides on the blocks. A value from the input
// keeps its id, and with it its names and decorations. An added value gets a
// fresh id, and takes decorations from the input value that it carries or
// rematerializes.

#include "target/spirv/write/WriteFunction.h"

#include "spirv/meaning/Operations.h"
#include "support/Limits.h"
#include "target/spirv/ir/Instructions.h"
#include "target/spirv/ir/Jumps.h"
#include "target/spirv/ir/Origins.h"
#include "target/spirv/ir/Regions.h"
#include "target/spirv/write/BlockLayout.h"
#include "target/spirv/write/DebugNames.h"

namespace structurize {
namespace {

using Encoding = SmallVector<uint32_t, 8>;

class FunctionWriter {
public:
  FunctionWriter(FuncOp Function, ModuleWriter &Module)
      : Module(Module), Flow(Function), Layout(Flow) {}

  Expected<Words> run(size_t ExpectedWords) {
    Out.reserve(ExpectedWords);
    if (Module.decorations().anyHas(Traits::NonUniform))
      findNonUniformPhis();
    for (const BlockLayout::OutputBlock &B : Layout.blocks()) {
      Labels.add(B.Label != 0 ? B.Label : Module.freshId());
      Module.keep(B.Label);
    }
    LastListingPhi.resize(Labels.size());
    for (auto [B, Label] : llvm::zip(Layout.blocks(), Labels))
      writeBlock(B, Label);
    if (Module.source().hasNames())
      nameAddedValues(Flow, Module, [&](Value V) { return idOf(V); });
    if (NumVariables > limits::LocalVariables)
      FailureReason = "it would need more local variables than SPIR-V allows";
    if (FailureReason)
      return fail(Fault::Unsupported, *FailureReason, *Labels.begin());
    return std::move(Out);
  }

  /// Returns the labels of the loop headers, in the order of the text.
  std::vector<Id> loopHeaders() const {
    std::vector<Id> Headers;
    for (auto [B, Label] : llvm::zip(Layout.blocks(), Labels))
      if (isa_and_nonnull<spirv::LoopOp>(B.Construct))
        Headers.push_back(Label);
    return Headers;
  }

private:
  /// An added phi may carry several values of the input, and must be decorated
  /// NonUniform if any of them is, also by way of other added phis.
  void findNonUniformPhis() {
    DenseMap<Value, SmallVector<Value, 1>> PhiUsers;
    SmallVector<Value> Worklist;
    for (Node N : Flow.nodes())
      for (BlockArgument Phi : Flow.arguments(N))
        if (inputId(Phi) == 0)
          for (const FlowGraph::Edge &E : Flow.incoming(N)) {
            Value Incoming = E.operand(Phi).get();
            PhiUsers[Incoming].push_back(Phi);
            if (Module.decorations()
                    .traits(sourceId(Incoming))
                    .has(Traits::NonUniform))
              Worklist.push_back(Phi);
          }
    while (!Worklist.empty())
      if (Value Phi = Worklist.pop_back_val();
          NonUniformPhis.insert(Phi).second)
        llvm::append_range(Worklist, PhiUsers.lookup(Phi));
  }

  Id idOf(Value V) {
    if (Id InputId = inputId(V))
      return InputId;
    Operation *Definition = V.getDefiningOp();
    if (auto Global = dyn_cast_or_null<GlobalOp>(Definition))
      return Id(Global.getId());
    Id &Cached = NewIds[V.getImpl()];
    if (Cached != 0)
      return Cached;
    if (std::optional<APInt> Bits = constantOf(V))
      return Cached = Module.constantId(V.getType(), *Bits);
    if (isa_and_nonnull<NullOp>(Definition))
      return Cached = Module.nullId(V.getType());
    if (isa_and_nonnull<spirv::UndefOp>(Definition))
      return Cached = Module.undefId(V.getType());
    if (Definition && isGlobal(Definition))
      refuse(Definition);
    return Cached = Module.freshId();
  }

  void refuse(Operation *Inst) {
    FailureReason = ("the op " + Inst->getName().getStringRef() +
                     " cannot be written; use structurize.inst")
                        .str();
  }

  Id labelOf(Block *B) const { return Labels[Layout.arrival(Flow.nodeOf(B))]; }

  /// Declares the result V of an instruction, and decorates it if it was added.
  /// Returns the first two operand words: the result type and the result id.
  Encoding define(Value V, Op Opcode) {
    Id ResultId = idOf(V);
    Module.keep(ResultId);
    if (Id Original = sourceId(V); Original != ResultId) {
      if (isRematerialization(V, Opcode, Original))
        Module.added().inheritDecorations(ResultId, Original);
      else
        Module.decorateCarrier(
            ResultId, V.getType(),
            {Module.decorations().traits(Original).Bits |
             (NonUniformPhis.contains(V) ? uint32_t(Traits::NonUniform) : 0U)});
    }
    Id TypeId = Module.typeId(V.getType());
    if (TypeId == 0)
      FailureReason = "it uses a type that the module does not declare";
    return {TypeId, ResultId};
  }

  /// Whether V computes Original again, and so needs all of its decorations,
  /// rather than only passing it on.
  bool isRematerialization(Value V, Op Opcode, Id Original) const {
    if (Opcode == Op::OpFConvert)
      return Module.decorations().traits(Original).has(Traits::HasRoundingMode);
    if (isFloatArithmetic(Opcode) || Opcode == Op::OpExtInst)
      return Original != 0;
    bool Reloads = isa_and_nonnull<spirv::LoadOp>(V.getDefiningOp());
    return Original != 0 && !Reloads &&
           (Opcode == Op::OpLoad || derivesFromOperands(Opcode));
  }

  /// Writes an OpLine or OpNoLine if At is on another source line. An added op
  /// with no origin stays on the line of the instruction before it.
  void moveToLine(Location At) {
    OriginAttr Origin = originOf(At);
    if (!Origin)
      return;
    std::array NewLine{Origin.getFile(), Origin.getLine(), Origin.getColumn()};
    if (std::exchange(CurrentLine, NewLine) == NewLine)
      return;
    if (Origin.getFile() == 0)
      appendInstruction(Out, Op::OpNoLine, {});
    else
      appendInstruction(Out, Op::OpLine, NewLine);
  }

  void writeBlock(const BlockLayout::OutputBlock &B, Id Label) {
    appendInstruction(Out, Op::OpLabel, {Label});
    CurrentLine = {};
    if (B.IsSpacer)
      return writeJump(Layout.arrival(Flow.graph().successors(B.Last)[0]));
    for (BlockArgument Argument : Flow.arguments(B.First))
      writePhi(Argument, B.First);
    for (Node N : IndexRange(B.First, B.Last + 1))
      for (Operation &Inst : Flow.ops(N))
        if (auto Code = dyn_cast<VerbatimOp>(Inst))
          writeVerbatim(Code);
        else if (!isa<LabelOp>(Inst) && !isGlobal(&Inst))
          writeInstruction(Inst);

    Operation *Terminator = Flow.boundary(B.Last);
    moveToLine(Terminator->getLoc());
    if (B.Construct)
      writeMerge(cast<ConstructOpInterface>(B.Construct));
    ArrayRef<Node> Successors = Flow.graph().successors(B.Last);
    if (Successors.empty())
      writeInstruction(*Terminator);
    else if (auto Switch = dyn_cast<spirv::SwitchOp>(Terminator))
      writeSwitch(Switch);
    else if (auto Branch = dyn_cast<spirv::BranchConditionalOp>(Terminator))
      writeConditional(Branch);
    else if (OutputIndex From = Layout.departure(B.Last);
             Layout.blocks()[From].IsSpacer)
      writeJump(From);
    else
      writeJump(Layout.arrival(Successors[0]));
  }

  void writeJump(OutputIndex To) {
    appendInstruction(Out, Op::OpBranch, {Labels[To]});
  }

  void writePhi(BlockArgument Argument, Node At) {
    moveToLine(Argument.getLoc());
    Encoding Encoded = define(Argument, Op::OpPhi);
    Id PhiId(Encoded[1]);
    // A phi lists each predecessor once, though a switch may have several
    // edges.
    for (const FlowGraph::Edge &E : Flow.incoming(At))
      if (OutputIndex From = Layout.departure(E.From);
          std::exchange(LastListingPhi[From], PhiId) != PhiId)
        Encoded.append({idOf(E.operand(Argument).get()), Labels[From]});
    write(Op::OpPhi, Encoded);
  }

  void writeMerge(ConstructOpInterface Construct) {
    Encoding Encoded{labelOf(Construct.getMerge())};
    if (Construct.isLoop())
      Encoded.push_back(labelOf(Construct.getContinue()));
    llvm::append_range(Encoded, controlOf(Construct));
    write(Construct.isLoop() ? Op::OpLoopMerge : Op::OpSelectionMerge, Encoded);
  }

  void writeConditional(spirv::BranchConditionalOp Branch) {
    Encoding Encoded{idOf(Branch.getCondition()),
                     labelOf(Branch.getTrueBlock()),
                     labelOf(Branch.getFalseBlock())};
    if (mlir::ArrayAttr Weights = Branch.getBranchWeightsAttr())
      for (auto Weight : Weights.getAsRange<mlir::IntegerAttr>())
        Encoded.push_back(Weight.getValue().getZExtValue());
    write(Op::OpBranchConditional, Encoded);
  }

  void writeSwitch(spirv::SwitchOp Switch) {
    Value Selector = Switch.getSelector();
    Encoding Encoded{idOf(Selector), labelOf(Switch.getDefaultTarget())};
    for (auto [Literal, Target] :
         llvm::zip(caseLiterals(Switch), Switch.getTargets())) {
      appendLiteral(Encoded, Literal, Selector.getType().isSignedInteger());
      Encoded.push_back(labelOf(Target));
    }
    write(Op::OpSwitch, Encoded);
  }

  template <typename EncodedOp>
  void appendEncoded(EncodedOp Inst, Encoding &Into) {
    size_t Start = Into.size();
    llvm::append_range(Into, Inst.getWords().drop_front());
    for (auto [Slot, Input] : llvm::zip(Inst.getSlots(), Inst.getInputs()))
      Into[Start + Slot - 1] = idOf(Input);
  }

  void writeVerbatim(VerbatimOp Code) {
    moveToLine(Code.getLoc());
    size_t Start = Out.size();
    llvm::append_range(Out, Code.getWords());
    for (auto [Slot, Input] : llvm::zip(Code.getSlots(), Code.getInputs()))
      Out[Start + Slot] = idOf(Input);
    for (int32_t Defined : Code.getIds())
      Module.keep(Id(Defined));
  }

  void writeInstruction(Operation &Inst) {
    Op Opcode = opcodeOf(&Inst);
    moveToLine(Inst.getLoc());
    Encoding Encoded;
    if (Inst.getNumResults() != 0)
      Encoded = define(Inst.getResult(0), Opcode);
    if (auto Generic = dyn_cast<InstOp>(Inst)) {
      appendEncoded(Generic, Encoded);
    } else if (auto End = dyn_cast<EndOp>(Inst)) {
      appendEncoded(End, Encoded);
    } else {
      if (Opcode == Op::OpNop || Opcode == Op::OpFunctionCall)
        refuse(&Inst);
      if (auto Variable = dyn_cast<spirv::VariableOp>(Inst)) {
        Encoded.push_back(static_cast<uint32_t>(Variable.getStorageClass()));
        if (isAdded(Inst.getLoc()))
          Module.decorateVariable(Id(Encoded[1]), Variable.getPointeeType());
        ++NumVariables;
      }
      for (Value Operand : Inst.getOperands())
        Encoded.push_back(idOf(Operand));
    }
    write(Opcode, Encoded);
  }

  void write(Op Opcode, ArrayRef<uint32_t> Encoded) {
    if (Encoded.size() >= limits::InstructionWords)
      FailureReason =
          ("an Op" + opcodeName(Opcode) + " would be too long").str();
    appendInstruction(Out, Opcode, Encoded);
  }

  ModuleWriter &Module;
  FlowGraph Flow;
  BlockLayout Layout;
  Table<OutputIndex, Id> Labels;
  /// For each block, the last phi that listed it as a predecessor.
  Table<OutputIndex, Id> LastListingPhi;
  /// The ids of the values that have none from the input. The key is a value's
  /// address, whose hash keeps neighbours close in memory; Value's own does
  /// not.
  DenseMap<const void *, Id> NewIds;
  DenseSet<Value> NonUniformPhis;
  /// The file, line and column of the OpLine in force.
  std::array<uint32_t, 3> CurrentLine{};
  size_t NumVariables = 0;
  /// Why the function cannot be written. Writing goes on to the end regardless.
  std::optional<std::string> FailureReason;
  Words Out;
};

} // namespace

Expected<std::vector<Id>> writeFunction(FuncOp Function, ModuleWriter &Into) {
  Id Result = idAt(Function.getLoc());
  size_t OldSize = Into.source().function(Result)->bodyWords();
  FunctionWriter Writer(Function, Into);
  Expected<Words> Body = Writer.run(OldSize + OldSize / 2);
  if (!Body)
    return Body.takeError();
  Into.setBody(Result, std::move(*Body));
  return Writer.loopHeaders();
}

} // namespace structurize
