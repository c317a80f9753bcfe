// Takes values out of SSA form, into as few local variables as it can.
//
// Variables are stored only at the ends of nodes and loaded only at their
// starts. All loads of a node thus come before all its stores, so phis that
// swap values need no care, and all that matters is what each variable holds at
// the end of each node. That gives two kinds of live range (see Colouring.h):
//
//  - A value range holds a value at the end of each node where it is live.
//  - An operand range holds, at the end of each predecessor of a phi's block,
//    the operand that comes from there.
//
// A phi may have both. Each colour becomes a variable. Where a value goes from
// one range to another of the same colour, it is in place already, and neither
// a store nor a load is needed. Here all ranges get the variable r, and B,
// which only passes its argument on, is left empty:
//
//      A(a): x = a + 1 --x--> B(b) --b--> C(c): use c
//
//      A: a = load r; store r, a + 1 --> B --> C: c = load r; use c

#include "target/spirv/repair/Repair.h"

#include "support/Limits.h"
#include "target/spirv/ir/Instructions.h"

#include "llvm/ADT/MapVector.h"

namespace structurize {
namespace {

class Demoter {
public:
  Demoter(FuncOp Function, FlowGraph &Flow, ValuePool &Pool,
          UniformityTest IsUniform)
      : Flow(Flow), Pool(Pool), Rules(Function), MayShare(IsUniform),
        Steps(makeLivenessBudget(Flow.graph())), Live(Flow.graph(), Steps),
        Ranges(IsUniform, Steps) {
    for (Node N : Flow.nodes())
      ArgumentDemotions.add(
          std::vector<Demotion>(Flow.block(N)->getNumArguments()));
  }

  std::vector<Value> run(ArrayRef<BlockArgument> Phis, ArrayRef<Value> Values) {
    for (BlockArgument Phi : Phis)
      demotionOf(Phi).RangeOfOperands = addOperandRange(Phi);
    for (Value V : Values) {
      RangeIndex Range = addValueRange(V);
      demotionOf(V).RangeOfValue = Range;
    }
    for (BlockArgument Phi : Phis)
      addAffinities(Phi);
    Colours = Ranges.run(Sharing::AcrossWebs);

    for (Value V : Values)
      storeValue(V);
    for (BlockArgument Phi : Phis)
      storeOperands(Phi);
    // The phis' operands have been stored. Detach them, so that a value is not
    // loaded just to be passed to a phi that is about to be erased.
    for (BlockArgument Phi : Phis)
      for (const FlowGraph::Edge &E : edgesInto(Phi))
        E.operand(Phi).set(Pool.unused(Phi.getType()));
    for (BlockArgument Phi : Phis)
      loadAtUses(Phi);
    for (Value V : Values)
      if (lookUp(V).RangeOfOperands.isNone())
        loadAtUses(V);
    eraseArguments(Flow, [&](Node N, BlockArgument Phi) {
      return !ArgumentDemotions[N][Phi.getArgNumber()].RangeOfOperands.isNone();
    });
    auto AllVariables = llvm::make_second_range(Variables);
    return {AllVariables.begin(), AllVariables.end()};
  }

private:
  /// The live ranges of one value. Either is none if the value does not have
  /// it.
  struct Demotion {
    RangeIndex RangeOfOperands = RangeIndex::none();
    RangeIndex RangeOfValue = RangeIndex::none();
    /// Whether a node other than its own uses the value.
    bool LeavesNode = false;
  };

  Demotion &demotionOf(Value V) {
    auto Phi = dyn_cast<BlockArgument>(V);
    return Phi ? ArgumentDemotions[Flow.nodeOf(Phi.getOwner())]
                                  [Phi.getArgNumber()]
               : ResultDemotions[V];
  }
  Demotion lookUp(Value V) {
    return isa<BlockArgument>(V) ? demotionOf(V) : ResultDemotions.lookup(V);
  }

  bool mayShare(Value V) { return MayShare && Rules.carryRules(V).MayShare; }

