// Numbers a region's blocks and connects them.

#include "lift/RegionGraph.h"

namespace structurize {

DenseMap<Block *, Node> numbersOf(const BlockTable &Blocks) {
  DenseMap<Block *, Node> Numbers(Blocks.size());
  for (Node N : Blocks.keys())
    Numbers[Blocks[N]] = N;
  return Numbers;
}

Digraph graphOf(const BlockTable &Blocks,
                const DenseMap<Block *, Node> &Numbers) {
  std::vector<Arc> Arcs;
  Arcs.reserve(2 * Blocks.size());
  Table<Node, Node> LastSource(Blocks.size(), NoNode);
  for (Node From : Blocks.keys())
    for (Block *Next : Blocks[From]->getSuccessors())
      if (Node To = Numbers.at(Next);
          std::exchange(LastSource[To], From) != From)
        Arcs.push_back({From, To});
  return {Blocks.size(), Arcs};
}

RegionGraph::RegionGraph(Region &Body) {
  for (Block &B : Body)
    Blocks.add(&B);
  Numbers = numbersOf(Blocks);
  Graph = graphOf(Blocks, Numbers);
}

} // namespace structurize
