// Dominator and post-dominator trees.

#ifndef STRUCTURIZE_ENGINE_GRAPH_DOMINATORS_H
#define STRUCTURIZE_ENGINE_GRAPH_DOMINATORS_H

#include "engine/graph/Tree.h"

namespace structurize {

/// The dominator tree of the nodes that Root reaches.
Tree dominatorTree(const Digraph &Graph, Node Root = FirstNode);

/// The post-dominator tree. Its root is the extra node Graph.size(), which
/// follows every node without successors. Nodes that cannot reach it are not in
/// the tree.
Tree postDominatorTree(const Digraph &Graph);

} // namespace structurize

#endif
