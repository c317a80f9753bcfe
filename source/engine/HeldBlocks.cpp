// Goes back from each selection's merge block to its header.
//
//      .-> S --> A --> M --> X     S names M, so A and M are in the loop, and
//      the |   |                       main exit is X.
//      '-- L

#include "engine/HeldBlocks.h"

#include <algorithm>

namespace structurize::engine {

/// The merge block of the selection that Header declares, if it could be valid.
static Node mergeOf(const Problem &Input, const NaturalLoops &Loops,
                    const Tree &Dominators, Node Header) {
  const MergeHint &Hint = Input.Blocks[Header].Hint;
  bool Fits = Hint.declares(MergeHint::Kind::Selection) &&
              Hint.Merge != NoNode && Hint.Merge > Header &&
              Dominators.encloses(Header, Hint.Merge) &&
              Loops.contains(Loops.around(Hint.Merge), Header);
  return Fits ? Hint.Merge : NoNode;
}

/// For each block, the header of the innermost selection whose merge block it
/// is or leads to; or FirstNode, which is in no loop.
static Table<Node, Node> findSelections(const Problem &Input,
                                        const NaturalLoops &Loops,
                                        const Tree &Dominators) {
  const Digraph &Graph = Input.Graph;
  Table<Node, Node> Ends(Graph.size(), FirstNode);
  for (Node Header : Graph.nodes().backwards())
    if (Node Merge = mergeOf(Input, Loops, Dominators, Header); Merge != NoNode)
      Ends[Merge] = Header;

  Table<Node, Node> Within(Graph.size(), FirstNode);
  auto Note = [&](Node Block, Node Header) {
    if (Header < Block)
      Within[Block] = std::max(Within[Block], Header);
  };
  for (Node Block : Graph.nodes().backwards()) {
    Note(Ends[Block], Within[Block]);
    Note(Block, Ends[Block]);
    for (Node From : Graph.predecessors(Block))
      if (From < Block)
        Note(From, Within[Block]);
  }
  return Within;
}

Table<Node, NaturalLoop> keepSelectionsInside(const Problem &Input,
                                              const NaturalLoops &Loops,
                                              const Tree &Dominators,
                                              MainExits &Exits) {
  const Digraph &Graph = Input.Graph;
  Table<Node, NaturalLoop> HeldBy(Graph.size(), NoLoop);
  if (Loops.size() == 1)
    return HeldBy;
  Table<Node, Node> Within = findSelections(Input, Loops, Dominators);
  Table<NaturalLoop, bool> HoldsSensitive(Loops.size());
  for (Node Block : Graph.nodes()) {
    NaturalLoop OfHeader = Loops.innermost(Within[Block]);
    HeldBy[Block] =
        Loops.contains(OfHeader, Block) ? HeldBy[Within[Block]] : OfHeader;
    if (Input.Blocks[Block].Lanes.isSensitive())
      HoldsSensitive[HeldBy[Block]] = true;
  }

  for (NaturalLoop L : Loops.loops()) {
    Node Exit = Exits[L];
    while (Exit != NoNode && HeldBy[Exit] == L) {
      Node Next = mergeOf(Input, Loops, Dominators, Exit);
      if (Node Pending = Input.Blocks[Within[Exit]].Hint.Merge; Pending != Exit)
        Next = Pending;
      else if (Span<Node> Onward = Graph.successors(Exit); Onward.size() == 1)
        Next = Onward[0];
      bool Follows = Next != NoNode && Next > Exit &&
                     Dominators.encloses(Loops.header(L), Next) &&
                     Loops.contains(Loops.around(Next), Loops.header(L));
      Exit = Follows ? Next : NoNode;
    }
    // Giving up the exit nests all that follows in the loop, which is worse
    // than dropping a merge that no lane can notice.
    if (Exit != NoNode || HoldsSensitive[L])
      Exits[L] = Exit;
  }
  return HeldBy;
}

} // namespace structurize::engine
