// Reads divergence and declared constructs off the facts of the blocks.

#include "engine/LaneEvidence.h"

namespace structurize::engine {

ControlDivergence solveControl(const Problem &Input) {
  ControlDivergence Control(Input.Graph);
  for (Node Block : Input.Graph.nodes())
    Control.dependences().raise(Control.branch(Block),
                                Input.Blocks[Block].Branch);
  Control.dependences().solve();
  return Control;
}

static bool declaresBlocks(const MergeHint &Hint) {
  return Hint.Type != MergeHint::Kind::None && Hint.NamesBlocks;
}

DeclaredNest::DeclaredNest(const Problem &Input, const Tree &Dominators)
    : HeaderOfMerge(Input.Graph.size(), NoNode),
      EnclosingHeader(Input.Graph.size(), NoNode) {
  for (Node Header : Input.Graph.nodes().backwards())
    if (const MergeHint &Hint = Input.Blocks[Header].Hint;
        declaresBlocks(Hint) && Hint.Merge != NoNode && Hint.Merge != Header &&
        Dominators.encloses(Header, Hint.Merge))
      HeaderOfMerge[Hint.Merge] = Header;
  for (Node Block : Input.Graph.nodes().withoutFirst()) {
    Node Dominator = Dominators.parent(Block);
    EnclosingHeader[Block] = HeaderOfMerge[Block] != NoNode
                                 ? EnclosingHeader[HeaderOfMerge[Block]]
                             : declaresBlocks(Input.Blocks[Dominator].Hint)
                                 ? Dominator
                                 : EnclosingHeader[Dominator];
  }
}

} // namespace structurize::engine
