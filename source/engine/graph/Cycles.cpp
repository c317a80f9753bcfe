// Builds the loop forest of Steensgaard, "Sequentializing Program Dependence
// Graphs for Irreducible Programs" (1993), from Tarjan's strongly connected
// components: the cycles inside one are those that remain without its entries.
//
//      a -> b -> c <-> d      {b, c, d} has the entry b. Without b, {c, d}
//           ^ \       /|      remains, and has two entries.
//           |  '-----' |
//           '----------'

#include "engine/graph/Cycles.h"

#include "engine/graph/Dominators.h"
#include "engine/graph/NaturalLoops.h"

#include <algorithm>
#include <utility>

namespace structurize {
namespace {

/// Tarjan's algorithm, on a subset of the nodes.
class ComponentFinder {
public:
  explicit ComponentFinder(const Digraph &Graph)
      : Graph(Graph), Low(Graph.size(), Done), Reachable(Graph.size()),
        Owner(Graph.size(), NoOwner) {}

  std::vector<Cycle> outermost() {
    for (Node N : reversePostorder(Graph)) {
      Reachable[N] = true;
      Low[N] = Unseen;
    }
    search(FirstNode);
    return collect(Graph.nodes());
  }

  std::vector<Cycle> inside(const Cycle &Outer) {
    for (Node N : Outer.Nodes)
      Low[N] = Unseen;
    for (Node N : Outer.Entries)
      Low[N] = Done;
    for (Node N : Outer.Nodes)
      if (Low[N] == Unseen)
        search(N);
    return collect(Outer.Nodes);
  }

private:
  static constexpr uint32_t Unseen = 0;
  static constexpr uint32_t Done = ~0U;
  static constexpr uint32_t NoOwner = ~0U;

  struct Frame {
    Node At;
    uint32_t Number;
    const Node *Untried;
  };

  void search(Node Root) {
    auto Enter = [&](Node N) {
      Open.push_back(N);
      Low[N] = Open.size();
      Path.push_back({N, Low[N], Graph.successors(N).begin()});
    };
    Enter(Root);
    while (!Path.empty()) {
      Frame &Top = Path.back();
      if (Top.Untried == Graph.successors(Top.At).end()) {
        if (Low[Top.At] == Top.Number)
          closeComponent(Top.Number - 1);
        Path.pop_back();
      } else if (Node Next = *Top.Untried; Low[Next] == Unseen) {
        Enter(Next);
      } else {
        Low[Top.At] = std::min(Low[Top.At], Low[Next]);
        ++Top.Untried;
      }
    }
  }

  void closeComponent(size_t First) {
    Span<Node> Nodes(Open.data() + First, Open.data() + Open.size());
    Span<Node> Next = Graph.successors(Nodes[0]);
    bool IsCycle =
        Nodes.size() > 1 || std::count(Next.begin(), Next.end(), Nodes[0]) != 0;
    for (Node N : Nodes) {
      Low[N] = Done;
      Owner[N] = IsCycle ? Found.size() : NoOwner;
    }
    if (IsCycle)
      Found.emplace_back().Nodes.reserve(Nodes.size());
    Open.resize(First);
  }

  /// Deals the nodes out to their cycles, which so get them in order.
  template <typename Range> std::vector<Cycle> collect(const Range &Ascending) {
    for (Node N : Ascending) {
      if (Owner[N] == NoOwner)
        continue;
      Found[Owner[N]].Nodes.push_back(N);
      auto IsOutside = [&](Node From) {
        return Owner[From] != Owner[N] && Reachable[From];
      };
      if (Span<Node> From = Graph.predecessors(N);
          N == FirstNode || std::any_of(From.begin(), From.end(), IsOutside))
        Found[Owner[N]].Entries.push_back(N);
    }
    for (Node N : Ascending)
      Owner[N] = NoOwner;
    return std::exchange(Found, {});
  }

  const Digraph &Graph;
  Table<Node, uint32_t> Low;
  NodeSet Reachable;
  /// The cycles of the current search, and the index of each node's.
  std::vector<Cycle> Found;
  Table<Node, uint32_t> Owner;
  std::vector<Node> Open;
  std::vector<Frame> Path;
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

/// The graph in that order, without the arcs that go back to a node that does
/// not dominate their source. Marks those sources.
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

// Each level of forEachCycle takes linear time, so it stops at the cycles that
// hold only natural loops.
CycleForest::CycleForest(const Digraph &Graph, unsigned MaxDepth)
    : Innermost(Graph.size()), Entries(Graph.size()) {
  Nest.addRoot(Headers.add(NoNode));
  std::vector<Node> Order = reversePostorder(Graph);
  NodeSet LosesArc(Graph.size());
  NaturalLoops Natural(reduciblePart(Graph, Order, LosesArc));
  NodeSet IsInReducible(Graph.size());
  forEachCycle(Graph, [&](const Cycle &Own) {
    CycleIndex Added = add(Own.isIrreducible() ? NoNode : Own.Entries[0],
                           Innermost[Own.Nodes[0]]);
    bool IsReducible = !Own.isIrreducible() &&
                       std::none_of(Own.Nodes.begin(), Own.Nodes.end(),
                                    [&](Node N) { return LosesArc[N]; });
    for (Node N : Own.Nodes) {
      Innermost[N] = Added;
      IsInReducible[N] = IsReducible;
    }
    for (Node N : Own.Entries)
      Entries[N] = true;
    return !IsReducible && Own.Depth < MaxDepth &&
           Own.IrreducibleDepth < MaxIrreducibleDepth;
  });

  Table<NaturalLoop, CycleIndex> Twins(Natural.size());
  for (Node At(0); At < Order.size(); ++At) {
    Node N = Order[At];
    if (!IsInReducible[N])
      continue;
    NaturalLoop Loop = Natural.innermost(At);
    if (Natural.isHeader(At))
      Twins[Loop] =
          Entries[N] ? Innermost[N] : add(N, Twins[Natural.parent(Loop)]);
    Entries[N] = Natural.isHeader(At);
    Innermost[N] = Twins[Loop];
  }
}

} // namespace structurize
