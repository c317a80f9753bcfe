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
  return Hint.Is != MergeHint::Kind::None && Hint.NamesBlocks;
}

DeclaredNest::DeclaredNest(const Problem &Input, const Tree &Dominators)
    : Ends(Input.Graph.size(), NoNode), Around(Input.Graph.size(), NoNode) {
  for (Node Header : Input.Graph.nodes().backwards())
    if (const MergeHint &Hint = Input.Blocks[Header].Hint;
        declaresBlocks(Hint) && Hint.Merge != NoNode && Hint.Merge != Header &&
        Dominators.encloses(Header, Hint.Merge))
      Ends[Hint.Merge] = Header;
  for (Node Block : Input.Graph.nodes().withoutFirst()) {
    Node Above = Dominators.parent(Block);
    Around[Block] = Ends[Block] != NoNode ? Around[Ends[Block]]
                    : declaresBlocks(Input.Blocks[Above].Hint) ? Above
                                                               : Around[Above];
  }
}

} // namespace structurize::engine