  static bool isUndefined(Value V) { return V.getDefiningOp<spirv::UndefOp>(); }

  ArrayRef<FlowGraph::Edge> edgesInto(BlockArgument Phi) const {
    return Flow.incoming(Flow.nodeOf(Phi.getOwner()));
  }

  RangeIndex addOperandRange(BlockArgument Phi) {
    if (!mayShare(Phi))
      return Ranges.addUnshared();
    SmallVector<LiveSegment> Segments;
    for (const FlowGraph::Edge &E : edgesInto(Phi))
      if (Value Passed = E.operand(Phi).get(); !isUndefined(Passed))
        Segments.push_back({E.From, E.From, Passed});
    grantStepsForUses(Steps, Segments.size());
    return Ranges.add(Phi, Segments);
  }

  RangeIndex addValueRange(Value V) {
    Node DefiningBlock = Flow.nodeOf(V.getParentBlock());
    SmallVector<Node> Readers;
    for (Operation *User : V.getUsers())
      if (User->getBlock() != V.getParentBlock())
        Readers.push_back(Flow.nodeOf(User->getBlock()));
    // The order of uses depends on how the function was read, and must not
    // reach the output.
    llvm::sort(Readers, std::less());
    Readers.erase(llvm::unique(Readers), Readers.end());
    demotionOf(V).LeavesNode = !Readers.empty();
    if (!mayShare(V) || !Live.compute(Readers, DefiningBlock))
      return Ranges.addUnshared();
    SmallVector<LiveSegment> Segments;
    Live.forEachLiveOutRange(
        [&](Node First, Node Last) { Segments.push_back({First, Last, V}); });
    return Ranges.add(V, Segments);
  }

  void addAffinities(BlockArgument Phi) {
    Demotion Info = lookUp(Phi);
    if (!Info.RangeOfValue.isNone())
      Ranges.addAffinity(Info.RangeOfOperands, Info.RangeOfValue);
    for (const FlowGraph::Edge &E : edgesInto(Phi))
      if (RangeIndex Passed = lookUp(E.operand(Phi).get()).RangeOfValue;
          !Passed.isNone())
        Ranges.addAffinity(Info.RangeOfOperands, Passed);
  }

  bool haveSameColour(RangeIndex A, RangeIndex B) const {
    return !A.isNone() && Colours[A] == Colours[B];
  }

  Value variableOf(RangeIndex Range, Type T) {
    Value &Variable = Variables[Colours[Range]];
    if (!Variable)
      Variable = Pool.variable(T);
    return Variable;
  }

  /// Stores V at the end of At. Ranges of one colour agree on the value at each
  /// node, so one store serves them all.
  void store(Value V, RangeIndex Into, Node At) {
    if (!EmittedStores.insert({Colours[Into], At}).second)
      return;
    OpBuilder AtEnd(Flow.boundary(At));
    spirv::StoreOp::create(AtEnd, Pool.Added, variableOf(Into, V.getType()), V);
  }

  void storeValue(Value V) {
    Demotion Info = lookUp(V);
    if (Info.LeavesNode &&
        !haveSameColour(Info.RangeOfOperands, Info.RangeOfValue))
      store(V, Info.RangeOfValue, Flow.nodeOf(V.getParentBlock()));
  }

  void storeOperands(BlockArgument Phi) {
    RangeIndex Into = lookUp(Phi).RangeOfOperands;
    for (const FlowGraph::Edge &E : edgesInto(Phi)) {
      Value Passed = E.operand(Phi).get();
      Demotion Source = lookUp(Passed);
      // The range whose variable holds the operand at the start of the
      // predecessor, if there is one.
      RangeIndex Arriving = Flow.nodeOf(Passed.getParentBlock()) == E.From
                                ? Source.RangeOfOperands
                                : Source.RangeOfValue;
      if (!isUndefined(Passed) && !haveSameColour(Arriving, Into))
        store(Passed, Into, E.From);
    }
  }

