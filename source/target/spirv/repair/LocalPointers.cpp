// Keeps each logical pointer inside the construct that defines it. SPIR-V does
// not ask for that, but naga does: it keeps a value that is used outside its
// construct in a local variable, and no variable can hold a pointer.
//
//     loop { p = &a[i]; .. break; }    =>    loop { .. break; }
//     store p, x                             p = &a[i]; store p, x
//
// In the layout of a plan each construct is a range of blocks, so a use is
// outside if it stands at or past the end of that range.

#include "target/spirv/repair/Repair.h"

namespace structurize {

/// Returns for each node the first node after the innermost construct that
/// holds it, or NoNode outside all constructs. A loop's body and its continue
/// construct count as two. A loop's header is in its body, while a selection's
/// header is outside the selection.
static Table<Node, Node> findConstructEnds(const FlowGraph &Flow,
                                           const MergeTable &Merges) {
  Table<Node, Node> Ends;
  SmallVector<Node> OpenEnds{NoNode};
  for (Node N : Flow.nodes()) {
    while (OpenEnds.back() <= N)
      OpenEnds.pop_back();
    Ends.add(OpenEnds.back());
    auto It = Merges.find(Flow.block(N));
    if (It == Merges.end())
      continue;
    OpenEnds.push_back(Flow.nodeOf(It->second.Merge));
    if (It->second.IsLoop)
      OpenEnds.push_back(Ends[N] = Flow.nodeOf(It->second.Continue));
  }
  return Ends;
}

Error keepPointersInConstructs(FuncOp Function, const FlowGraph &Flow,
                               const MergeTable &Merges) {
  Table<Node, Node> Ends = findConstructEnds(Flow, Merges);
  ValueRules Rules(Function);
  return rematerializeValues(Function, Flow, [&](Value V, Node From, Node To) {
    return To >= Ends[From] && isLogicalPointer(Rules.kind(V.getType())) &&
           Rules.canRematerialize(V);
  });
}

} // namespace structurize
