// A region's blocks as the nodes of a graph, for the engine and its algorithms.

#ifndef STRUCTURIZE_LIFT_REGIONGRAPH_H
#define STRUCTURIZE_LIFT_REGIONGRAPH_H

#include "engine/graph/Digraph.h"
#include "support/CoreMLIR.h"

namespace structurize {

/// The block of each node.
using BlockTable = Table<Node, Block *>;

/// Returns the node of each block.
DenseMap<Block *, Node> numbersOf(const BlockTable &Blocks);

/// The graph has one arc for each distinct successor. Blocks must hold every
/// block that one of them branches to.
Digraph graphOf(const BlockTable &Blocks,
                const DenseMap<Block *, Node> &Numbers);

/// A snapshot of a region's graph, with the nodes in the order of the blocks.
struct RegionGraph {
  explicit RegionGraph(Region &Body);

  /// NoNode for a block that was added after the snapshot.
  Node nodeOf(Block *B) const { return Numbers.lookup_or(B, NoNode); }
  /// The node of the block that holds the op, however deep.
  Node nodeOf(Operation *Inst) const {
    Region *Body = Blocks[FirstNode]->getParent();
    return nodeOf(Body->findAncestorBlockInRegion(*Inst->getBlock()));
  }

  BlockTable Blocks;
  DenseMap<Block *, Node> Numbers;
  Digraph Graph;
};

} // namespace structurize

#endif
