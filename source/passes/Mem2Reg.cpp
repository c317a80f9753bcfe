// The pass --mem2reg. It promotes local variables to pruned SSA form, after
// Cytron and others, "Efficiently Computing Static Single Assignment Form and
// the Control Dependence Graph" (TOPLAS 1991). A variable gets a phi at each
// join in the iterated dominance frontier of its stores at which it is live.
//
//   D: store x, 1; store y, 2            D:
//      |    |                               |    |
//      |    A: store x, 3         =>        |    A:
//      |    |                               |    |
//   J: use(load x, load y)               J: use(phi(1, 3), 2)
//
// J is in the frontier of A, so x gets a phi there. The only store to y
// dominates J, so y needs none.
//
// Cytron's renaming walks the dominator tree with a stack for each variable.
// Here a node's dominator always comes earlier in the text, so one pass in that
// order does the same: each node starts from the values that the variables had
// at the end of its immediate dominator, which a persistent map keeps.
//
// The number of phi *entries*, one for each phi and incoming edge, can be
// quadratic: in a dispatch loop each variable needs one for every case. So it
// is limited, and the variables that need the most stay in memory.

#include "engine/Budget.h"
#include "passes/Transforms.h"
#include "target/spirv/ir/Instructions.h"
#include "target/spirv/ir/ValuePool.h"
#include "target/spirv/lift/Tidy.h"
#include "target/spirv/repair/Repair.h"

#include "llvm/ADT/ImmutableMap.h"

namespace structurize {

namespace {

/// The phis may have `Base + PerOp * ops` entries in all.
struct PhiEntryLimit {
  size_t Base;
  size_t PerOp;
};

/// For the pass, which warns if it has to leave a variable.
constexpr PhiEntryLimit EntryLimitOfPass{size_t(1) << 22, 16};
/// For trip counts, which only need the counters and have to be quick.
constexpr PhiEntryLimit EntryLimitOfAnalyses{size_t(1) << 15, 1};

struct PromotedVariable {
  Operation *Definition;
  Type ValueType;
  /// The DebugDeclare instructions that name it.
  SmallVector<InstOp, 1> Declares;
  /// The nodes that load it before they store it, and those that store it.
  SmallVector<Node, 2> Readers;
  SmallVector<Node, 2> Writers;
  /// Where it needs phis, and how many entries those have.
  SmallVector<Node, 2> Joins;
  size_t Entries = 0;
};

class VariablePromoter {
public:
  /// Considers all variables if Requested is empty.
  explicit VariablePromoter(FuncOp Function, ArrayRef<Value> Requested = {})
      : Function(Function), Requested(llvm::from_range, Requested),
        Flow(Function), Pool(Function), Phis(Flow),
        MapFactory(/*canonicalize=*/false) {}

  /// Promotes as many variables as fit in the limit, the cheapest first.
  /// Returns whether all did.
  bool run(PhiEntryLimit Limit) {
    findVariables();
    if (Variables.empty())
      return true;
    indexVariables();
    size_t MaxEntries = Limit.Base + Limit.PerOp * findAccesses();
    if (!findFrontiers(MaxEntries))
      return false;
    placePhis(MaxEntries);
    bool PromotesAll = keepCheapest(MaxEntries);
    if (!Variables.empty())
      promote();
    return PromotesAll;
  }

private:
  void promote() {
    indexVariables();
    PhisAt.resize(Flow.size());
    for (auto [Index, Variable] : llvm::enumerate(Variables))
      for (Node Join : Variable.Joins)
        PhisAt[Join].push_back(Index);
    for (Node N : Flow.nodes()) {
      VariableValues Current = valuesAtStart(N);
      for (Operation &Inst : llvm::make_early_inc_range(Flow.ops(N)))
        rewriteAccess(Inst, Current);
      ValuesAtEnd.push_back(Current);
    }
    for (auto [Phi, Index] : AddedPhis)
      for (auto [EdgeIndex, E] :
           llvm::enumerate(Flow.incoming(Flow.nodeOf(Phi.getOwner()))))
        Phis.pass(Phi, EdgeIndex, valueOf(ValuesAtEnd[E.From], Index));
    Phis.commit();
    for (Operation *Inst : DeadAccesses)
      if (debugOpOf(Inst) != DebugOp::Declare)
        Inst->erase();
    emitDebugValuesForPhis();
    for (PromotedVariable &Variable : Variables) {
      for (InstOp Declare : Variable.Declares)
        Declare.erase();
      Variable.Definition->erase();
    }
  }

  /// The value of each variable, by its index. Versions of the map share
  /// memory, so each node can keep one.
  using VariableValues = llvm::ImmutableMap<unsigned, const void *>;

