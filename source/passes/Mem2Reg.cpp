// Promotes local variables to pruned SSA form, after Cytron and others,
// "Efficiently Computing Static Single Assignment Form and the Control
// Dependence Graph" (TOPLAS 1991). A variable gets a phi at each join in the
// iterated dominance frontier of its stores at which it is live. One walk in
// the order of the text then gives each load its value.
//
//      D: store x, y --> A: store x, z     J gets a phi for x. It keeps D's y,
//      |                 |                 and nothing reads z any more.
//      '---------------> J: load x, y

#include "ir/Instructions.h"
#include "ir/ValuePool.h"
#include "passes/Transforms.h"
#include "repair/Repair.h"
#include "tidy/Tidy.h"

#include "llvm/ADT/ImmutableMap.h"

namespace structurize {

namespace {

struct Variable {
  Operation *Definition;
  Type Held;
  SmallVector<InstOp, 1> Declares;
  /// The nodes that load it before they store it, and those that store it.
  SmallVector<Node, 2> Readers;
  SmallVector<Node, 2> Writers;
  /// Where it needs phis, and how many entries those have.
  SmallVector<Node, 2> Joins;
  size_t Entries = 0;
};

class Promoter {
public:
  /// Takes all variables unless Only names some.
  explicit Promoter(FuncOp Function, ArrayRef<Value> Only = {})
      : Function(Function), Only(llvm::from_range, Only), Flow(Function),
        Pool(Function), Phis(Flow), Maps(false) {}

  /// The cheapest variables come first. Returns whether those were all.
  bool run(size_t BaseEntries, size_t EntriesPerOp) {
    findVariables();
    if (Variables.empty())
      return true;
    indexVariables();
    size_t MaxEntries = BaseEntries + EntriesPerOp * findAccesses();
    if (!findFrontiers(MaxEntries))
      return false;
    placePhis(MaxEntries);
    bool AreAll = keepCheapest(MaxEntries);
    if (!Variables.empty())
      promote();
    return AreAll;
  }

private:
  void promote() {
    indexVariables();
    PhisAt.resize(Flow.size());
    for (auto [Index, Each] : llvm::enumerate(Variables))
      for (Node Join : Each.Joins)
        PhisAt[Join].push_back(Index);
    for (Node N : Flow.nodes()) {
      Contents Now = contentsAtStart(N);
      for (Operation &Inst : llvm::make_early_inc_range(Flow.ops(N)))
        rewrite(Inst, Now);
      AtEnd.push_back(Now);
    }
    for (auto [Phi, Index] : Pending)
      for (auto [EdgeIndex, E] :
           llvm::enumerate(Flow.incoming(Flow.nodeOf(Phi.getOwner()))))
        Phis.pass(Phi, EdgeIndex, read(AtEnd[E.From], Index));
    Phis.commit();
    for (Operation *Inst : Spent)
      if (debugOpOf(Inst) != DebugOp::Declare)
        Inst->erase();
    describePhis();
    for (Variable &Own : Variables) {
      for (InstOp Declare : Own.Declares)
        Declare.erase();
      Own.Definition->erase();
    }
  }

  /// Shares its nodes between versions, so that each flow node can keep one.
  using Contents = llvm::ImmutableMap<unsigned, const void *>;

  static bool isWholeAccess(OpOperand &Use, Type Held) {
    Operation *User = Use.getOwner();
    if (auto Load = dyn_cast<spirv::LoadOp>(User))
      return !Load.getMemoryAccess();
    if (auto Store = dyn_cast<spirv::StoreOp>(User))
      return !Store.getMemoryAccess() && Use.getOperandNumber() == 0;
    // Kernels state an alignment on every access.
    auto Generic = dyn_cast<InstOp>(User);
    Op Opcode = opcodeOf(User);
    if (!Generic || Use.getOperandNumber() != 0)
      return false;
    constexpr int32_t Aligned = 2;
    if (Opcode == Op::OpLoad)
      return Generic.getWords().size() == 4 &&
             Generic.getWords()[2] == Aligned &&
             Generic.getResult().getType() == Held;
    return Opcode == Op::OpStore && Generic.getWords().size() == 5 &&
           Generic.getWords()[3] == Aligned && User->getNumOperands() == 2 &&
           User->getOperand(1).getType() == Held;
  }

  static bool marksLifetime(Operation *Inst) {
    return opcodeOf(Inst) == Op::OpLifetimeStart ||
           opcodeOf(Inst) == Op::OpLifetimeStop;
  }

