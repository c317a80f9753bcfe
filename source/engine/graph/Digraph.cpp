// Builds a graph's adjacency arrays, and orders its nodes.

#include "engine/graph/Digraph.h"

#include <algorithm>
#include <numeric>

namespace structurize {

void Digraph::Adjacency::fill(size_t Size, Span<Arc> Arcs, Node Arc::*Key,
                              Node Arc::*Value) {
  // A counting sort by Key. Start first holds the end of each row, and filling
  // the rows from the back moves it to their start and keeps the arcs in order.
  Start.resize(Size + 1);
  for (const Arc &Counted : Arcs)
    ++Start[Counted.*Key];
  std::partial_sum(Start.begin(), Start.end(), Start.begin());
  Nodes.resize(Arcs.size());
  for (size_t Position = Arcs.size(); Position-- != 0;)
    Nodes[--Start[Arcs[Position].*Key]] = Arcs[Position].*Value;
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
  for (size_t Position = 0; Position < Order.size(); ++Position)
    Number[Order[Position]] = Node(Position);
  std::vector<Arc> Arcs;
  Arcs.reserve(Graph.arcCount());
  for (Node From : Order)
    for (Node To : Graph.successors(From)) {
      assert(Number[To] != NoNode && "Order must hold all that it reaches");
      Arcs.push_back({Number[From], Number[To]});
    }
  return {Order.size(), Arcs};
}

} // namespace structurize
