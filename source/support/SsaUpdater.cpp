// Searches backwards from a use. A block with one predecessor starts with what
// that predecessor ends with, so the search moves on to it. A block with
// several gets a phi, and the search stops; the phi's operands are later
// searches.
//
//      E --> D: v = .. --> J --> U: use v
//      |                   ^
//      '-------------------'
//
// The search from U passes to J, which gets a phi. For its operands, D has v at
// its end, and E is the entry, where nothing is defined. So U uses
// phi(v, undefined).
//
// Each step follows the only way, or all the ways, by which control can have
// come, so a use gets the definition that ran last on every path. A phi is
// recorded before its operands are searched, so a search round a loop ends at
// it. A reachable cycle always has a block with a second way in, and thus a
// phi.
//
// Every block remembers its answer, so the work is linear in the value's live
// range, and there is no recursion. The result is not minimal: each join in the
// live range gets a phi, even if all its operands turn out to be equal.

#include "support/SsaUpdater.h"

namespace structurize {

ReachingDefinition SsaUpdater::atStart(Node Block) {
  assert(Block < Graph.size() && "the block must be in the graph");
  SmallVector<Node> Visited;
  ReachingDefinition Reaching;
  while (true) {
    if (auto It = LiveIn.find(Block); It != LiveIn.end()) {
      Reaching = It->second;
      break;
    }
    Visited.push_back(Block);
    Span<Node> Predecessors = Graph.predecessors(Block);
    if (IsUndefinedAtStart(Block) || Predecessors.empty()) {
      Reaching = {ReachingDefinition::Undefined, NoNode};
      break;
    }
    // The first node is also entered from outside the graph.
    if (Predecessors.size() > 1 || Block == FirstNode) {
      Reaching = {ReachingDefinition::Phi, Block};
      PendingPhis.push_back(Block);
      break;
    }
    Block = Predecessors[0];
    if (IsAvailableAtEnd(Block)) {
      Reaching = {ReachingDefinition::Available, Block};
      break;
    }
  }
  for (Node N : Visited)
    LiveIn[N] = Reaching;
  return Reaching;
}

ReachingDefinition SsaUpdater::atEnd(Node Block) {
  if (IsAvailableAtEnd(Block))
    return {ReachingDefinition::Available, Block};
  return atStart(Block);
}

} // namespace structurize
