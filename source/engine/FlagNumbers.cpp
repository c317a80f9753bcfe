// Numbers flags as a linear-scan allocator assigns registers (Poletto and
// Sarkar, TOPLAS 1999). A flag only travels forward: from the first branch to
// its node, up to the last edge that names that node.
//
//      blocks   0 1 2 3 4 5 6
//      X          [---]             X and Y overlap, and get 0 and 1.
//      Y            [---]           Z takes 0 again.
//      Z                  [-]

#include "engine/FlagNumbers.h"

#include <functional>
#include <queue>

namespace structurize::engine {

template <typename T>
using LowestFirst = std::priority_queue<T, std::vector<T>, std::greater<>>;

Table<Node, uint32_t> numberFlags(const Digraph &Graph,
                                  const PlannedBlocks &Blocks) {
  Table<Node, BlockIndex> LastNamed(Graph.size());
  NodeSet IsDispatched(Graph.size());
  for (BlockIndex At : Blocks.keys())
    for (const Edge &Out : Blocks[At].Edges) {
      if (Out.Destination == NoNode)
        continue;
      LastNamed[Out.Destination] = At;
      if (Blocks[At].EndsIn == Terminator::Dispatch)
        IsDispatched[Out.Destination] = true;
    }

  Table<Node, uint32_t> Numbers(Graph.size(), NoFlag);
  LowestFirst<std::pair<BlockIndex, uint32_t>> InUse;
  LowestFirst<uint32_t> Free;
  for (BlockIndex At : Blocks.keys()) {
    if (Blocks[At].BranchOf == NoNode)
      continue;
    for (; !InUse.empty() && InUse.top().first < At; InUse.pop())
      Free.push(InUse.top().second);
    for (Node To : Graph.successors(Blocks[At].BranchOf)) {
      if (!IsDispatched[To] || Numbers[To] != NoFlag)
        continue;
      if (Free.empty())
        Free.push(InUse.size());
      Numbers[To] = Free.top();
      Free.pop();
      InUse.emplace(LastNamed[To], Numbers[To]);
    }
  }
  return Numbers;
}

} // namespace structurize::engine