  static OpBuilder builderAtStartOf(Block *B) {
    OpBuilder Builder = builderAtStart(*B);
    // A merge block may hold nothing but its terminator, so its code goes after
    // the construct.
    if (isa<spirv::MergeOp>(B->back()))
      Builder.setInsertionPointAfter(B->getParentOp());
    return Builder;
  }

  /// Gives the uses of V a load at the start of their block. In V's own block,
  /// a demoted phi is loaded from its operand range and any other value is used
  /// as it is. A phi without a value range is loaded only there, for all its
  /// uses.
  void loadAtUses(Value V) {
    Demotion Info = lookUp(V);
    Block *DefiningBlock = V.getParentBlock();
    llvm::SmallDenseMap<Block *, Value, 4> Loads;
    for (OpOperand &Use : llvm::make_early_inc_range(V.getUses())) {
      Block *Reader = Info.RangeOfValue.isNone() ? DefiningBlock
                                                 : Use.getOwner()->getBlock();
      RangeIndex From =
          Reader == DefiningBlock ? Info.RangeOfOperands : Info.RangeOfValue;
      if (From.isNone())
        continue;
      Value &Loaded = Loads[Reader];
      if (!Loaded) {
        Value Variable = variableOf(From, V.getType());
        OpBuilder Builder = builderAtStartOf(Reader);
        Loaded = spirv::LoadOp::create(
            Builder, Reader == DefiningBlock ? V.getLoc() : copyLocation(V),
            Variable);
      }
      Use.set(Loaded);
    }
  }

  FlowGraph &Flow;
  ValuePool &Pool;
  ValueRules Rules;
  bool MayShare;
  Budget Steps;
  Liveness Live;
  Colouring Ranges;
  Table<Node, std::vector<Demotion>> ArgumentDemotions;
  DenseMap<Value, Demotion> ResultDemotions;
  Table<RangeIndex, Colour> Colours;
  llvm::MapVector<Colour, Value> Variables;
  DenseSet<std::pair<Colour, Node>> EmittedStores;
};

} // namespace

/// Whether the result is a global, undefined or the address of a variable, and
/// so is at hand everywhere.
static bool needsNoRegister(Operation *Definition) {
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
                              ArrayRef<Value> ExtraValues,
                              UniformityTest IsUniform) {
  ValueRules Rules(Function);
  std::vector<BlockArgument> Phis;
  std::vector<Value> Values;
  DenseSet<Value> Results;
  auto JoinsWeb = [&](Value V) { return Rules.carryRules(V).MayShare; };
  for (Node N : Flow.nodes())
    for (BlockArgument Phi : Flow.arguments(N)) {
      if (!Rules.carryRules(Phi).ByVariable)
        continue;
      Phis.push_back(Phi);
      if (JoinsWeb(Phi))
        Values.push_back(Phi);
      for (const FlowGraph::Edge &E : Flow.incoming(N))
        if (Value Passed = E.operand(Phi).get();
            !isa<BlockArgument>(Passed) &&
            !needsNoRegister(Passed.getDefiningOp()) && JoinsWeb(Passed) &&
            Results.insert(Passed).second)
          Values.push_back(Passed);
    }
  llvm::copy_if(ExtraValues, std::back_inserter(Values), [&](Value V) {
    return isa<BlockArgument>(V) ? !JoinsWeb(V) : !Results.contains(V);
  });
  return Demoter(Function, Flow, Pool, IsUniform).run(Phis, Values);
}

void demoteWidePhis(FuncOp Function, FlowGraph &Flow) {
  std::vector<BlockArgument> Phis;
  ValueRules Rules(Function);
  for (Node N : Flow.nodes())
    if (Flow.incoming(N).size() > limits::PhiEntries)
      llvm::copy_if(
          Flow.arguments(N), std::back_inserter(Phis),
          [&](Value Phi) { return Rules.carryRules(Phi).ByVariable; });
  ValuePool Pool(Function);
  demote(Function, Flow, Pool, Phis, /*Values=*/{}, /*IsUniform=*/nullptr);
}

} // namespace structurize