  /// Whether Use is the pointer of a plain load or store of the whole variable.
  static bool isWholeAccess(OpOperand &Use, Type ValueType) {
    Operation *User = Use.getOwner();
    if (auto Load = dyn_cast<spirv::LoadOp>(User))
      return !Load.getMemoryAccess();
    if (auto Store = dyn_cast<spirv::StoreOp>(User))
      return !Store.getMemoryAccess() && Use.getOperandNumber() == 0;
    // An access with memory operands is a generic op. Kernels give an alignment
    // on every access, which is harmless; any other operand is not.
    auto Generic = dyn_cast<InstOp>(User);
    Op Opcode = opcodeOf(User);
    if (!Generic || Use.getOperandNumber() != 0)
      return false;
    constexpr auto Aligned =
        static_cast<int32_t>(spv::MemoryAccessMask::Aligned);
    if (Opcode == Op::OpLoad)
      return Generic.getWords().size() == 4 &&
             Generic.getWords()[2] == Aligned &&
             Generic.getResult().getType() == ValueType;
    return Opcode == Op::OpStore && Generic.getWords().size() == 5 &&
           Generic.getWords()[3] == Aligned && User->getNumOperands() == 2 &&
           User->getOperand(1).getType() == ValueType;
  }

  static bool marksLifetime(Operation *Inst) {
    return opcodeOf(Inst) == Op::OpLifetimeStart ||
           opcodeOf(Inst) == Op::OpLifetimeStop;
  }

  void findVariables() {
    for (Operation &Inst : Function.front()) {
      if (opcodeOf(&Inst) != Op::OpVariable || Inst.getNumResults() != 1 ||
          (!Requested.empty() && !Requested.contains(Inst.getResult(0))))
        continue;
      auto Pointer = dyn_cast<spirv::PointerType>(Inst.getResult(0).getType());
      if (!Pointer ||
          !Rules.carryRules(Pointer.getPointeeType()).alwaysFitsPhi() ||
          !Rules.traits(Inst.getResult(0)).mayPromote())
        continue;
      PromotedVariable Variable{&Inst, Pointer.getPointeeType()};
      bool IsPromotable = llvm::all_of(Inst.getUses(), [&](OpOperand &Use) {
        if (debugOpOf(Use.getOwner()) != DebugOp::Declare)
          return isWholeAccess(Use, Variable.ValueType) ||
                 marksLifetime(Use.getOwner());
        Variable.Declares.push_back(cast<InstOp>(Use.getOwner()));
        return Use.getOwner()->getNumOperands() == 1;
      });
      if (IsPromotable)
        Variables.push_back(Variable);
    }
  }

  std::optional<unsigned> accessedVariable(Operation &Inst) const {
    if (Inst.getNumOperands() != 0)
      if (auto It = IndexOf.find(Inst.getOperand(0)); It != IndexOf.end())
        return It->second;
    return std::nullopt;
  }

  void indexVariables() {
    IndexOf.clear();
    for (auto [Index, Variable] : llvm::enumerate(Variables))
      IndexOf[Variable.Definition->getResult(0)] = Index;
  }

  /// Finds the readers and writers of each variable. Returns the number of ops
  /// in the function.
  size_t findAccesses() {
    size_t Ops = 0;
    for (Node N : Flow.nodes())
      for (Operation &Inst : Flow.ops(N)) {
        ++Ops;
        std::optional<unsigned> Index = accessedVariable(Inst);
        if (!Index || !Flow.isReachable(N))
          continue;
        PromotedVariable &Accessed = Variables[*Index];
        if (!Accessed.Writers.empty() && Accessed.Writers.back() == N)
          continue;
        if (opcodeOf(&Inst) == Op::OpStore)
          Accessed.Writers.push_back(N);
        else if (opcodeOf(&Inst) == Op::OpLoad)
          Accessed.Readers.push_back(N);
      }
    return Ops;
  }

  /// Finds the dominance frontiers. In a structured function each has a handful
  /// of joins at most. A function that comes as MLIR may have unstructured
  /// parts with far more, and then this gives up and returns false.
  bool findFrontiers(size_t MaxEntries) {
    constexpr size_t ExtraJoinsPerNode = 8;
    const Tree &Dominators = Flow.dominators();
    std::vector<Arc> Arcs;
    Table<Node, Node> LatestJoin(Flow.size(), NoNode);
    for (Node Join : Flow.nodes()) {
      for (const FlowGraph::Edge &E : Flow.incoming(Join))
        for (Node N = E.From;
             Flow.isReachable(N) && N != Dominators.parent(Join) &&
             std::exchange(LatestJoin[N], Join) != Join;
             N = Dominators.parent(N))
          Arcs.push_back({N, Join});
      if (Arcs.size() > MaxEntries + ExtraJoinsPerNode * Flow.size())
        return false;
    }
    Frontiers = Digraph(Flow.size(), Arcs);
    return true;
  }

