// Directed graphs, and depth-first search on them without recursion.

#ifndef STRUCTURIZE_ENGINE_GRAPH_DIGRAPH_H
#define STRUCTURIZE_ENGINE_GRAPH_DIGRAPH_H

#include "engine/graph/Index.h"

namespace structurize {

using Node = Index<struct NodeTag>;
constexpr Node NoNode = Node::none();
/// Where control enters a graph.
constexpr Node FirstNode(0);

using NodeSet = Table<Node, bool>;

struct Arc {
  Node From;
  Node To;
};

/// An immutable directed graph on the nodes 0 to size() - 1. Neighbours are
/// listed in the order in which their arcs were given.
class Digraph {
public:
  Digraph() = default;
  Digraph(size_t Size, Span<Arc> Arcs);

  size_t size() const { return Size; }
  size_t arcCount() const { return Out.Nodes.size(); }
  IndexRange<Node> nodes() const { return IndexRange<Node>(Size); }
  Span<Node> successors(Node N) const { return Out.of(N); }
  Span<Node> predecessors(Node N) const { return In.of(N); }

private:
  struct Adjacency {
    void fill(size_t Size, Span<Arc> Arcs, Node Arc::*Key, Node Arc::*Value);
    Span<Node> of(Node N) const {
      return {Nodes.data() + Start[N], Nodes.data() + Start[N + 1]};
    }

    Table<Node, uint32_t> Start;
    std::vector<Node> Nodes;
  };

  size_t Size = 0;
  Adjacency Out;
  Adjacency In;
};

/// Searches from Root through the nodes that are not yet in Seen, last
/// successor first. Enter gets each node with the one it was reached from.
template <typename OnEnter, typename OnLeave>
void searchDepthFirst(const Digraph &Graph, Node Root, NodeSet &Seen,
                      OnEnter Enter, OnLeave Leave) {
  struct Frame {
    Node At;
    uint32_t Untried;
  };
  std::vector<Frame> Path;
  Path.reserve(64);
  auto Visit = [&](Node N, Node From) {
    if (Seen[N])
      return;
    Seen[N] = true;
    Enter(N, From);
    Path.push_back({N, static_cast<uint32_t>(Graph.successors(N).size())});
  };
  Visit(Root, NoNode);
  while (!Path.empty()) {
    Node N = Path.back().At;
    if (Path.back().Untried != 0) {
      Visit(Graph.successors(N)[--Path.back().Untried], N);
    } else {
      Leave(N);
      Path.pop_back();
    }
  }
}

/// The nodes that Root reaches. Earlier successors come first where the order
/// is free.
std::vector<Node> reversePostorder(const Digraph &Graph, Node Root = FirstNode);

/// The graph in which Order[N] is called N. Order must hold all that it
/// reaches.
Digraph renumber(const Digraph &Graph, Span<Node> Order);

} // namespace structurize

#endif
