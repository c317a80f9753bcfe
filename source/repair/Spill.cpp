// Replaces block arguments with local variables, which are stored at the ends
// of blocks and loaded at their starts. So an argument needs only that its
// variable hold its operand at the end of each predecessor, and two may share a
// variable unless they want different values at one end. A variable spreads
// from an argument to those that it is passed to and from. Where it already
// holds the value, nothing is stored, and what is only passed on is not loaded.
//
//      A(a): x = a + 1 --x--> B(b) --b--> C(c): use c
//
//      A: a = load r; store r, a + 1 --> B --> C: c = load r

#include "repair/Repair.h"

#include "support/Limits.h"

#include <deque>

namespace structurize {
namespace {

class Spiller {
public:
  Spiller(FuncOp Function, FlowGraph &Flow, ValuePool &Pool)
      : Flow(Flow), Pool(Pool), Rules(Function), FirstPhi(Flow.size(), NoNode),
        Untried(Flow.size()) {}

  void run(function_ref<bool(Node)> Chosen) {
    for (Node N : Flow.nodes())
      if (!Flow.arguments(N).empty() && Chosen(N)) {
        FirstPhi[N] = Phis.nextKey();
        for (BlockArgument Argument : Flow.arguments(N))
          Phis.add({Argument, N, Rules.passage(Argument).ByVariable});
      }
    if (Phis.size() == 0)
      return;
    findPassing();
    for (Node Own : Phis.keys())
      if (Phis[Own].IsSpilled && !Phis[Own].Home)
        spread(Own, firstFit(Phis[Own]));
    for (Variable &Own : Variables)
      store(Own);
    for (Node Own : Phis.keys())
      if (Phis[Own].IsSpilled &&
          Phis[Own].Argument.hasNUsesOrMore(Passing.successors(Own).size() + 1))
        load(Phis[Own]);
    eraseArguments(Flow, [&](Node N, BlockArgument Argument) {
      return FirstPhi[N] != NoNode &&
             Phis[FirstPhi[N] + Argument.getArgNumber()].IsSpilled;
    });
  }

private:
  struct Variable {
    Value Pointer;
    /// What it has to hold at the ends of nodes.
    DenseMap<Node, Value> Held;
    /// Those nodes, as far as an argument has asked for them.
    std::vector<Node> Ends;
  };
  struct Phi {
    BlockArgument Argument;
    Node At;
    bool IsSpilled;
    Variable *Home = nullptr;
  };

  /// NoNode unless V is spilled.
  Node numberOf(Value V) const {
    auto Argument = dyn_cast<BlockArgument>(V);
    Node First = Argument ? FirstPhi[Flow.nodeOf(Argument.getOwner())] : NoNode;
    return First != NoNode && Phis[First + Argument.getArgNumber()].IsSpilled
               ? First + Argument.getArgNumber()
               : NoNode;
  }

  void findPassing() {
    std::vector<Arc> Arcs;
    for (Node Own : Phis.keys())
      if (Phis[Own].IsSpilled)
        for (const FlowGraph::Edge &E : Flow.incoming(Phis[Own].At))
          if (Node From = numberOf(E.operand(Phis[Own].Argument).get());
              From != NoNode)
            Arcs.push_back({From, Own});
    Passing = Digraph(Phis.size(), Arcs);
    Allowance = LivenessStepsPerBlock * static_cast<int64_t>(Flow.size()) +
                4 * static_cast<int64_t>(Arcs.size());
  }

  bool fits(const Phi &Own, const Variable &Into) {
    return llvm::all_of(Flow.incoming(Own.At), [&](const FlowGraph::Edge &E) {
      --Allowance;
      Value There = Into.Held.lookup(E.From);
      Value Passed = E.operand(Own.Argument).get();
      return !There || There == Passed || ValuePool::isUnused(Passed);
    });
  }

  /// A variable that did not fit one argument of a block will hardly fit the
  /// next of that type, so each is tried once.
  Variable &firstFit(const Phi &Own) {
    Type T = Own.Argument.getType();
    std::vector<Variable *> &Row = ByType[T];
    if (Rules.passage(T).MayShare)
      for (size_t &Next = Untried[Own.At][T];
           Next < Row.size() && Allowance > 0;)
        if (Variable *Tried = Row[Next++]; fits(Own, *Tried))
          return *Tried;
    return *Row.emplace_back(&Variables.emplace_back(Pool.variable(T)));
  }

