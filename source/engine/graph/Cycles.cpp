// Finds the loop forest of Steensgaard, "Sequentializing Program Dependence
// Graphs for Irreducible Programs" (1993). It takes the strongly connected
// components of the graph, removes the entries of each, and repeats on what is
// left of it.
//
//           .----------.
//           |          v      {b, c, d} is a component with the entry b.
//      a -> b -> c <-> d      Without b, the component {c, d} remains. Both c
//           ^          |      and d are entries of that, so it is irreducible.
//           '----------'
//
// That takes one search for each level of nesting, which is quadratic for a
// deep nest. So CycleForest follows the definition only down to the cycles that
// hold nothing irreducible, and finds all loops inside those in one pass.

#include "engine/graph/Cycles.h"

#include "engine/graph/Dominators.h"

#include <algorithm>
#include <utility>

namespace structurize {
namespace {

/// Finds strongly connected components by Tarjan's algorithm, in the whole
/// graph or in a part of it. Nodes outside that part are marked as done, so one
/// set of tables serves all searches.
class ComponentFinder {
public:
  explicit ComponentFinder(const Digraph &Graph)
      : Graph(Graph), LowLink(Graph.size(), Done), Reachable(Graph.size()),
        CycleOf(Graph.size(), InNoCycle) {}

  std::vector<Cycle> outermost() {
    for (Node N : reversePostorder(Graph)) {
      Reachable[N] = true;
      LowLink[N] = Unseen;
    }
    search(FirstNode);
    return collect(Graph.nodes());
  }

  std::vector<Cycle> inside(const Cycle &Outer) {
    for (Node N : Outer.Nodes)
      LowLink[N] = Unseen;
    for (Node N : Outer.Entries)
      LowLink[N] = Done;
    for (Node N : Outer.Nodes)
      if (LowLink[N] == Unseen)
        search(N);
    return collect(Outer.Nodes);
  }

private:
  static constexpr uint32_t Unseen = 0;
  static constexpr uint32_t Done = ~0U;
  static constexpr uint32_t InNoCycle = ~0U;

  struct ComponentFrame {
    Node Visited;
    /// The node's position on Stack, counted from 1.
    uint32_t Number;
    const Node *NextSuccessor;
  };

  void search(Node Root) {
    auto Enter = [&](Node N) {
      Stack.push_back(N);
      LowLink[N] = Stack.size();
      Path.push_back({N, LowLink[N], Graph.successors(N).begin()});
    };
    Enter(Root);
    while (!Path.empty()) {
      ComponentFrame &Top = Path.back();
      if (Top.NextSuccessor == Graph.successors(Top.Visited).end()) {
        if (LowLink[Top.Visited] == Top.Number)
          closeComponent(Top.Number - 1);
        Path.pop_back();
      } else if (Node Next = *Top.NextSuccessor; LowLink[Next] == Unseen) {
        // The arc is looked at again once Next is finished, to take its link.
        Enter(Next);
      } else {
        LowLink[Top.Visited] = std::min(LowLink[Top.Visited], LowLink[Next]);
        ++Top.NextSuccessor;
      }
    }
  }

  /// Pops the component that starts at Stack[First].
  void closeComponent(size_t First) {
    Span<Node> Nodes(Stack.data() + First, Stack.data() + Stack.size());
    Span<Node> Successors = Graph.successors(Nodes[0]);
    bool IsCycle =
        Nodes.size() > 1 ||
        std::count(Successors.begin(), Successors.end(), Nodes[0]) != 0;
    for (Node N : Nodes) {
      LowLink[N] = Done;
      CycleOf[N] = IsCycle ? Cycles.size() : InNoCycle;
    }
    if (IsCycle)
      Cycles.emplace_back().Nodes.reserve(Nodes.size());
    Stack.resize(First);
  }

  /// Fills in the nodes and entries of the cycles that the search has found,
  /// and returns those. Going through the searched nodes in ascending order
  /// leaves both lists sorted.
  template <typename Range> std::vector<Cycle> collect(const Range &Ascending) {
    for (Node N : Ascending) {
      if (CycleOf[N] == InNoCycle)
        continue;
      Cycles[CycleOf[N]].Nodes.push_back(N);
      auto IsOutside = [&](Node From) {
        return CycleOf[From] != CycleOf[N] && Reachable[From];
      };
      if (Span<Node> From = Graph.predecessors(N);
          N == FirstNode || std::any_of(From.begin(), From.end(), IsOutside))
        Cycles[CycleOf[N]].Entries.push_back(N);
    }
    for (Node N : Ascending)
      CycleOf[N] = InNoCycle;
    return std::exchange(Cycles, {});
  }

