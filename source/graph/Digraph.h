#ifndef STRUCTURIZE_GRAPH_DIGRAPH_H
#define STRUCTURIZE_GRAPH_DIGRAPH_H

#include "support/LLVM.h"

namespace structurize {

using Node = uint32_t;
constexpr Node NoNode = ~Node(0);

struct Arc {
  Node From;
  Node To;
};

/// An immutable directed graph on the nodes 0 to size() - 1. Neighbours are
/// listed in the order in which their arcs were given.
class Digraph {
public:
  Digraph() = default;
  Digraph(size_t Size, ArrayRef<Arc> Arcs);

  Node size() const { return Size; }
  ArrayRef<Node> successors(Node N) const { return Out.of(N); }
  ArrayRef<Node> predecessors(Node N) const { return In.of(N); }

private:
  struct Adjacency {
    void fill(size_t Size, ArrayRef<Arc> Arcs, Node Arc::*Key,
              Node Arc::*Value);
    ArrayRef<Node> of(Node N) const {
      return {Nodes.data() + Start[N], Nodes.data() + Start[N + 1]};
    }

    std::vector<uint32_t> Start;
    std::vector<Node> Nodes;
  };

  Node Size = 0;
  Adjacency Out;
  Adjacency In;
};

/// Searches depth first from Root through the nodes that are not yet in Seen,
/// last successor first. Enter gets each node with the one it was reached from.
void searchDepthFirst(const Digraph &Graph, Node Root, BitVector &Seen,
                      function_ref<void(Node, Node)> Enter,
                      function_ref<void(Node)> Leave);

/// The nodes that node 0 reaches. Earlier successors come first where the
/// order is free.
std::vector<Node> reversePostorder(const Digraph &Graph);

/// The graph in which Order[N] is called N. Order must hold all that it
/// reaches.
Digraph renumber(const Digraph &Graph, ArrayRef<Node> Order);

} // namespace structurize

#endif