  void findVariables() {
    for (Operation &Inst : Function.front()) {
      if (opcodeOf(&Inst) != Op::OpVariable || Inst.getNumResults() != 1 ||
          (!Only.empty() && !Only.contains(Inst.getResult(0))))
        continue;
      auto Pointer = dyn_cast<spirv::PointerType>(Inst.getResult(0).getType());
      if (!Pointer || !Rules.passage(Pointer.getPointeeType()).isFree() ||
          !Rules.traits(Inst.getResult(0)).mayPromote())
        continue;
      Variable Own{&Inst, Pointer.getPointeeType()};
      bool IsPromotable = llvm::all_of(Inst.getUses(), [&](OpOperand &Use) {
        if (debugOpOf(Use.getOwner()) != DebugOp::Declare)
          return isWholeAccess(Use, Own.Held) || marksLifetime(Use.getOwner());
        Own.Declares.push_back(cast<InstOp>(Use.getOwner()));
        return Use.getOwner()->getNumOperands() == 1;
      });
      if (IsPromotable)
        Variables.push_back(Own);
    }
  }

  std::optional<unsigned> accessed(Operation &Inst) const {
    if (Inst.getNumOperands() != 0)
      if (auto Found = IndexOf.find(Inst.getOperand(0)); Found != IndexOf.end())
        return Found->second;
    return std::nullopt;
  }

  void indexVariables() {
    IndexOf.clear();
    for (auto [Index, Each] : llvm::enumerate(Variables))
      IndexOf[Each.Definition->getResult(0)] = Index;
  }

  /// Returns the number of ops.
  size_t findAccesses() {
    size_t Ops = 0;
    for (Node N : Flow.nodes())
      for (Operation &Inst : Flow.ops(N)) {
        ++Ops;
        std::optional<unsigned> Index = accessed(Inst);
        if (!Index || !Flow.isReachable(N))
          continue;
        Variable &Accessed = Variables[*Index];
        if (!Accessed.Writers.empty() && Accessed.Writers.back() == N)
          continue;
        if (opcodeOf(&Inst) == Op::OpStore)
          Accessed.Writers.push_back(N);
        else if (opcodeOf(&Inst) == Op::OpLoad)
          Accessed.Readers.push_back(N);
      }
    return Ops;
  }

  /// A node of a structured function has a handful of joins in its frontier at
  /// most. False if a host's function has too many in all.
  bool findFrontiers(size_t MaxEntries) {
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
      if (Arcs.size() > MaxEntries + 8 * Flow.size())
        return false;
    }
    Frontiers = Digraph(Flow.size(), Arcs);
    return true;
  }

  /// Once there are far too many entries, it gives up on each further variable
  /// that needs more than a few.
  void placePhis(size_t MaxEntries) {
    constexpr size_t FewEntries = 64;
    // An emulator has hundreds of variables, each with few loads.
    constexpr int64_t StepsPerArc = 512;
    StepCap Cap(Flow.graph(), StepsPerArc);
    Liveness Live(Flow.graph(), Cap);
    Table<Node, const Variable *> LatestPhi(Flow.size());
    size_t Total = 0;
    for (Variable &Each : Variables) {
      bool IsPruned = Live.follow(Each.Readers, Each.Writers);
      SmallVector<Node, 2> Work = Each.Writers;
      while (!Work.empty() &&
             (Total < 2 * MaxEntries || Each.Entries < FewEntries))
        for (Node Join : Frontiers.successors(Work.pop_back_val()))
          if ((!IsPruned || Live.isLiveIn(Join)) &&
              std::exchange(LatestPhi[Join], &Each) != &Each) {
            Each.Joins.push_back(Join);
            Each.Entries += Flow.incoming(Join).size();
            Work.push_back(Join);
          }
      Total += Each.Entries;
      if (!Work.empty())
        Each.Entries = MaxEntries + 1;
    }
  }

