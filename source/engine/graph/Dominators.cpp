// Finds dominators by Semi-NCA, from Georgiadis, "Linear-Time Algorithms for
// Dominators and Related Problems" (2005). The nearest common ancestor is found
// by jump pointers, which takes away that algorithm's quadratic case.
//
//      0 -> 1 -> 2      The search reaches 2 from 1, but 2's semidominator is
//      |         ^      0. Its dominator is the first ancestor of 1 that was
//      '--> 3 ---'      reached no later than that: 0.

#include "engine/graph/Dominators.h"

#include <algorithm>

namespace structurize {

/// A node's number in the preorder of the search.
using Rank = Index<struct RankTag>;

/// Linked starts as the search tree's parents.
static Table<Rank, Rank> semiDominators(const Digraph &Graph,
                                        const Table<Rank, Node> &Preorder,
                                        const Table<Node, Rank> &RankOf,
                                        Table<Rank, Rank> Linked) {
  Table<Rank, Rank> Semi(Preorder.size());
  for (Rank W : Semi.keys())
    Semi[W] = W;
  Table<Rank, Rank> Lowest = Semi;
  std::vector<Rank> Path;
  for (Rank W : Preorder.keys().withoutFirst().backwards()) {
    for (Node Predecessor : Graph.predecessors(Preorder[W])) {
      Rank V = RankOf[Predecessor];
      if (V.isNone())
        continue;
      for (Rank Up = V; Up > W && Linked[Up] > W; Up = Linked[Up])
        Path.push_back(Up);
      for (; !Path.empty(); Path.pop_back()) {
        Rank Below = Path.back();
        Lowest[Below] = std::min(Lowest[Below], Lowest[Linked[Below]]);
        Linked[Below] = Linked[Linked[Below]];
      }
      Semi[W] = std::min(Semi[W], Lowest[V]);
    }
    Lowest[W] = Semi[W];
  }
  return Semi;
}

Tree dominatorTree(const Digraph &Graph, Node Root) {
  Table<Rank, Node> Preorder;
  Table<Rank, Rank> Parent;
  Preorder.reserve(Graph.size());
  Parent.reserve(Graph.size());
  Table<Node, Rank> RankOf(Graph.size(), Rank::none());
  NodeSet Seen(Graph.size());
  auto Enter = [&](Node N, Node From) {
    RankOf[N] = Preorder.add(N);
    Parent.add(RankOf[From == NoNode ? Root : From]);
  };
  searchDepthFirst(Graph, Root, Seen, Enter, [](Node) {});
  Table<Rank, Rank> Semi = semiDominators(Graph, Preorder, RankOf, Parent);

  Tree Dominators(Graph.size());
  Dominators.addRoot(Root);
  for (Rank W : Preorder.keys().withoutFirst()) {
    auto TooDeep = [&](Node N) { return RankOf[N] > Semi[W]; };
    Node Above = Preorder[Parent[W]];
    if (TooDeep(Above))
      Above = Dominators.parent(Dominators.topmost(Above, TooDeep));
    Dominators.add(Preorder[W], Above);
  }
  return Dominators;
}

Tree postDominatorTree(const Digraph &Graph) {
  Node End(Graph.size());
  std::vector<Arc> Reversed;
  Reversed.reserve(Graph.arcCount() + Graph.size());
  for (Node N : Graph.nodes()) {
    if (Graph.successors(N).empty())
      Reversed.push_back({End, N});
    for (Node Successor : Graph.successors(N))
      Reversed.push_back({Successor, N});
  }
  return dominatorTree(Digraph(Graph.size() + 1, Reversed), End);
}

} // namespace structurize