  void spread(Node First, Variable &Into) {
    std::vector<Node> Reached;
    auto Assign = [&](Node Number) {
      Phi &Own = Phis[Number];
      Own.Home = &Into;
      Reached.push_back(Number);
      for (const FlowGraph::Edge &E : Flow.incoming(Own.At))
        if (Value Passed = E.operand(Own.Argument).get();
            !ValuePool::isUnused(Passed) &&
            Into.Held.try_emplace(E.From, Passed).second)
          Into.Ends.push_back(E.From);
    };
    Assign(First);
    if (!Rules.passage(Phis[First].Argument).MayShare)
      return;
    for (size_t Next = 0; Next < Reached.size() && Allowance > 0; ++Next)
      for (Span<Node> Kin : {Passing.predecessors(Reached[Next]),
                             Passing.successors(Reached[Next])})
        for (Node Other : Kin)
          if (!Phis[Other].Home && fits(Phis[Other], Into))
            Assign(Other);
  }

  /// Whether the variable can hold V at the start of End, with no further
  /// store. If so, it is kept for V on the way there.
  bool keepUntil(Variable &Own, Value V, Node End) {
    Node Number = numberOf(V);
    Node Definition = Number != NoNode ? Phis[Number].At : Flow.nodeOf(V);
    bool StartsThere = Number != NoNode && Phis[Number].Home == &Own;
    if (End == Definition)
      return StartsThere;
    SmallVector<Node> Way{End};
    auto GiveUp = [&] {
      for (Node N : llvm::drop_begin(Way))
        Own.Held.erase(N);
      return false;
    };
    for (size_t Next = 0; Next < Way.size(); ++Next) {
      if (Way[Next] == Definition && StartsThere)
        continue;
      if (Way[Next] == Definition || Way[Next] == FirstNode)
        return GiveUp();
      for (const FlowGraph::Edge &E : Flow.incoming(Way[Next])) {
        auto [There, IsFree] = Own.Held.try_emplace(E.From, V);
        if (IsFree)
          Way.push_back(E.From);
        if (There->second != V || --Allowance < 0)
          return GiveUp();
      }
    }
    return true;
  }

  void store(Variable &Own) {
    for (Node End : Own.Ends)
      if (Value V = Own.Held.at(End); !keepUntil(Own, V, End)) {
        OpBuilder AtEnd(Flow.boundary(End));
        spirv::StoreOp::create(AtEnd, Pool.Added, Own.Pointer, V);
      }
  }

  void load(Phi &Own) {
    OpBuilder AtStart = builderAtStart(*Flow.block(Own.At));
    // A merge block holds nothing but its terminator.
    if (isa<spirv::MergeOp>(Flow.boundary(Own.At)))
      AtStart.setInsertionPointAfter(Flow.block(Own.At)->getParentOp());
    Own.Argument.replaceAllUsesWith(spirv::LoadOp::create(
        AtStart, Own.Argument.getLoc(), Own.Home->Pointer));
  }

  FlowGraph &Flow;
  ValuePool &Pool;
  ValueRules Rules;
  /// The arguments of the chosen nodes, and which is passed to which.
  Table<Node, Phi> Phis;
  Digraph Passing;
  Table<Node, Node> FirstPhi;
  std::deque<Variable> Variables;
  DenseMap<Type, std::vector<Variable *>> ByType;
  Table<Node, llvm::SmallDenseMap<Type, size_t, 2>> Untried;
  int64_t Allowance = 0;
};

} // namespace

void spillArguments(FuncOp Function, FlowGraph &Flow, ValuePool &Pool,
                    function_ref<bool(Node)> Chosen) {
  Spiller(Function, Flow, Pool).run(Chosen);
}

void spillWidePhis(FuncOp Function, FlowGraph &Flow) {
  auto IsWide = [&](Node N) {
    return Flow.incoming(N).size() > limits::PhiEntries;
  };
  if (ValuePool Pool(Function); llvm::any_of(Flow.nodes(), IsWide))
    spillArguments(Function, Flow, Pool, IsWide);
}

} // namespace structurize
