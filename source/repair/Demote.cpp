// Takes values out of SSA form. Variables are stored at the ends of nodes and
// loaded at their starts, so all that matters is what each holds at each end.
// A value needs its variable at the ends of its live range. A phi needs its own
// at the ends of its predecessors, for the operands. Where those have one
// colour, nothing is copied, and what is only passed on is not loaded.
//
//      A(a): x = a + 1 --x--> B(b) --b--> C(c): use c
//
//      A: a = load r; store r, a + 1 --> B --> C: c = load r

#include "repair/Repair.h"

#include "ir/Instructions.h"
#include "support/Limits.h"

#include "llvm/ADT/MapVector.h"

namespace structurize {
namespace {

class Demoter {
public:
  Demoter(FuncOp Function, FlowGraph &Flow, ValuePool &Pool,
          UniformityTest IsUniform)
      : Flow(Flow), Pool(Pool), Rules(Function), MayShare(IsUniform),
        Cap(Flow.graph()), Live(Flow.graph(), Cap), Ranges(IsUniform, Cap) {
    for (Node N : Flow.nodes())
      OfArguments.add(std::vector<Demotion>(Flow.block(N)->getNumArguments()));
  }

  std::vector<Value> run(ArrayRef<BlockArgument> Phis, ArrayRef<Value> Values) {
    for (BlockArgument Phi : Phis)
      demotionOf(Phi).OfOperands = addOperandRange(Phi);
    for (Value V : Values) {
      RangeIndex Range = addValueRange(V);
      demotionOf(V).OfValue = Range;
    }
    for (BlockArgument Phi : Phis)
      relateToOperands(Phi);
    Colours = Ranges.run(Sharing::AcrossWebs);

    for (Value V : Values)
      storeValue(V);
    for (BlockArgument Phi : Phis)
      storeOperands(Phi);
    // Their operands are stored now, and must not count as uses.
    for (BlockArgument Phi : Phis)
      for (const FlowGraph::Edge &E : edgesInto(Phi))
        E.operand(Phi).set(Pool.unused(Phi.getType()));
    for (BlockArgument Phi : Phis)
      loadAtUses(Phi);
    for (Value V : Values)
      if (lookUp(V).OfOperands.isNone())
        loadAtUses(V);
    eraseArguments(Flow, [&](Node N, BlockArgument Phi) {
      return !OfArguments[N][Phi.getArgNumber()].OfOperands.isNone();
    });
    auto Made = llvm::make_second_range(Variables);
    return {Made.begin(), Made.end()};
  }

private:
  /// Each is none unless the value has it.
  struct Demotion {
    RangeIndex OfOperands = RangeIndex::none();
    RangeIndex OfValue = RangeIndex::none();
    /// Whether a node other than its own uses the value.
    bool LeavesNode = false;
  };

  Demotion &demotionOf(Value V) {
    auto Phi = dyn_cast<BlockArgument>(V);
    return Phi ? OfArguments[Flow.nodeOf(Phi.getOwner())][Phi.getArgNumber()]
               : OfResults[V];
  }
  Demotion lookUp(Value V) {
    return isa<BlockArgument>(V) ? demotionOf(V) : OfResults.lookup(V);
  }

  bool mayShare(Value V) { return MayShare && Rules.passage(V).MayShare; }

  static bool isUndefined(Value V) { return V.getDefiningOp<spirv::UndefOp>(); }

  ArrayRef<FlowGraph::Edge> edgesInto(BlockArgument Phi) const {
    return Flow.incoming(Flow.nodeOf(Phi.getOwner()));
  }

  RangeIndex addOperandRange(BlockArgument Phi) {
    if (!mayShare(Phi))
      return Ranges.addUnshared();
    SmallVector<LiveSegment> Wanted;
    for (const FlowGraph::Edge &E : edgesInto(Phi))
      if (Value Passed = E.operand(Phi).get(); !isUndefined(Passed))
        Wanted.push_back({E.From, E.From, Passed});
    Cap.earn(Wanted.size());
    return Ranges.add(Phi, Wanted);
  }

  RangeIndex addValueRange(Value V) {
    Node Home = Flow.nodeOf(V.getParentBlock());
    SmallVector<Node> Readers;
    for (Operation *User : V.getUsers())
      if (User->getBlock() != V.getParentBlock())
        Readers.push_back(Flow.nodeOf(User->getBlock()));
    // The order of uses depends on how the function was read.
    llvm::sort(Readers, std::less());
    Readers.erase(llvm::unique(Readers), Readers.end());
    demotionOf(V).LeavesNode = !Readers.empty();
    if (!mayShare(V) || !Live.follow(Readers, Home))
      return Ranges.addUnshared();
    SmallVector<LiveSegment> Wanted;
    Live.forEachLiveOutRange(
        [&](Node First, Node Last) { Wanted.push_back({First, Last, V}); });
    return Ranges.add(V, Wanted);
  }

  void relateToOperands(BlockArgument Phi) {
    Demotion Where = lookUp(Phi);
    if (!Where.OfValue.isNone())
      Ranges.relate(Where.OfOperands, Where.OfValue);
    for (const FlowGraph::Edge &E : edgesInto(Phi))
      if (RangeIndex Passed = lookUp(E.operand(Phi).get()).OfValue;
          !Passed.isNone())
        Ranges.relate(Where.OfOperands, Passed);
  }

  bool haveOneColour(RangeIndex Some, RangeIndex Other) const {
    return !Some.isNone() && Colours[Some] == Colours[Other];
  }

