//      E                 E
//     / \                |
//    A<->B     =>     .->M--.      M branches on a flag that each edge into it
//                     | / \ |      sets. Nothing is copied.
//                     '-A B-'

#include "lift/Reducible.h"

#include "graph/Cycles.h"
#include "ir/Jumps.h"
#include "lift/Slots.h"

namespace structurize {
namespace {

/// The blocks that one multiplexer leads to.
using Group = std::vector<Node>;

/// Past this, each further level of multiplexers costs every jump across it a
/// test, and one dispatch loop is cheaper.
constexpr unsigned MaxIrreducibleDepth = 8;

} // namespace

/// Leads every edge into a block of a group through that group's multiplexer.
static void multiplex(FuncOp Function, const NumberedFunction &Numbered,
                      ArrayRef<Group> Groups, MergeTable &Hints,
                      ValuePool &Pool) {
  SlotTable Table(Function, Pool);
  std::vector<Block *> Targets;
  size_t Edges = 0;
  for (const Group &Members : Groups)
    for (Node N : Members) {
      Targets.push_back(Numbered.Blocks[N]);
      Edges += Numbered.Input.Graph.predecessors(N).size();
    }
  Table.spillIfCrowded(Targets, Edges);

  struct Route {
    Block *Multiplexer;
    Value Flag;
    ArrayRef<Slot> Slots;
  };
  DenseMap<Block *, Route> Routes;
  std::vector<SmallVector<Slot>> Slots(Groups.size());
  OpBuilder Builder(Function.getContext());
  for (auto [Members, Shared] : llvm::zip(Groups, Slots)) {
    Block *Multiplexer = Builder.createBlock(Numbered.Blocks[Members.front()],
                                             Pool.flagType(), Pool.Added);
    for (Node N : Members)
      llvm::append_range(Shared, Table.slotsOf(Numbered.Blocks[N]));
    Cargo Held = Table.addArguments(Multiplexer, Shared);
    SmallVector<Value> Flags;
    Jumps Out;
    for (Node N : Members) {
      Block *Target = Numbered.Blocks[N];
      Flags.push_back(Pool.flag(Flags.size()));
      Routes[Target] = {Multiplexer, Flags.back(), Shared};
      Out.push_back({Target, {}});
      Table.unload(Held, Table.slotsOf(Target), Out.back().Arguments);
      if (MergeInstruction Hint = Hints.lookup(Target); Hint.IsLoop) {
        Hints.erase(Target);
        Hint.NamesBlocks = false;
        Hints.try_emplace(Multiplexer, Hint);
      }
    }
    createDispatch(Builder, Pool.Added, Multiplexer->getArgument(0), Flags,
                   Out);
  }

  for (Block *B : Numbered.Blocks) {
    if (llvm::none_of(B->getSuccessors(),
                      [&](Block *To) { return Routes.contains(To); }))
      continue;
    Jumps Out = getJumps(B->getTerminator());
    for (Jump &Edge : Out)
      if (auto Found = Routes.find(Edge.Target); Found != Routes.end()) {
        Cargo Loaded = Table.load(Edge.Target, Edge.Arguments);
        Edge = {Found->second.Multiplexer, {Found->second.Flag}};
        Table.unload(Loaded, Found->second.Slots, Edge.Arguments);
      }
    setJumps(B->getTerminator(), Out);
  }
}

static Error repairWithVariables(FuncOp Function, ValuePool &Pool) {
  FlowGraph Flow(Function, FlowGraph::Form::Flat);
  return restoreDominance(Function, Flow, Pool, Carrier::Variables);
}

void warnAboutCycle(const NumberedFunction &Numbered, ArrayRef<Node> Nodes,
                    bool IsIrreducible, std::vector<Remark> &Warnings) {
  const Node *Found = llvm::find_if(
      Nodes, [&](Node N) { return Numbered.Input.Blocks[N].IsConvergent; });
  if (Found == Nodes.end())
    return;
  Warnings.push_back(
      {IsIrreducible
           ? "a convergent operation stands in an irreducible cycle, where the "
             "graph does not say which lanes run it together"
           : "a convergent operation stands in code that became one dispatch "
             "loop to stay within --max-depth, so fewer lanes may run it "
             "together",
       labelOf(*Numbered.Blocks[*Found])});
}

Error makeReducible(FuncOp Function, NumberedFunction &Numbered,
                    MergeTable &Hints, ValuePool &Pool, unsigned MaxLoopDepth,
                    std::vector<Remark> &Warnings) {
  const Digraph &Graph = Numbered.Input.Graph;
  std::vector<Group> Groups;
  bool BreaksDominance = false;
  forEachCycle(Graph, [&](const Cycle &Own) {
    bool IsIrreducible = Own.Entries.size() > 1;
    bool Collapses =
        Own.HasInner && (Own.Depth + 1 >= MaxLoopDepth ||
                         Own.IrreducibleDepth >= MaxIrreducibleDepth);
    if ((IsIrreducible || Collapses) && Own.IrreducibleDepth == 0)
      warnAboutCycle(Numbered, Own.Nodes, IsIrreducible, Warnings);
    if (Collapses) {
      // With every join behind the multiplexer, each case is a tree.
      llvm::copy_if(Own.Nodes, std::back_inserter(Groups.emplace_back()),
                    [&](Node N) { return Graph.predecessors(N).size() > 1; });
      BreaksDominance = true;
    } else if (IsIrreducible) {
      Groups.push_back(Own.Entries);
    }
    return !Collapses;
  });
  if (Groups.empty())
    return Error::success();

  multiplex(Function, Numbered, Groups, Hints, Pool);
  // An entry is reached from outside its cycle, so nothing inside dominates it,
  // and a multiplexer of entries alone breaks no dominance.
  if (BreaksDominance)
    if (Error E = repairWithVariables(Function, Pool))
      return E;
  Numbered = normalize(Function, Hints);
  return Error::success();
}

Error makeDispatchLoop(FuncOp Function, NumberedFunction &Numbered,
                       MergeTable &Hints, ValuePool &Pool,
                       std::vector<Remark> &Warnings) {
  auto Nodes = llvm::seq<Node>(1, Numbered.Blocks.size());
  Group All(Nodes.begin(), Nodes.end());
  if (All.empty())
    return Error::success();
  warnAboutCycle(Numbered, All, false, Warnings);
  for (auto &[Header, Hint] : Hints)
    Hint.NamesBlocks = false;
  multiplex(Function, Numbered, All, Hints, Pool);
  if (Error E = repairWithVariables(Function, Pool))
    return E;
  Numbered = normalize(Function, Hints);
  return Error::success();
}

} // namespace structurize
