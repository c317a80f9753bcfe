// A selection that starts in a loop's cycle may have its merge block on a way
// out of that loop:
//
//      .-> H                         loop { H; S;
//      |   |                           if (..) { A; } else { L; continue; }
//      |   S --> A --> M --> X         M; break; }
//      |   |                         X;
//      '-- L
//
// By the graph alone, A would be the main exit. But S names M as its merge, and
// constructs nest, so A and M stand inside the loop, and the main exit is X. We
// find such blocks by going back from each merge block to its header.

#include "engine/SelectionsInLoops.h"

#include <algorithm>

namespace structurize::engine {

/// Returns the merge block of the selection that Header declares, if that could
/// be valid; or else NoNode.
static Node mergeOf(const Problem &Input, const CycleForest &Loops,
                    const Tree &Dominators, Node Header) {
  const MergeHint &Hint = Input.Blocks[Header].Hint;
  bool Fits = Hint.declares(MergeHint::Kind::Selection) &&
              Hint.Merge != NoNode && Hint.Merge > Header &&
              Dominators.encloses(Header, Hint.Merge) &&
              Loops.contains(Loops.around(Hint.Merge), Header);
  return Fits ? Hint.Merge : NoNode;
}

/// Returns, for each block, the header of the innermost selection whose merge
/// block it is or leads to. Where there is none it has FirstNode, which is in
/// no loop.
static Table<Node, Node> findSelections(const Problem &Input,
                                        const CycleForest &Loops,
                                        const Tree &Dominators) {
  const Digraph &Graph = Input.Graph;
  Table<Node, Node> HeaderOfMerge(Graph.size(), FirstNode);
  for (Node Header : Graph.nodes().backwards())
    if (Node Merge = mergeOf(Input, Loops, Dominators, Header); Merge != NoNode)
      HeaderOfMerge[Merge] = Header;

  Table<Node, Node> SelectionOf(Graph.size(), FirstNode);
  auto Note = [&](Node Block, Node Header) {
    if (Header < Block)
      SelectionOf[Block] = std::max(SelectionOf[Block], Header);
  };
  for (Node Block : Graph.nodes().backwards()) {
    Note(HeaderOfMerge[Block], SelectionOf[Block]);
    Note(Block, HeaderOfMerge[Block]);
    for (Node From : Graph.predecessors(Block))
      if (From < Block)
        Note(From, SelectionOf[Block]);
  }
  return SelectionOf;
}

Table<Node, CycleIndex> keepSelectionsInside(const Problem &Input,
                                             const CycleForest &Loops,
                                             const Tree &Dominators,
                                             MainExits &Exits) {
  const Digraph &Graph = Input.Graph;
  Table<Node, CycleIndex> LoopOf(Graph.size(), NoCycle);
  if (Loops.size() == 1)
    return LoopOf;
  Table<Node, Node> SelectionOf = findSelections(Input, Loops, Dominators);
  Table<CycleIndex, bool> HoldsSensitive(Loops.size());
  for (Node Block : Graph.nodes()) {
    CycleIndex HeaderLoop = Loops.innermost(SelectionOf[Block]);
    LoopOf[Block] = Loops.contains(HeaderLoop, Block)
                        ? LoopOf[SelectionOf[Block]]
                        : HeaderLoop;
    if (Input.Blocks[Block].Lanes.isSensitive())
      HoldsSensitive[LoopOf[Block]] = true;
  }

  for (CycleIndex L : Loops.cycles()) {
    Node Exit = Exits[L];
    // Step to the merge block of the selection that the exit is in, and from
    // there to the block after it, until the exit is in no such selection.
    while (Exit != NoNode && LoopOf[Exit] == L) {
      Node Next = mergeOf(Input, Loops, Dominators, Exit);
      if (Node Merge = Input.Blocks[SelectionOf[Exit]].Hint.Merge;
          Merge != Exit)
        Next = Merge;
      else if (Span<Node> Successors = Graph.successors(Exit);
               Successors.size() == 1)
        Next = Successors[0];
      bool CanBeExit = Next != NoNode && Next > Exit &&
                       Dominators.encloses(Loops.header(L), Next) &&
                       Loops.contains(Loops.around(Next), Loops.header(L));
      Exit = CanBeExit ? Next : NoNode;
    }
    // Without a main exit, all that follows would nest in the loop. That is
    // worse than dropping the selection's merge, unless lanes could notice.
    if (Exit != NoNode || HoldsSensitive[L])
      Exits[L] = Exit;
  }
  return LoopOf;
}

} // namespace structurize::engine
