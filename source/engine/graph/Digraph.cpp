// Builds a graph's adjacency arrays, and orders its nodes.

#include "engine/graph/Digraph.h"

#include <algorithm>
#include <numeric>

namespace structurize {

void Digraph::Adjacency::fill(size_t Size, Span<Arc> Arcs, Node Arc::*Key,
                              Node Arc::*Value) {
  Start.resize(Size + 1);
  for (const Arc &A : Arcs)
    ++Start[A.*Key];
  std::partial_sum(Start.begin(), Start.end(), Start.begin());
  Nodes.resize(Arcs.size());
  for (size_t At = Arcs.size(); At-- != 0;)
    Nodes[--Start[Arcs[At].*Key]] = Arcs[At].*Value;
}

Digraph::Digraph(size_t Size, Span<Arc> Arcs) : Size(Size) {
  Out.fill(Size, Arcs, &Arc::From, &Arc::To);
  In.fill(Size, Arcs, &Arc::To, &Arc::From);
}

std::vector<Node> reversePostorder(const Digraph &Graph, Node Root) {
  std::vector<Node> Order;
  Order.reserve(Graph.size());
  NodeSet Seen(Graph.size());
  searchDepthFirst(
      Graph, Root, Seen, [](Node, Node) {},
      [&](Node N) { Order.push_back(N); });
  std::reverse(Order.begin(), Order.end());
  return Order;
}

Digraph renumber(const Digraph &Graph, Span<Node> Order) {
  Table<Node, Node> Number(Graph.size(), NoNode);
  for (size_t At = 0; At < Order.size(); ++At)
    Number[Order[At]] = Node(At);
  std::vector<Arc> Arcs;
  Arcs.reserve(Graph.arcCount());
  for (Node From : Order)
    for (Node To : Graph.successors(From))
      Arcs.push_back({Number[From], Number[To]});
  return {Order.size(), Arcs};
}

} // namespace structurize
