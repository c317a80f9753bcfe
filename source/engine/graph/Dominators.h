// Dominator and post-dominator trees.

#ifndef STRUCTURIZE_ENGINE_GRAPH_DOMINATORS_H
#define STRUCTURIZE_ENGINE_GRAPH_DOMINATORS_H

#include "engine/graph/Tree.h"

namespace structurize {

/// Returns the dominator tree of the nodes that Root reaches. A dominates B if
/// Tree::encloses(A, B). The time is O(E log N) for any graph.
Tree dominatorTree(const Digraph &Graph, Node Root = FirstNode);

/// Returns the post-dominator tree. Its root is a virtual exit with the number
/// Graph.size(), which follows every node without successors. Nodes that cannot
/// reach it, such as those of an endless loop, are not in the tree.
Tree postDominatorTree(const Digraph &Graph);

} // namespace structurize

#endif
