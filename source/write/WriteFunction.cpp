// Turns an open spirv.func into words.

#include "write/WriteFunction.h"

#include "ir/Instructions.h"
#include "ir/Jumps.h"
#include "ir/Origins.h"
#include "ir/Regions.h"
#include "meaning/Operations.h"
#include "support/Limits.h"
#include "write/BlockLayout.h"
#include "write/Names.h"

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
    ListedBy.resize(Labels.size());
    for (auto [B, Label] : llvm::zip(Layout.blocks(), Labels))
      writeBlock(B, Label);
    if (Module.source().hasNames())
      nameAddedValues(Flow, Module, [&](Value V) { return idOf(V); });
    if (Variables > limits::LocalVariables)
      Obstacle = "it would need more local variables than SPIR-V allows";
    if (!Obstacle.empty())
      return fail(Fault::Unsupported, Obstacle, *Labels.begin());
    return std::move(Out);
  }

  /// In the order of the text.
  std::vector<Id> loopHeaders() const {
    std::vector<Id> Headers;
    for (auto [B, Label] : llvm::zip(Layout.blocks(), Labels))
      if (isa_and_nonnull<spirv::LoopOp>(B.Heads))
        Headers.push_back(Label);
    return Headers;
  }

private:
  /// An added phi may hold several values, and has to say NonUniform if any
  /// does.
  void findNonUniformPhis() {
    DenseMap<Value, SmallVector<Value, 1>> Feeds;
    SmallVector<Value> Work;
    for (Node N : Flow.nodes())
      for (BlockArgument Phi : Flow.arguments(N))
        if (inputId(Phi) == 0)
          for (const FlowGraph::Edge &E : Flow.incoming(N)) {
            Value Passed = E.operand(Phi).get();
            Feeds[Passed].push_back(Phi);
            if (Module.decorations()
                    .traits(sourceId(Passed))
                    .has(Traits::NonUniform))
              Work.push_back(Phi);
          }
    while (!Work.empty())
      if (Value Phi = Work.pop_back_val(); NonUniform.insert(Phi).second)
        llvm::append_range(Work, Feeds.lookup(Phi));
  }

  Id idOf(Value V) {
    if (Id Own = inputId(V))
      return Own;
    Operation *Definition = V.getDefiningOp();
    if (auto Global = dyn_cast_or_null<GlobalOp>(Definition))
      return Id(Global.getId());
    Id &Known = Added[V.getImpl()];
    if (Known != 0)
      return Known;
    if (std::optional<APInt> Bits = constantOf(V))
      return Known = Module.constantId(V.getType(), *Bits);
    if (isa_and_nonnull<NullOp>(Definition))
      return Known = Module.nullId(V.getType());
    if (isa_and_nonnull<spirv::UndefOp>(Definition))
      return Known = Module.undefId(V.getType());
    if (Definition && isGlobal(Definition))
      refuse(Definition);
    return Known = Module.freshId();
  }

  void refuse(Operation *Inst) {
    Obstacle = ("the op " + Inst->getName().getStringRef() +
                " cannot be written; use structurize.inst")
                   .str();
  }

  Id labelOf(Block *B) const { return Labels[Layout.arrival(Flow.nodeOf(B))]; }

  /// The result type and the result id.
  Encoding define(Value V, Op Opcode) {
    Id Own = idOf(V);
    Module.keep(Own);
    if (Id Original = sourceId(V); Original != Own) {
      if (repeats(V, Opcode, Original))
        Module.added().inheritDecorations(Own, Original);
      else
        Module.decorateCarrier(
            Own, V.getType(),
            {Module.decorations().traits(Original).Bits |
             (NonUniform.contains(V) ? Traits::NonUniform : 0)});
    }
    Id TypeId = Module.typeId(V.getType());
    if (TypeId == 0)
      Obstacle = "it uses a type that the module does not declare";
    return {TypeId, Own};
  }

  /// Whether V computes Original again, and does not just carry it.
  bool repeats(Value V, Op Opcode, Id Original) const {
    if (Opcode == Op::OpFConvert)
      return Module.decorations().traits(Original).has(Traits::Rounds);
    if (isRealArithmetic(Opcode) || Opcode == Op::OpExtInst)
      return Original != 0;
    bool Reloads = isa_and_nonnull<spirv::LoadOp>(V.getDefiningOp());
    return Original != 0 && !Reloads &&
           (Opcode == Op::OpLoad || derivesFromOperands(Opcode));
  }

  /// What we added stays on the line before it.
  void moveToLine(Location At) {
    OriginAttr Origin = originOf(At);
    if (!Origin)
      return;
    std::array Wanted{Origin.getFile(), Origin.getLine(), Origin.getColumn()};
    if (std::exchange(Line, Wanted) == Wanted)
      return;
    if (Origin.getFile() == 0)
      appendInstruction(Out, Op::OpNoLine, {});
    else
      appendInstruction(Out, Op::OpLine, Wanted);
  }

  void writeBlock(const BlockLayout::OutputBlock &B, Id Label) {
    appendInstruction(Out, Op::OpLabel, {Label});
    Line = {};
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
    if (B.Heads)
      writeMerge(cast<ConstructOpInterface>(B.Heads));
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
    Id Own(Encoded[1]);
    for (const FlowGraph::Edge &E : Flow.incoming(At))
      if (OutputIndex From = Layout.departure(E.From);
          std::exchange(ListedBy[From], Own) != Own)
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
        ++Variables;
      }
      for (Value Operand : Inst.getOperands())
        Encoded.push_back(idOf(Operand));
    }
    write(Opcode, Encoded);
  }

  void write(Op Opcode, ArrayRef<uint32_t> Encoded) {
    if (Encoded.size() >= limits::InstructionWords)
      Obstacle = ("an Op" + opcodeName(Opcode) + " would be too long").str();
    appendInstruction(Out, Opcode, Encoded);
  }

  ModuleWriter &Module;
  FlowGraph Flow;
  BlockLayout Layout;
  Table<OutputIndex, Id> Labels;
  /// For each block, the last phi that listed it.
  Table<OutputIndex, Id> ListedBy;
  /// By address, whose hash keeps neighbours together, as a Value's does not.
  DenseMap<const void *, Id> Added;
  DenseSet<Value> NonUniform;
  /// The file, line and column of the OpLine in force.
  std::array<uint32_t, 3> Line{};
  size_t Variables = 0;
  /// Why the function cannot be written, if it cannot.
  std::string Obstacle;
  Words Out;
};

} // namespace

Expected<std::vector<Id>> writeFunction(FuncOp Function, ModuleWriter &Into) {
  Id Result = idAt(Function.getLoc());
  size_t Before = Into.source().function(Result)->bodyWords();
  FunctionWriter Writer(Function, Into);
  Expected<Words> Body = Writer.run(Before + Before / 2);
  if (!Body)
    return Body.takeError();
  Into.setBody(Result, std::move(*Body));
  return Writer.loopHeaders();
}

} // namespace structurize