  /// Finds where each variable needs phis. Even counting them can take
  /// quadratic time. So once twice the allowed entries have been counted, a
  /// variable that needs more than a few is marked as too costly without
  /// counting the rest.
  void placePhis(size_t MaxEntries) {
    constexpr size_t FewEntries = 64;
    // An emulator has hundreds of variables, each with few loads.
    constexpr size_t StepsPerArc = 512;
    Budget LivenessBudget = makeLivenessBudget(Flow.graph(), StepsPerArc);
    Liveness Live(Flow.graph(), LivenessBudget);
    Table<Node, const PromotedVariable *> LatestPhi(Flow.size());
    // It starts one short, because counting is cut down on reaching the limit.
    Budget CountedEntries(2 * MaxEntries - 1);
    for (PromotedVariable &Variable : Variables) {
      bool IsPruned = Live.compute(Variable.Readers, Variable.Writers);
      SmallVector<Node, 2> Worklist = Variable.Writers;
      while (!Worklist.empty() &&
             (!CountedEntries.isExceeded() || Variable.Entries < FewEntries))
        for (Node Join : Frontiers.successors(Worklist.pop_back_val()))
          if ((!IsPruned || Live.isLiveIn(Join)) &&
              std::exchange(LatestPhi[Join], &Variable) != &Variable) {
            Variable.Joins.push_back(Join);
            Variable.Entries += Flow.incoming(Join).size();
            Worklist.push_back(Join);
          }
      CountedEntries.spend(Variable.Entries);
      if (!Worklist.empty())
        Variable.Entries = MaxEntries + 1;
    }
  }

  /// Drops the costliest variables until the rest fit. Returns whether all did.
  bool keepCheapest(size_t MaxEntries) {
    size_t Entries = 0;
    for (const PromotedVariable &Variable : Variables)
      Entries += Variable.Entries;
    if (Entries <= MaxEntries)
      return true;
    llvm::sort(Variables,
               [](const PromotedVariable &A, const PromotedVariable &B) {
                 return A.Entries != B.Entries
                            ? A.Entries < B.Entries
                            : A.Definition->isBeforeInBlock(B.Definition);
               });
    while (Entries > MaxEntries) {
      Entries -= Variables.back().Entries;
      Variables.pop_back();
    }
    return false;
  }

  /// Before its first store, a variable has its initializer or is undefined.
  Value valueOf(const VariableValues &Values, unsigned Index) {
    if (const void *const *Stored = Values.lookup(Index))
      return Value::getFromOpaquePointer(*Stored);
    Operation *Definition = Variables[Index].Definition;
    return Definition->getNumOperands() != 0
               ? Definition->getOperand(0)
               : Pool.unused(Variables[Index].ValueType);
  }

  /// A phi takes over the variable's debug name through its location. That
  /// would bring the variable's decorations too, so it is done only if there
  /// are none.
  Location locationOfPhi(const PromotedVariable &Variable) const {
    Value Pointer = Variable.Definition->getResult(0);
    if (sourceId(Pointer) == 0 || Rules.traits(Pointer).Bits != 0)
      return Pool.Added;
    return OriginAttr::get(Pointer.getContext(), 0, sourceId(Pointer), 0, 0, 0);
  }

  VariableValues valuesAtStart(Node N) {
    if (N == 0 || !Flow.isReachable(N))
      return MapFactory.getEmptyMap();
    VariableValues Current = ValuesAtEnd[Flow.dominators().parent(N)];
    for (unsigned Index : PhisAt[N]) {
      BlockArgument Phi = Phis.add(N, Variables[Index].ValueType,
                                   locationOfPhi(Variables[Index]));
      AddedPhis.emplace_back(Phi, Index);
      Current = MapFactory.add(Current, Index, Phi.getAsOpaquePointer());
    }
    return Current;
  }

  /// Emits a DebugValue, made from the variable's DebugDeclare, which tells a
  /// debugger that the variable holds NewValue from here on.
  static void emitDebugValue(OpBuilder Builder, InstOp Declare,
                             Value NewValue) {
    auto DebugValue = cast<InstOp>(Builder.clone(*Declare));
    SmallVector<int32_t> Encoded(Declare.getWords());
    Encoded[2] = static_cast<int32_t>(DebugOp::Value);
    DebugValue.setWords(Encoded);
    DebugValue->setOperand(0, NewValue);
    DebugValue->setLoc(Builder.getUnknownLoc());
  }

