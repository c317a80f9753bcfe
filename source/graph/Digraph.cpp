#include "graph/Digraph.h"

#include <numeric>

namespace structurize {

void Digraph::Adjacency::fill(size_t Size, ArrayRef<Arc> Arcs, Node Arc::*Key,
                              Node Arc::*Value) {
  Start.assign(Size + 1, 0);
  for (const Arc &A : Arcs)
    ++Start[A.*Key];
  std::partial_sum(Start.begin(), Start.end(), Start.begin());
  Nodes.resize(Arcs.size());
  for (const Arc &A : llvm::reverse(Arcs))
    Nodes[--Start[A.*Key]] = A.*Value;
}

Digraph::Digraph(size_t Size, ArrayRef<Arc> Arcs) : Size(Size) {
  Out.fill(Size, Arcs, &Arc::From, &Arc::To);
  In.fill(Size, Arcs, &Arc::To, &Arc::From);
}

void searchDepthFirst(const Digraph &Graph, Node Root, BitVector &Seen,
                      function_ref<void(Node, Node)> Enter,
                      function_ref<void(Node)> Leave) {
  SmallVector<std::pair<Node, ArrayRef<Node>>, 32> Path;
  auto Visit = [&](Node N, Node From) {
    if (Seen[N])
      return;
    Seen.set(N);
    Enter(N, From);
    Path.emplace_back(N, Graph.successors(N));
  };
  Visit(Root, NoNode);
  while (!Path.empty()) {
    auto [N, Untried] = Path.back();
    if (Untried.empty()) {
      Leave(N);
      Path.pop_back();
      continue;
    }
    Path.back().second = Untried.drop_back();
    Visit(Untried.back(), N);
  }
}

std::vector<Node> reversePostorder(const Digraph &Graph) {
  std::vector<Node> Order;
  BitVector Seen(Graph.size());
  searchDepthFirst(
      Graph, 0, Seen, [](Node, Node) {}, [&](Node N) { Order.push_back(N); });
  std::reverse(Order.begin(), Order.end());
  return Order;
}

Digraph renumber(const Digraph &Graph, ArrayRef<Node> Order) {
  std::vector<Node> Number(Graph.size());
  for (auto [Index, N] : llvm::enumerate(Order))
    Number[N] = Index;
  std::vector<Arc> Arcs;
  for (Node From : Order)
    for (Node To : Graph.successors(From))
      Arcs.push_back({Number[From], Number[To]});
  return {Order.size(), Arcs};
}

} // namespace structurize
