// Promotes local variables in one walk in the order of the text, after Brandis
// and Moessenboeck, "Single-Pass Generation of Static Single-Assignment Form
// for Structured Languages" (TOPLAS 1994). A join can only need phis for the
// variables that are stored between its immediate dominator and itself, and a
// loop header for those stored in the loop; the phis that prove needless go
// afterwards.
//
//      D: store x, y --> A: store x      J gets a phi for x, and keeps D's y.
//      |                 |
//      '---------------> J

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
  /// The phi entries that it takes, and the last join that counted for those.
  size_t Entries = 0;
  Node LastJoin = NoNode;
};

class Promoter {
public:
  explicit Promoter(FuncOp Function)
      : Function(Function), Flow(Function), Pool(Function), Phis(Flow),
        Maps(false) {}

  /// The cheapest variables come first. Returns whether those were all.
  bool run(size_t BaseEntries, size_t EntriesPerOp) {
    findVariables();
    if (Variables.empty())
      return true;
    logStores();
    bool AreAll = keepCheapest(BaseEntries + EntriesPerOp * Ops);
    if (!Variables.empty())
      promote();
    return AreAll;
  }

private:
  void promote() {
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
      if (opcodeOf(&Inst) != Op::OpVariable || Inst.getNumResults() != 1)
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

  void logStores() {
    IndexOf.clear();
    for (auto [Index, Own] : llvm::enumerate(Variables))
      IndexOf[Own.Definition->getResult(0)] = Index;
    FirstStore.clear();
    Stores.clear();
    Ops = 0;
    for (Node N : Flow.nodes()) {
      FirstStore.push_back(Stores.size());
      for (Operation &Inst : Flow.ops(N)) {
        ++Ops;
        if (auto Index = accessed(Inst);
            Index && opcodeOf(&Inst) == Op::OpStore)
          Stores.push_back(*Index);
      }
    }
    FirstStore.push_back(Stores.size());
  }

  /// Visits the index of each variable that may need a phi at N.
  void forEachPhi(Node N, function_ref<void(unsigned)> Visit) {
    if (!Flow.isReachable(N) || Flow.incoming(N).size() < 2)
      return;
    Node Last = N - 1;
    for (const FlowGraph::Edge &E : Flow.incoming(N))
      Last = std::max(Last, E.From);
    for (size_t At = FirstStore[Flow.dominators().parent(N) + 1];
         At < FirstStore[Last + 1]; ++At)
      if (std::exchange(Variables[Stores[At]].LastJoin, N) != N)
        Visit(Stores[At]);
  }

  bool keepCheapest(size_t MaxEntries) {
    for (Node N : Flow.nodes())
      forEachPhi(N, [&](unsigned Index) {
        Variables[Index].Entries += Flow.incoming(N).size();
      });
    size_t Entries = 0;
    for (Variable &Own : Variables) {
      Entries += Own.Entries;
      Own.LastJoin = NoNode;
    }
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
    logStores();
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
    forEachPhi(N, [&](unsigned Index) {
      BlockArgument Phi =
          Phis.add(N, Variables[Index].Held, placeOfPhi(Variables[Index]));
      Pending.emplace_back(Phi, Index);
      Now = Maps.add(Now, Index, Phi.getAsOpaquePointer());
    });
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
  FlowGraph Flow;
  ValuePool Pool;
  ValueRules Rules{Function};
  ArgumentAdder Phis;
  Contents::Factory Maps;
  std::vector<Variable> Variables;
  DenseMap<Value, unsigned> IndexOf;
  /// The variable of each store, and where each node's stores start.
  std::vector<unsigned> Stores;
  std::vector<size_t> FirstStore;
  size_t Ops = 0;
  std::vector<Contents> AtEnd;
  std::vector<std::pair<BlockArgument, unsigned>> Pending;
  std::vector<Operation *> Spent;
};

} // namespace

// In a dispatch loop, each variable takes an entry for each edge. The two
// budgets keep that from growing with the square of the function.

Error promoteVariables(FuncOp Function, const PassContext &Context) {
  if (!Promoter(Function).run(size_t(1) << 22, 16))
    Context.Warnings.push_back({"--mem2reg has used up its budget, and leaves "
                                "the variables that need the most phis"});
  FlowGraph Flow(Function);
  simplifyArguments(Flow);
  spillWidePhis(Function, Flow);
  return Error::success();
}

bool promoteCheapVariables(FuncOp Function) {
  return Promoter(Function).run(size_t(1) << 15, 1);
}

} // namespace structurize
