// The functions are visited with callers before callees, and the first of each
// class is its leader. The callers of the leader are together reached by all
// the entry points of the class, so the calls to it are the ones that go to the
// full relay. A relay thus leads only to later functions, and adds no
// recursion.

#include "spirv/validate/Relays.h"

#include <map>

namespace structurize {

namespace {

class RelayPlanner {
public:
  RelayPlanner(const Module &M, const FlatLayout &Layout,
               const Instruction *Exempt)
      : M(M), Exempt(Exempt), CallsTo(M.functions().size()),
        IsEntry(M.functions().size()), EntrySet(M.functions().size()) {
    std::vector<Arc> Arcs;
    for (const Function &F : M.functions())
      for (Node Block : Layout.of(F).Order)
        for (const Instruction &I : F.Blocks[Block].Body)
          if (const Instruction *Callee =
                  I.is(Op::OpFunctionCall)
                      ? M.definition(I.id(3), Op::OpFunction)
                      : nullptr) {
            Arcs.push_back({I.InFunction, Callee->InFunction});
            CallsTo[Callee->InFunction].push_back(&I);
          }
    Graph = Digraph(M.functions().size(), Arcs);
  }

  RelayPlan run() {
    std::vector<Node> Order = sortCallersFirst();
    if (Graph.arcCount() == 0 || Order.size() != Graph.size())
      return RelayPlan();
    for (const Instruction &I : M.globals())
      if (const Instruction *Entry = I.is(Op::OpEntryPoint)
                                         ? M.definition(I.id(2), Op::OpFunction)
                                         : nullptr;
          Entry && !IsEntry[Entry->InFunction])
        addEntryPoint(Entry->InFunction);
    for (Node Callee : Order)
      if (!CallsTo[Callee].empty() && mayRelay(Callee))
        relayCallsTo(Callee);
    return std::move(Plan);
  }

private:
  /// Leaves out the functions that recursion reaches.
  std::vector<Node> sortCallersFirst() const {
    std::vector<Node> Order;
    Table<Node, size_t> CallsLeft;
    for (Node Callee : Graph.nodes())
      if (CallsLeft[CallsLeft.add(CallsTo[Callee].size())] == 0)
        Order.push_back(Callee);
    for (size_t Next = 0; Next < Order.size(); ++Next)
      for (Node Callee : Graph.successors(Order[Next]))
        if (--CallsLeft[Callee] == 0)
          Order.push_back(Callee);
    return Order;
  }

  /// Gives new numbers to the sets that this entry point joins.
  void addEntryPoint(Node Entry) {
    IsEntry[Entry] = true;
    uint32_t FirstNewSet = SetCount;
    DenseMap<uint32_t, uint32_t> Enlarged;
    for (SmallVector<Node> Worklist{Entry}; !Worklist.empty();) {
      Node Reached = Worklist.pop_back_val();
      if (EntrySet[Reached] >= FirstNewSet)
        continue;
      auto [It, IsNew] = Enlarged.try_emplace(EntrySet[Reached], SetCount);
      SetCount += IsNew ? 1 : 0;
      EntrySet[Reached] = It->second;
      llvm::append_range(Worklist, Graph.successors(Reached));
    }
  }

  /// A call to an entry point is an error that the validator must see. The
  /// validator also follows a variable pointer into the callee, and back.
  bool mayRelay(Node Callee) const {
    const Instruction *Type =
        M.definition(headOf(Callee).id(4), Op::OpTypeFunction);
    if (!Type || IsEntry[Callee])
      return false;
    auto IsPointer = [&](Id Part) {
      return M.definition(Part, Op::OpTypePointer) ||
             M.definition(Part, OpTypeUntypedPointer);
    };
    return !(M.has(spv::Capability::VariablePointers) ||
             M.has(spv::Capability::VariablePointersStorageBuffer)) ||
           llvm::none_of(Type->ids(2), IsPointer);
  }

  void relayCallsTo(Node Callee) {
    const Instruction &Head = headOf(Callee);
    // Where no entry point reaches a function, no relay has to.
    uint32_t Full = relayFor(Head, EntrySet[Callee]);
    uint32_t Empty = relayFor(Head, NoEntryPoints);
    bool IsLeader = Plan.Relays[Full].Callees.empty();
    if (Full != Empty)
      Plan.Relays[Full].Callees.push_back(Head.Result);
    llvm::SmallDenseSet<uint32_t> SetsLedIn{NoEntryPoints};
    for (const Instruction *Call : CallsTo[Callee])
      if (Call != Exempt)
        Plan.RelayOfCall[Call] =
            IsLeader && SetsLedIn.insert(EntrySet[Call->InFunction]).second
                ? Full
                : Empty;
  }

  uint32_t relayFor(const Instruction &Head, uint32_t Set) {
    auto [It, IsNew] =
        RelayOfClass.try_emplace({Head.Type, Head[4], Set}, Plan.Relays.size());
    if (IsNew)
      Plan.Relays.push_back({&Head});
    return It->second;
  }

  const Instruction &headOf(Node Callee) const {
    return M.functions()[Callee].All.front();
  }

  static constexpr uint32_t NoEntryPoints = 0;

  const Module &M;
  const Instruction *Exempt;
  Digraph Graph;
  Table<Node, SmallVector<const Instruction *, 1>> CallsTo;
  NodeSet IsEntry;
  /// For each function, a number for the set of entry points that reach it.
  Table<Node, uint32_t> EntrySet;
  uint32_t SetCount = NoEntryPoints + 1;
  /// A class is a result type, a function type and a set of entry points.
  std::map<std::array<uint32_t, 3>, uint32_t> RelayOfClass;
  RelayPlan Plan;
};

} // namespace

RelayPlan planRelays(const Module &M, const FlatLayout &Layout,
                     const Instruction *Exempt) {
  return RelayPlanner(M, Layout, Exempt).run();
}

} // namespace structurize