  const Digraph &Graph;
  /// The lowest position on Stack that a node is known to reach, or Unseen, or
  /// Done.
  Table<Node, uint32_t> LowLink;
  NodeSet Reachable;
  /// The cycles of the current search, and each node's index among them.
  std::vector<Cycle> Cycles;
  Table<Node, uint32_t> CycleOf;
  /// The visited nodes whose component is not complete yet.
  std::vector<Node> Stack;
  std::vector<ComponentFrame> Path;
};

} // namespace

void forEachCycle(const Digraph &Graph,
                  const std::function<bool(const Cycle &)> &Visit) {
  ComponentFinder Finder(Graph);
  std::vector<Cycle> Work = Finder.outermost();
  while (!Work.empty()) {
    Cycle Outer = std::move(Work.back());
    Work.pop_back();
    std::vector<Cycle> Inside = Finder.inside(Outer);
    Outer.HasInner = !Inside.empty();
    if (!Visit(Outer))
      continue;
    for (Cycle &Inner : Inside) {
      Inner.Depth = Outer.Depth + 1;
      Inner.IrreducibleDepth =
          Outer.IrreducibleDepth + (Outer.isIrreducible() ? 1 : 0);
      Work.push_back(std::move(Inner));
    }
  }
}

/// Returns the graph renumbered by Order, a reverse postorder, and without the
/// arcs that make it irreducible: those that go back to a node that does not
/// dominate their source. Adds those sources to LosesArc, by their old numbers.
static Digraph reduciblePart(const Digraph &Graph,
                             const std::vector<Node> &Order,
                             NodeSet &LosesArc) {
  Digraph Ordered = renumber(Graph, Order);
  Tree Dominators = dominatorTree(Ordered);
  std::vector<Arc> Arcs;
  for (Node From : Ordered.nodes())
    for (Node To : Ordered.successors(From))
      if (To > From || Dominators.encloses(To, From))
        Arcs.push_back({From, To});
      else
        LosesArc[Order[From]] = true;
  return {Order.size(), Arcs};
}

CycleIndex CycleForest::add(Node Header, CycleIndex Parent) {
  Nest.add(Headers.nextKey(), Parent);
  return Headers.add(Header);
}

void CycleForest::computeHeights() {
  Heights = Table<CycleIndex, unsigned>(size(), 1);
  for (CycleIndex C : cycles().backwards())
    Heights[parent(C)] = std::max(Heights[parent(C)], Heights[C] + 1);
}

// This follows Tarjan, "Testing Flow Graph Reducibility" (1974). In reverse
// postorder, a header is a node with a predecessor that is not before it, and
// its loop is what a backward walk from those predecessors meets before the
// header. An inner header comes after the outer one, so going through the
// headers from last to first finds inner loops first. Each finished loop is
// collapsed into its header by union-find, and so no arc is walked twice.
//
//      a -> b -> c -> d      =>      a -> b -> d      =>      a
//      ^    ^----'    |              ^---------'
//      '--------------'
CycleForest::CycleForest(const Digraph &Reducible)
    : Headers(1, NoNode), Innermost(Reducible.size(), NoCycle),
      Entries(Reducible.size()) {
  Table<Node, Node> CollapsedInto(Reducible.size());
  for (Node N : Reducible.nodes()) {
    CollapsedInto[N] = N;
    Span<Node> From = Reducible.predecessors(N);
    if (std::any_of(From.begin(), From.end(), [&](Node P) { return P >= N; })) {
      Innermost[N] = Headers.add(N);
      Entries[N] = true;
    }
  }

  auto Representative = [&](Node N) {
    while (CollapsedInto[N] != N)
      N = CollapsedInto[N] = CollapsedInto[CollapsedInto[N]];
    return N;
  };
  std::vector<Node> Work;
  auto AddPredecessors = [&](Node N) {
    Span<Node> From = Reducible.predecessors(N);
    Work.insert(Work.end(), From.begin(), From.end());
  };
  Table<CycleIndex, CycleIndex> Parents(size(), NoCycle);
  for (CycleIndex Loop : cycles().backwards()) {
    AddPredecessors(Headers[Loop]);
    while (!Work.empty()) {
      Node N = Representative(Work.back());
      Work.pop_back();
      if (N <= Headers[Loop])
        continue;
      CollapsedInto[N] = Headers[Loop];
      if (isHeader(N))
        Parents[Innermost[N]] = Loop;
      else
        Innermost[N] = Loop;
      AddPredecessors(N);
    }
  }

  Nest.addRoot(NoCycle);
  for (CycleIndex Loop : cycles())
    Nest.add(Loop, Parents[Loop]);
  computeHeights();
}

CycleForest::CycleForest(const Digraph &Graph, unsigned MaxDepth)
    : Innermost(Graph.size()), Entries(Graph.size()) {
  Nest.addRoot(Headers.add(NoNode));
  std::vector<Node> Order = reversePostorder(Graph);
  NodeSet LosesArc(Graph.size());
  CycleForest Loops(reduciblePart(Graph, Order, LosesArc));

  // Go down level by level, but stop at a cycle that has one entry and loses no
  // arc. It is the same in the reducible part, so Loops has all its loops.
  NodeSet IsInReducible(Graph.size());
  forEachCycle(Graph, [&](const Cycle &C) {
    CycleIndex Added =
        add(C.isIrreducible() ? NoNode : C.Entries[0], Innermost[C.Nodes[0]]);
    bool IsReducible =
        !C.isIrreducible() && std::none_of(C.Nodes.begin(), C.Nodes.end(),
                                           [&](Node N) { return LosesArc[N]; });
    for (Node N : C.Nodes) {
      Innermost[N] = Added;
      IsInReducible[N] = IsReducible;
    }
    for (Node N : C.Entries)
      Entries[N] = true;
    return !IsReducible && C.Depth < MaxDepth &&
           C.IrreducibleDepth < MaxIrreducibleDepth;
  });

  // Copy the loops inside those cycles. In reverse postorder, a header comes
  // before the rest of its loop. One that is an entry already heads a cycle
  // that was added above.
  Table<CycleIndex, CycleIndex> CopyOf(Loops.size());
  for (Node Renumbered(0); Renumbered < Order.size(); ++Renumbered) {
    Node N = Order[Renumbered];
    if (!IsInReducible[N])
      continue;
    CycleIndex Loop = Loops.innermost(Renumbered);
    if (Loops.isHeader(Renumbered))
      CopyOf[Loop] =
          Entries[N] ? Innermost[N] : add(N, CopyOf[Loops.parent(Loop)]);
    Entries[N] = Loops.isHeader(Renumbered);
    Innermost[N] = CopyOf[Loop];
  }
  computeHeights();
}

} // namespace structurize
