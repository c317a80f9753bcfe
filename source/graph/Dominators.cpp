// Semi-NCA, from Georgiadis, "Linear-Time Algorithms for Dominators and Related
// Problems" (2005). The nearest common ancestor is found by jump pointers,
// which takes away that algorithm's quadratic case.

#include "graph/Dominators.h"

#include <numeric>

namespace structurize {

/// Works on preorder numbers. Linked starts as the search tree's parents.
static std::vector<Node> semiDominators(const Digraph &Graph,
                                        ArrayRef<Node> Preorder,
                                        ArrayRef<Node> Number,
                                        std::vector<Node> Linked) {
  std::vector<Node> Semi(Preorder.size());
  std::iota(Semi.begin(), Semi.end(), 0);
  std::vector<Node> Lowest = Semi;
  SmallVector<Node, 32> Path;
  for (Node W = Preorder.size() - 1; W > 0; --W) {
    for (Node Predecessor : Graph.predecessors(Preorder[W])) {
      Node V = Number[Predecessor];
      if (V == NoNode)
        continue;
      for (Node Up = V; Up > W && Linked[Up] > W; Up = Linked[Up])
        Path.push_back(Up);
      while (!Path.empty()) {
        Node Below = Path.pop_back_val();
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
  std::vector<Node> Preorder;
  std::vector<Node> Parent;
  std::vector<Node> Number(Graph.size(), NoNode);
  BitVector Seen(Graph.size());
  auto Enter = [&](Node N, Node From) {
    Number[N] = Preorder.size();
    Preorder.push_back(N);
    Parent.push_back(From == NoNode ? 0 : Number[From]);
  };
  searchDepthFirst(Graph, Root, Seen, Enter, [](Node) {});
  std::vector<Node> Semi = semiDominators(Graph, Preorder, Number, Parent);

  Tree Dominators(Graph.size());
  Dominators.addRoot(Root);
  for (Node W = 1; W < Preorder.size(); ++W) {
    auto TooDeep = [&](Node N) { return Number[N] > Semi[W]; };
    Node Above = Preorder[Parent[W]];
    if (TooDeep(Above))
      Above = Dominators.parent(Dominators.topmost(Above, TooDeep));
    Dominators.add(Preorder[W], Above);
  }
  return Dominators;
}

Tree postDominatorTree(const Digraph &Graph) {
  std::vector<Arc> Reversed;
  for (Node N : llvm::seq(Graph.size())) {
    if (Graph.successors(N).empty())
      Reversed.push_back({Graph.size(), N});
    for (Node Successor : Graph.successors(N))
      Reversed.push_back({Successor, N});
  }
  return dominatorTree(Digraph(Graph.size() + 1, Reversed), Graph.size());
}

} // namespace structurize