  /// Where the code after a join starts. That is past any blocks that only jump
  /// on, and after the instructions that open its debug scope.
  static OpBuilder builderAfterJoin(const FlowGraph &Flow, Node N) {
    auto OnlyJumpsOn = [&] {
      ArrayRef<Node> Next = Flow.graph().successors(N);
      return Flow.ops(N).empty() && Flow.boundary(N)->getNumRegions() == 0 &&
             Next.size() == 1 && Flow.incoming(Next[0]).size() == 1;
    };
    while (OnlyJumpsOn())
      N = Flow.graph().successors(N)[0];
    for (Operation &Inst : Flow.ops(N))
      if (!isa<LabelOp>(Inst) && debugOpOf(&Inst) != DebugOp::Scope &&
          debugOpOf(&Inst) != DebugOp::Line)
        return OpBuilder(&Inst);
    return OpBuilder(Flow.boundary(N));
  }

  /// Needless phis are removed first, because a DebugValue would count as a use
  /// and keep them.
  void emitDebugValuesForPhis() {
    DenseMap<Value, unsigned> Declared;
    for (auto [Phi, Index] : AddedPhis)
      if (!Variables[Index].Declares.empty())
        Declared[Phi] = Index;
    if (Declared.empty())
      return;
    FlowGraph NewFlow(Function);
    simplifyArguments(NewFlow);
    for (Node N : NewFlow.nodes()) {
      std::optional<OpBuilder> Builder;
      for (BlockArgument Phi : NewFlow.arguments(N))
        if (auto It = Declared.find(Phi); It != Declared.end())
          for (InstOp Declare : Variables[It->second].Declares)
            emitDebugValue(Builder
                               ? *Builder
                               : Builder.emplace(builderAfterJoin(NewFlow, N)),
                           Declare, Phi);
    }
  }

  void rewriteAccess(Operation &Inst, VariableValues &Current) {
    std::optional<unsigned> Index = accessedVariable(Inst);
    if (!Index)
      return;
    const PromotedVariable &Variable = Variables[*Index];
    if (opcodeOf(&Inst) == Op::OpLoad) {
      Rules.replace(Inst.getResult(0), valueOf(Current, *Index),
                    OpBuilder(&Inst));
    } else if (opcodeOf(&Inst) == Op::OpStore) {
      Current = MapFactory.add(Current, *Index,
                               Inst.getOperand(1).getAsOpaquePointer());
      for (InstOp Declare : Variable.Declares)
        emitDebugValue(OpBuilder(&Inst), Declare, Inst.getOperand(1));
    } else if (!marksLifetime(&Inst) &&
               Variable.Definition->getNumOperands() != 0) {
      // A DebugDeclare of a variable that has an initializer.
      emitDebugValue(OpBuilder(&Inst), cast<InstOp>(Inst),
                     valueOf(Current, *Index));
    }
    DeadAccesses.push_back(&Inst);
  }

  FuncOp Function;
  DenseSet<Value> Requested;
  FlowGraph Flow;
  ValuePool Pool;
  ValueRules Rules{Function};
  ArgumentAdder Phis;
  VariableValues::Factory MapFactory;
  std::vector<PromotedVariable> Variables;
  DenseMap<Value, unsigned> IndexOf;
  /// From each node to the joins in its dominance frontier.
  Digraph Frontiers;
  /// For each node, the indices of the variables that need a phi there.
  Table<Node, SmallVector<unsigned, 0>> PhisAt;
  std::vector<VariableValues> ValuesAtEnd;
  /// Each new phi with its variable's index. They get their operands last.
  std::vector<std::pair<BlockArgument, unsigned>> AddedPhis;
  std::vector<Operation *> DeadAccesses;
};

} // namespace

static bool promoteWithinBudget(FuncOp Function, ArrayRef<Value> Requested) {
  bool PromotesAll =
      VariablePromoter(Function, Requested).run(EntryLimitOfPass);
  FlowGraph Flow(Function);
  simplifyArguments(Flow);
  demoteWidePhis(Function, Flow);
  return PromotesAll;
}

Error promoteVariables(FuncOp Function, const PassContext &Context) {
  if (!promoteWithinBudget(Function, {}))
    Context.Warnings.push_back({"--mem2reg has used up its budget, and leaves "
                                "the variables that need the most phis"});
  return Error::success();
}

void promoteSpilled(FuncOp Function, ArrayRef<Value> Variables) {
  if (!Variables.empty())
    promoteWithinBudget(Function, Variables);
}

bool promoteCheapVariables(FuncOp Function) {
  return VariablePromoter(Function).run(EntryLimitOfAnalyses);
}

} // namespace structurize
