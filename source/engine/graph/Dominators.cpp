// Finds dominators by Semi-NCA, from Georgiadis, "Linear-Time Algorithms for
// Dominators and Related Problems" (2005).
//
// The nodes are numbered in the preorder of a depth-first search. The
// semidominator of W is the lowest node with a path to W whose inner nodes are
// all higher than W. The immediate dominator of W is then the nearest common
// ancestor, in the dominator tree, of its semidominator and its parent in the
// search. Both come before W, so the tree can be built in preorder.
//
//      0 -> 1 -> 2      The search reaches 2 from 1, but the path through 3
//      |         ^      makes 0 its semidominator. Going up from 1, the first
//      '--> 3 ---'      node that is no higher than 0 is 0, which dominates 2.
//
// The paper walks up one parent at a time, which is quadratic at worst. We use
// the jump pointers of Tree.h instead.

#include "engine/graph/Dominators.h"

#include <algorithm>

namespace structurize {

/// A node's number in the preorder of the search.
using Rank = Index<struct RankTag>;

/// Returns each node's semidominator, as Lengauer and Tarjan find it. Ancestor
/// starts as the parents in the search tree, and is then path-compressed. For a
/// node that is done, LowestSemi is the lowest semidominator on the tree path
/// from it up to, but without, its Ancestor.
static Table<Rank, Rank> semiDominators(const Digraph &Graph,
                                        const Table<Rank, Node> &Preorder,
                                        const Table<Node, Rank> &RankOf,
                                        Table<Rank, Rank> Ancestor) {
  Table<Rank, Rank> Semi(Preorder.size());
  for (Rank W : Semi.keys())
    Semi[W] = W;
  Table<Rank, Rank> LowestSemi = Semi;
  std::vector<Rank> Path;
  for (Rank W : Preorder.keys().withoutFirst().backwards()) {
    for (Node Predecessor : Graph.predecessors(Preorder[W])) {
      Rank V = RankOf[Predecessor];
      if (V.isNone())
        continue;
      // Compress the path from V through the nodes that are done, which are
      // those after W. Path stands in for recursion.
      for (Rank Above = V; Above > W && Ancestor[Above] > W;
           Above = Ancestor[Above])
        Path.push_back(Above);
      for (; !Path.empty(); Path.pop_back()) {
        Rank Below = Path.back();
        LowestSemi[Below] =
            std::min(LowestSemi[Below], LowestSemi[Ancestor[Below]]);
        Ancestor[Below] = Ancestor[Ancestor[Below]];
      }
      Semi[W] = std::min(Semi[W], LowestSemi[V]);
    }
    LowestSemi[W] = Semi[W];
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
    auto IsBelowSemi = [&](Node N) { return RankOf[N] > Semi[W]; };
    Node Dominator = Preorder[Parent[W]];
    if (IsBelowSemi(Dominator))
      Dominator = Dominators.parent(Dominators.topmost(Dominator, IsBelowSemi));
    Dominators.add(Preorder[W], Dominator);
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
