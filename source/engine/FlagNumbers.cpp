// Numbers flags as a linear-scan allocator assigns registers (Poletto and
// Sarkar, "Linear Scan Register Allocation", TOPLAS 1999). A flag only travels
// forward in the layout. So a node's number is live from the first branch to
// that node up to the last edge that has it as its destination, and nodes whose
// intervals do not overlap can share a number:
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
  for (BlockIndex Block : Blocks.keys())
    for (const Edge &Out : Blocks[Block].Edges) {
      if (Out.Destination == NoNode)
        continue;
      LastNamed[Out.Destination] = Block;
      if (Blocks[Block].EndsIn == Terminator::Dispatch)
        IsDispatched[Out.Destination] = true;
    }

  Table<Node, uint32_t> Numbers(Graph.size(), NoFlag);
  // The numbers that are live, each with the end of its interval.
  LowestFirst<std::pair<BlockIndex, uint32_t>> InUse;
  LowestFirst<uint32_t> Free;
  for (BlockIndex Block : Blocks.keys()) {
    if (Blocks[Block].BranchOf == NoNode)
      continue;
    for (; !InUse.empty() && InUse.top().first < Block; InUse.pop())
      Free.push(InUse.top().second);
    for (Node To : Graph.successors(Blocks[Block].BranchOf)) {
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
