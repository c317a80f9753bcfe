// Directed graphs, and depth-first search on them without recursion.

#ifndef STRUCTURIZE_ENGINE_GRAPH_DIGRAPH_H
#define STRUCTURIZE_ENGINE_GRAPH_DIGRAPH_H

#include "engine/graph/Index.h"

namespace structurize {

using Node = Index<struct NodeTag>;
constexpr Node NoNode = Node::none();
/// The entry node, at which control enters a graph.
constexpr Node FirstNode(0);

/// A set of nodes, with one bit for each node of a graph.
using NodeSet = Table<Node, bool>;

struct Arc {
  Node From;
  Node To;
};

/// An immutable directed graph on the nodes 0 to size() - 1. Neighbours are
/// listed in the order in which their arcs were given. Arcs may repeat.
class Digraph {
public:
  Digraph() = default;
  /// Both ends of each arc must be less than Size.
  Digraph(size_t Size, Span<Arc> Arcs);

  size_t size() const { return Size; }
  size_t arcCount() const { return Out.Nodes.size(); }
  IndexRange<Node> nodes() const { return IndexRange<Node>(Size); }
  Span<Node> successors(Node N) const { return Out.of(N); }
  Span<Node> predecessors(Node N) const { return In.of(N); }

private:
  /// The neighbours of all nodes in one direction, as compressed sparse rows:
  /// those of N are Nodes[Start[N]] up to, but without, Nodes[Start[N + 1]].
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

/// Searches from Root through the nodes that are not yet in Seen, and adds them
/// to it. A node's last successor is tried first. Enter(N, Parent) is called in
/// preorder, with NoNode as the parent of Root, and Leave(N) in postorder.
template <typename OnEnter, typename OnLeave>
void searchDepthFirst(const Digraph &Graph, Node Root, NodeSet &Seen,
                      OnEnter Enter, OnLeave Leave) {
  assert(Root < Graph.size() && "the root must be a node of the graph");
  struct Frame {
    Node Visited;
    uint32_t SuccessorsLeft;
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
    Node N = Path.back().Visited;
    if (Path.back().SuccessorsLeft != 0) {
      Visit(Graph.successors(N)[--Path.back().SuccessorsLeft], N);
    } else {
      Leave(N);
      Path.pop_back();
    }
  }
}

/// Returns the nodes that Root reaches, in reverse postorder. Where the arcs
/// leave a choice, a node's earlier successors come before its later ones.
std::vector<Node> reversePostorder(const Digraph &Graph, Node Root = FirstNode);

/// Returns the graph in which the node Order[N] has the number N. Nodes that
/// are not in Order are dropped, so none of them may be a successor of one that
/// is.
Digraph renumber(const Digraph &Graph, Span<Node> Order);

} // namespace structurize

#endif