  bool keepCheapest(size_t MaxEntries) {
    size_t Entries = 0;
    for (const Variable &Each : Variables)
      Entries += Each.Entries;
    if (Entries <= MaxEntries)
      return true;
    llvm::sort(Variables, [](const Variable &A, const Variable &B) {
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

  Value read(const Contents &From, unsigned Index) {
    if (const void *const *Held = From.lookup(Index))
      return Value::getFromOpaquePointer(*Held);
    Operation *Definition = Variables[Index].Definition;
    return Definition->getNumOperands() != 0
               ? Definition->getOperand(0)
               : Pool.unused(Variables[Index].Held);
  }

  /// A phi takes the variable's name, unless decorations would come with that.
  Location placeOfPhi(const Variable &Own) const {
    Value Pointer = Own.Definition->getResult(0);
    if (sourceId(Pointer) == 0 || Rules.traits(Pointer).Bits != 0)
      return Pool.Added;
    return OriginAttr::get(Pointer.getContext(), 0, sourceId(Pointer), 0, 0, 0);
  }

  Contents contentsAtStart(Node N) {
    if (N == 0 || !Flow.isReachable(N))
      return Maps.getEmptyMap();
    Contents Now = AtEnd[Flow.dominators().parent(N)];
    for (unsigned Index : PhisAt[N]) {
      BlockArgument Phi =
          Phis.add(N, Variables[Index].Held, placeOfPhi(Variables[Index]));
      Pending.emplace_back(Phi, Index);
      Now = Maps.add(Now, Index, Phi.getAsOpaquePointer());
    }
    return Now;
  }

  /// Tells a debugger, in place of the declaration, what the variable now
  /// holds.
  static void describe(OpBuilder Builder, InstOp Declare, Value Held) {
    auto Described = cast<InstOp>(Builder.clone(*Declare));
    SmallVector<int32_t> Encoded(Declare.getWords());
    Encoded[2] = static_cast<int32_t>(DebugOp::Value);
    Described.setWords(Encoded);
    Described->setOperand(0, Held);
    Described->setLoc(Builder.getUnknownLoc());
  }

  /// Where the code after a join starts: past the blocks that only lead on, and
  /// inside the debug scope.
  static OpBuilder builderAfterJoin(const FlowGraph &Flow, Node N) {
    auto LeadsOn = [&] {
      ArrayRef<Node> Next = Flow.graph().successors(N);
      return Flow.ops(N).empty() && Flow.boundary(N)->getNumRegions() == 0 &&
             Next.size() == 1 && Flow.incoming(Next[0]).size() == 1;
    };
    while (LeadsOn())
      N = Flow.graph().successors(N)[0];
    for (Operation &Inst : Flow.ops(N))
      if (!isa<LabelOp>(Inst) && debugOpOf(&Inst) != DebugOp::Scope &&
          debugOpOf(&Inst) != DebugOp::Line)
        return OpBuilder(&Inst);
    return OpBuilder(Flow.boundary(N));
  }

  /// Only those that the code needs, so that debug information keeps no phi.
  void describePhis() {
    DenseMap<Value, unsigned> Declared;
    for (auto [Phi, Index] : Pending)
      if (!Variables[Index].Declares.empty())
        Declared[Phi] = Index;
    if (Declared.empty())
      return;
    FlowGraph Now(Function);
    simplifyArguments(Now);
    for (Node N : Now.nodes()) {
      std::optional<OpBuilder> Builder;
      for (BlockArgument Phi : Now.arguments(N))
        if (auto Found = Declared.find(Phi); Found != Declared.end())
          for (InstOp Declare : Variables[Found->second].Declares)
            describe(Builder ? *Builder
                             : Builder.emplace(builderAfterJoin(Now, N)),
                     Declare, Phi);
    }
  }

  void rewrite(Operation &Inst, Contents &Now) {
    std::optional<unsigned> Index = accessed(Inst);
    if (!Index)
      return;
    const Variable &Own = Variables[*Index];
    if (opcodeOf(&Inst) == Op::OpLoad) {
      Rules.replace(Inst.getResult(0), read(Now, *Index), OpBuilder(&Inst));
    } else if (opcodeOf(&Inst) == Op::OpStore) {
      Now = Maps.add(Now, *Index, Inst.getOperand(1).getAsOpaquePointer());
      for (InstOp Declare : Own.Declares)
        describe(OpBuilder(&Inst), Declare, Inst.getOperand(1));
    } else if (!marksLifetime(&Inst) && Own.Definition->getNumOperands() != 0) {
      describe(OpBuilder(&Inst), cast<InstOp>(Inst), read(Now, *Index));
    }
    Spent.push_back(&Inst);
  }

  FuncOp Function;
  DenseSet<Value> Only;
  FlowGraph Flow;
  ValuePool Pool;
  ValueRules Rules{Function};
  ArgumentAdder Phis;
  Contents::Factory Maps;
  std::vector<Variable> Variables;
  DenseMap<Value, unsigned> IndexOf;
  /// From each node to the joins in its dominance frontier.
  Digraph Frontiers;
  Table<Node, SmallVector<unsigned, 0>> PhisAt;
  std::vector<Contents> AtEnd;
  std::vector<std::pair<BlockArgument, unsigned>> Pending;
  std::vector<Operation *> Spent;
};

} // namespace

// In a dispatch loop, each variable takes an entry for each edge. The two
// budgets keep that from growing with the square of the function.

static bool promoteWithinBudget(FuncOp Function, ArrayRef<Value> Only) {
  bool AreAll = Promoter(Function, Only).run(size_t(1) << 22, 16);
  FlowGraph Flow(Function);
  simplifyArguments(Flow);
  demoteWidePhis(Function, Flow);
  return AreAll;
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
  return Promoter(Function).run(size_t(1) << 15, 1);
}

} // namespace structurize
