// The graph of a region's blocks, as they are when it is made.

#ifndef STRUCTURIZE_SCF_REGIONGRAPH_H
#define STRUCTURIZE_SCF_REGIONGRAPH_H

#include "apply/Apply.h"

namespace structurize {

struct RegionGraph {
  explicit RegionGraph(Region &Body) {
    for (Block &Own : Body)
      Blocks.add(&Own);
    Numbers = numbersOf(Blocks);
    Graph = graphOf(Blocks, Numbers);
  }

  /// NoNode for a block that was added later.
  Node nodeOf(Block *Own) const { return Numbers.lookup_or(Own, NoNode); }
  /// That of the block which holds the op, however deep.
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