  Value variableOf(RangeIndex Range, Type T) {
    Value &Known = Variables[Colours[Range]];
    if (!Known)
      Known = Pool.variable(T);
    return Known;
  }

  void store(Value V, RangeIndex Into, Node At) {
    if (!Stored.insert({Colours[Into], At}).second)
      return;
    OpBuilder AtEnd(Flow.boundary(At));
    spirv::StoreOp::create(AtEnd, Pool.Added, variableOf(Into, V.getType()), V);
  }

  void storeValue(Value V) {
    Demotion Where = lookUp(V);
    if (Where.LeavesNode && !haveOneColour(Where.OfOperands, Where.OfValue))
      store(V, Where.OfValue, Flow.nodeOf(V.getParentBlock()));
  }

  void storeOperands(BlockArgument Phi) {
    RangeIndex Into = lookUp(Phi).OfOperands;
    for (const FlowGraph::Edge &E : edgesInto(Phi)) {
      Value Passed = E.operand(Phi).get();
      Demotion Source = lookUp(Passed);
      // The range that the node starts with, if the operand comes in by one.
      RangeIndex Arriving = Flow.nodeOf(Passed.getParentBlock()) == E.From
                                ? Source.OfOperands
                                : Source.OfValue;
      if (!isUndefined(Passed) && !haveOneColour(Arriving, Into))
        store(Passed, Into, E.From);
    }
  }

  static OpBuilder builderAtStartOf(Block *B) {
    OpBuilder Builder = builderAtStart(*B);
    // A merge block holds nothing but its terminator.
    if (isa<spirv::MergeOp>(B->back()))
      Builder.setInsertionPointAfter(B->getParentOp());
    return Builder;
  }

  void loadAtUses(Value V) {
    Demotion Where = lookUp(V);
    Block *Home = V.getParentBlock();
    llvm::SmallDenseMap<Block *, Value, 4> Loads;
    for (OpOperand &Use : llvm::make_early_inc_range(V.getUses())) {
      Block *Reader =
          Where.OfValue.isNone() ? Home : Use.getOwner()->getBlock();
      RangeIndex From = Reader == Home ? Where.OfOperands : Where.OfValue;
      if (From.isNone())
        continue;
      Value &Loaded = Loads[Reader];
      if (!Loaded) {
        Value Variable = variableOf(From, V.getType());
        OpBuilder Builder = builderAtStartOf(Reader);
        Loaded = spirv::LoadOp::create(
            Builder, Reader == Home ? V.getLoc() : copyLocation(V), Variable);
      }
      Use.set(Loaded);
    }
  }

  FlowGraph &Flow;
  ValuePool &Pool;
  ValueRules Rules;
  bool MayShare;
  StepCap Cap;
  Liveness Live;
  Colouring Ranges;
  Table<Node, std::vector<Demotion>> OfArguments;
  DenseMap<Value, Demotion> OfResults;
  Table<RangeIndex, Colour> Colours;
  llvm::MapVector<Colour, Value> Variables;
  DenseSet<std::pair<Colour, Node>> Stored;
};

} // namespace

/// Such a value needs no register.
static bool isFixed(Operation *Definition) {
  return isGlobal(Definition) || isa<spirv::UndefOp>(Definition) ||
         isVariable(opcodeOf(Definition));
}

void demote(FuncOp Function, FlowGraph &Flow, ValuePool &Pool,
            ArrayRef<BlockArgument> Phis, ArrayRef<Value> Values,
            UniformityTest IsUniform) {
  if (!Phis.empty() || !Values.empty())
    Demoter(Function, Flow, Pool, IsUniform).run(Phis, Values);
}

std::vector<Value> demoteWebs(FuncOp Function, FlowGraph &Flow, ValuePool &Pool,
                              ArrayRef<Value> Further,
                              UniformityTest IsUniform) {
  ValueRules Rules(Function);
  std::vector<BlockArgument> Phis;
  std::vector<Value> Values;
  DenseSet<Value> Results;
  auto JoinsWeb = [&](Value V) { return Rules.passage(V).MayShare; };
  for (Node N : Flow.nodes())
    for (BlockArgument Phi : Flow.arguments(N)) {
      if (!Rules.passage(Phi).ByVariable)
        continue;
      Phis.push_back(Phi);
      if (JoinsWeb(Phi))
        Values.push_back(Phi);
      for (const FlowGraph::Edge &E : Flow.incoming(N))
        if (Value Passed = E.operand(Phi).get();
            !isa<BlockArgument>(Passed) && !isFixed(Passed.getDefiningOp()) &&
            JoinsWeb(Passed) && Results.insert(Passed).second)
          Values.push_back(Passed);
    }
  llvm::copy_if(Further, std::back_inserter(Values), [&](Value V) {
    return isa<BlockArgument>(V) ? !JoinsWeb(V) : !Results.contains(V);
  });
  return Demoter(Function, Flow, Pool, IsUniform).run(Phis, Values);
}

void demoteWidePhis(FuncOp Function, FlowGraph &Flow) {
  std::vector<BlockArgument> Phis;
  ValueRules Rules(Function);
  for (Node N : Flow.nodes())
    if (Flow.incoming(N).size() > limits::PhiEntries)
      llvm::copy_if(Flow.arguments(N), std::back_inserter(Phis),
                    [&](Value Phi) { return Rules.passage(Phi).ByVariable; });
  ValuePool Pool(Function);
  demote(Function, Flow, Pool, Phis, {}, nullptr);
}

} // namespace structurize
