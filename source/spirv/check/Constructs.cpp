// Finds constructs as section 2.11 of the specification defines them: by
// dominance, in a graph that also has an arc from each header to the blocks
// that it names.
//
//      H --> A --> return        H dominates A and, by the dotted arc, M. So A
//      :                         is in H's construct, and M follows it, though
//      '...> M                   no branch leads there.
//
// One pass in reverse postorder is enough, because a block's construct follows
// from its immediate dominator. It is in the same construct as that, unless it
// is that block's merge block, its continue target or one of its cases.

#include "spirv/check/Constructs.h"

#include "engine/graph/Dominators.h"

namespace structurize {

DeclaredConstructs::DeclaredConstructs(const Module &M, const Function &F)
    : MergeBlocks(F.Blocks.size(), NoNode),
      ContinueTargets(F.Blocks.size(), NoNode), Constructs(1),
      Enclosing(F.Blocks.size()), Innermost(F.Blocks.size()) {
  std::vector<Arc> Arcs;
  Arcs.reserve(F.Graph.arcCount() + F.Blocks.size());
  for (Node Block : F.Graph.nodes()) {
    if (const Instruction *Merge = F.Blocks[Block].Merge) {
      MergeBlocks[Block] = M.block(F, Merge->id(1));
      if (Merge->is(Op::OpLoopMerge))
        ContinueTargets[Block] = M.block(F, Merge->id(2));
    }
    for (Node To : F.Graph.successors(Block))
      Arcs.push_back({Block, To});
    for (Node To : {ContinueTargets[Block], MergeBlocks[Block]})
      if (To != NoNode && To != Block)
        Arcs.push_back({Block, To});
  }
  Graph = Digraph(F.Blocks.size(), Arcs);
  Dominators = dominatorTree(Graph);
  Order = reversePostorder(Graph);

  for (Node Block : Order) {
    Innermost[Block] = Enclosing[Block] = findEnclosing(F, Block);
    if (MergeBlocks[Block] == NoNode)
      continue;
    Kind NewKind = Kind::Selection;
    if (ContinueTargets[Block] != NoNode)
      NewKind = ContinueTargets[Block] == Block ? Kind::Continue : Kind::Loop;
    else if (F.Blocks[Block].terminator().is(Op::OpSwitch))
      NewKind = Kind::Switch;
    Innermost[Block] = addConstruct(NewKind, Block, Enclosing[Block]);
  }
}

unsigned DeclaredConstructs::depth() const {
  unsigned Deepest = 0;
  for (const ConstructInfo &Construct : Constructs)
    Deepest = std::max(Deepest, Construct.Depth);
  return Deepest;
}

ConstructIndex DeclaredConstructs::addConstruct(Kind NewKind, Node Header,
                                                ConstructIndex Parent) {
  ConstructIndex Index = Constructs.nextKey();
  ConstructInfo Inner = Constructs[Parent];
  Inner.Kind = NewKind;
  Inner.Header = Header;
  Inner.Parent = Parent;
  Inner.InContinue |= NewKind == Kind::Continue;
  if (NewKind != Kind::Case)
    ++Inner.Depth;
  if (NewKind == Kind::Switch)
    Inner.Switch = Index;
  if (NewKind == Kind::Loop || NewKind == Kind::Continue) {
    Inner.Loop = Index;
    Inner.Switch = WholeFunction;
  }
  return Constructs.add(Inner);
}

/// Adds a construct if Block starts a continue construct or a case.
ConstructIndex DeclaredConstructs::findEnclosing(const Function &F,
                                                 Node Block) {
  Node Dominator = Dominators.parent(Block);
  if (Dominator == NoNode)
    return WholeFunction;
  if (MergeBlocks[Dominator] == Block)
    return Enclosing[Dominator];
  if (ContinueTargets[Dominator] == Block)
    return addConstruct(Kind::Continue, Dominator, Enclosing[Dominator]);
  bool IsCase = Innermost[Dominator] != Enclosing[Dominator] &&
                Constructs[Innermost[Dominator]].Kind == Kind::Switch &&
                llvm::is_contained(F.Graph.predecessors(Block), Dominator);
  return IsCase ? addConstruct(Kind::Case, Block, Innermost[Dominator])
                : Innermost[Dominator];
}

} // namespace structurize
