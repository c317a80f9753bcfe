// naga keeps a value that is used outside its construct in a local variable,
// and so refuses a pointer there. In a plan's layout each construct is a range
// of blocks, so a use is outside if it stands past the end of that range.

#include "repair/Repair.h"

namespace structurize {

/// A loop's body and its continue construct count as two.
static Table<Node, Node> findConstructEnds(const FlowGraph &Flow,
                                           const MergeTable &Merges) {
  Table<Node, Node> Ends;
  SmallVector<Node> Open{NoNode};
  for (Node N : Flow.nodes()) {
    while (Open.back() <= N)
      Open.pop_back();
    Ends.add(Open.back());
    auto Header = Merges.find(Flow.block(N));
    if (Header == Merges.end())
      continue;
    Open.push_back(Flow.nodeOf(Header->second.Merge));
    if (Header->second.IsLoop)
      Open.push_back(Ends[N] = Flow.nodeOf(Header->second.Continue));
  }
  return Ends;
}

Error keepPointersInConstructs(FuncOp Function, const FlowGraph &Flow,
                               const MergeTable &Merges) {
  Table<Node, Node> Ends = findConstructEnds(Flow, Merges);
  ValueRules Rules(Function);
  return recomputeValues(Function, Flow, [&](Value V, Node From, Node To) {
    return To >= Ends[From] && isLogicalPointer(Rules.kind(V.getType())) &&
           Rules.canRecompute(V);
  });
}

} // namespace structurize
