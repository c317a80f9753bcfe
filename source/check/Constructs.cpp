// Finds constructs as section 2.11 defines them: by dominance, in the graph
// that also has an arc from each header to the blocks that it names.
//
//      H --> A --> return        H dominates A and, by the dotted arc, M. So A
//      :                         is in H's construct, and M follows it, though
//      '...> M                   no branch leads there.

#include "check/Constructs.h"

#include "engine/graph/Dominators.h"

namespace structurize {

DeclaredConstructs::DeclaredConstructs(const Module &M, const Function &F)
    : Merges(F.Blocks.size(), NoNode), Continues(F.Blocks.size(), NoNode),
      Constructs(1), Around(F.Blocks.size()), Within(F.Blocks.size()) {
  std::vector<Arc> Arcs;
  Arcs.reserve(F.Graph.arcCount() + F.Blocks.size());
  for (Node Block : F.Graph.nodes()) {
    if (const Instruction *Merge = F.Blocks[Block].Merge) {
      Merges[Block] = M.block(F, Merge->id(1));
      if (Merge->is(Op::OpLoopMerge))
        Continues[Block] = M.block(F, Merge->id(2));
    }
    for (Node To : F.Graph.successors(Block))
      Arcs.push_back({Block, To});
    for (Node To : {Continues[Block], Merges[Block]})
      if (To != NoNode && To != Block)
        Arcs.push_back({Block, To});
  }
  Graph = Digraph(F.Blocks.size(), Arcs);
  Dominators = dominatorTree(Graph);
  Order = reversePostorder(Graph);

  for (Node Block : Order) {
    Within[Block] = Around[Block] = findAround(F, Block);
    if (Merges[Block] == NoNode)
      continue;
    Kind Is = Kind::Selection;
    if (Continues[Block] != NoNode)
      Is = Continues[Block] == Block ? Kind::Continue : Kind::Loop;
    else if (F.Blocks[Block].terminator().is(Op::OpSwitch))
      Is = Kind::Switch;
    Within[Block] = open(Is, Block, Around[Block]);
  }
}

unsigned DeclaredConstructs::depth() const {
  unsigned Deepest = 0;
  for (const Construct &Own : Constructs)
    Deepest = std::max(Deepest, Own.Depth);
  return Deepest;
}

ConstructIndex DeclaredConstructs::open(Kind Is, Node Header,
                                        ConstructIndex Parent) {
  ConstructIndex Own = Constructs.nextKey();
  Construct Inner = Constructs[Parent];
  Inner.Is = Is;
  Inner.Header = Header;
  Inner.Parent = Parent;
  Inner.InContinue |= Is == Kind::Continue;
  if (Is != Kind::Case)
    ++Inner.Depth;
  if (Is == Kind::Switch)
    Inner.Switch = Own;
  if (Is == Kind::Loop || Is == Kind::Continue) {
    Inner.Loop = Own;
    Inner.Switch = WholeFunction;
  }
  return Constructs.add(Inner);
}

ConstructIndex DeclaredConstructs::findAround(const Function &F, Node Block) {
  Node Above = Dominators.parent(Block);
  if (Above == NoNode)
    return WholeFunction;
  if (Merges[Above] == Block)
    return Around[Above];
  if (Continues[Above] == Block)
    return open(Kind::Continue, Above, Around[Above]);
  bool IsCase = Within[Above] != Around[Above] &&
                Constructs[Within[Above]].Is == Kind::Switch &&
                llvm::is_contained(F.Graph.predecessors(Block), Above);
  return IsCase ? open(Kind::Case, Block, Within[Above]) : Within[Above];
}

} // namespace structurize
