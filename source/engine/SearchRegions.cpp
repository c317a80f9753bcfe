// The blocks that one block dominates are entered only there. If they also have
// few exits, the flags inside hardly depend on the code outside, so the block
// can start a region. In the problem of the region above, one node with those
// exits stands for them all. In the region's own problem, a few empty nodes
// stand for the loop and the selection around it:
//
//      start --> H --> G --> entry ... the region ...
//               | ^    |              |      |      |
//               | |    v              |      |      |     H heads the loop, and
//               | +--- J <------------'      |      |     G the selection.
//               | |          a later join    |      |
//               | '--------------------------'      |
//               v            a continue             |
//               B <---------------------------------'
//                            a break
//
// The stand-ins are only a model. A choice that is made with them can be a poor
// one for the whole function, but never a wrong one, since every choice gives a
// correct plan.

#include "engine/SearchRegions.h"

#include "engine/graph/Dominators.h"

#include <algorithm>

namespace structurize::engine {

/// A region may have enough exits for a join, a continue and a break.
static constexpr size_t MaxRegionExits = 3;
/// Cycles that nest deeper than this are not told apart.
static constexpr unsigned MaxCycleDepth = 32;

SearchRegions::SearchRegions(const Problem &Input)
    : Input(Input), Dominators(dominatorTree(Input.Graph)),
      Cycles(Input.Graph, MaxCycleDepth), CycleSizes(Cycles.size()),
      Ranks(Input.Graph.size()), Subtrees(Input.Graph.size()),
      Entries(Input.Graph.size(), NoNode), LocalOf(Entries) {
  std::vector<Node> Order = reversePostorder(Input.Graph);
  std::vector<Arc> Arcs;
  for (Node Block : Order) {
    Ranks[Block] = Arcs.size();
    ++CycleSizes[Cycles.innermost(Block)];
    if (Block != FirstNode) {
      Arcs.push_back({Dominators.parent(Block), Block});
      ++Ranks[Block];
    }
  }
  Children = Digraph(Input.Graph.size(), Arcs);
  for (CycleIndex Inner : CycleSizes.keys().withoutFirst().backwards())
    CycleSizes[Cycles.nest().parent(Inner)] += CycleSizes[Inner];
  std::for_each(Order.rbegin(), Order.rend(),
                [&](Node Block) { summarize(Block); });
  for (Node Block : Order)
    Entries[Block] = Block == FirstNode || Subtrees[Block].IsCut
                         ? Block
                         : Entries[Dominators.parent(Block)];
}

/// Returns whether a region may start at Block. The choices in a small cycle
/// bear on each other, so that stays in one piece.
bool SearchRegions::mayCut(Node Block) const {
  return Subtrees[Block].Exits.size() <= MaxRegionExits &&
         CycleSizes[Cycles.around(Block)] > SmallRegion;
}

/// Sums up Block's subtree from those of its children, and decides on cuts. A
/// large subtree is cut off wherever it may be. Small ones stay with their
/// parent, unless they add up to too much, as the cases of a wide switch do.
void SearchRegions::summarize(Node Block) {
  Subtree &Summary = Subtrees[Block];
  Summary.Instructions = Input.Blocks[Block].Size;
  Summary.IsSensitive = Input.Blocks[Block].Lanes.isSensitive();
  Span<Node> Targets = Input.Graph.successors(Block);
  std::vector<Node> Exits(Targets.begin(), Targets.end());
  for (Node Child : Children.successors(Block)) {
    const Subtree &Part = Subtrees[Child];
    Exits.insert(Exits.end(), Part.Exits.begin(), Part.Exits.end());
    Summary.Blocks += Part.Blocks;
    Summary.UncutBlocks += Part.IsCut ? 1 : Part.UncutBlocks;
    Summary.Instructions += Part.Instructions;
    Summary.IsSensitive |= Part.IsSensitive;
  }
  if (Summary.UncutBlocks > 2 * SmallRegion)
    for (Node Child : Children.successors(Block))
      if (Subtree &Part = Subtrees[Child];
          !Part.IsCut && Part.UncutBlocks > 2 && mayCut(Child)) {
        Part.IsCut = true;
        Summary.UncutBlocks -= Part.UncutBlocks - 1;
      }

  // Keep only the exits that are highest in the dominator tree. Going up the
  // tree, the deepest are the first to stop being exits. So by the time that an
  // ancestor has few enough to start a region, the dropped ones are all gone.
  auto IsHigher = [&](Node A, Node B) {
    return std::pair(Dominators.depth(A), A) <
           std::pair(Dominators.depth(B), B);
  };
  for (Node To : Exits) {
    if (To == Block || Dominators.depth(To) > Dominators.depth(Block))
      continue;
    auto It = std::lower_bound(Summary.Exits.begin(), Summary.Exits.end(), To,
                               IsHigher);
    if (It == Summary.Exits.end() || *It != To)
      Summary.Exits.insert(It, To);
    if (Summary.Exits.size() > MaxRegionExits + 2)
      Summary.Exits.pop_back();
  }
  Summary.IsCut = Summary.Blocks > SmallRegion && mayCut(Block);
}

/// Adds the stand-ins that lead from the first node to the entry, and gives
/// each of the region's exits its node in LocalOf.
void SearchRegions::addSurroundings(Node Entry, RegionProblem &Region,
                                    std::vector<Arc> &Arcs) {
  auto AddAfter = [&](Node From) {
    Region.Subproblem.Blocks.add();
    Arcs.push_back({From, Region.BlockOf.add(NoNode)});
    return Arcs.back().To;
  };
  std::vector<Node> Exits = Subtrees[Entry].Exits;
  std::sort(Exits.begin(), Exits.end(),
            [&](Node A, Node B) { return Ranks[A] < Ranks[B]; });
  CycleIndex OuterCycle = Cycles.around(Entry);
  Node Header = OuterCycle == NoCycle ? FirstNode : AddAfter(FirstNode);
  Node Guard = AddAfter(Header);
  Arcs.push_back({Guard, LocalOf[Entry]});
  Node LastJoin = Guard;
  Node LastBreak = Header;
  for (Node Exit : Exits)
    if (!Cycles.contains(OuterCycle, Exit))
      LocalOf[Exit] = LastBreak = AddAfter(LastBreak);
    else if (OuterCycle == NoCycle || Ranks[Exit] > Ranks[Entry])
      LocalOf[Exit] = LastJoin = AddAfter(LastJoin);
    else
      LocalOf[Exit] = Header;
  if (OuterCycle != NoCycle && LastJoin != Guard)
    Arcs.push_back({LastJoin, Header});
}

/// Returns the facts of the one node that stands for the region at Entry.
BlockFacts SearchRegions::factsOfStandIn(Node Entry) const {
  const BlockFacts &First = Input.Blocks[Entry];
  BlockFacts Facts;
  Facts.Lanes.SeesOthers = Subtrees[Entry].IsSensitive;
  Facts.IsReconvergencePoint = First.IsReconvergencePoint;
  Facts.HasSelectablePhis = First.HasSelectablePhis;
  Facts.HasUndefinablePhis = First.HasUndefinablePhis;
  Facts.Size = Subtrees[Entry].Instructions;
  return Facts;
}

RegionProblem SearchRegions::extract(Node Entry) {
  assert(entryOf(Entry) == Entry && "a region is named by its entry");
  RegionProblem Region;
  Region.Subproblem.Blocks.add();
  Region.BlockOf.add(NoNode);
  LocalOf[Entry] = Region.BlockOf.add(Entry);
  for (Node Next(1); Next < Region.BlockOf.size(); ++Next)
    if (Node Block = Region.BlockOf[Next]; entryOf(Block) == Entry)
      for (Node Child : Children.successors(Block))
        LocalOf[Child] = Region.BlockOf.add(Child);
  IndexRange<Node> Members = Region.BlockOf.keys().withoutFirst();
  Region.Subproblem.Blocks.resize(Region.BlockOf.size());
  std::vector<Arc> Arcs;
  addSurroundings(Entry, Region, Arcs);

  for (Node Member : Members) {
    Node Block = Region.BlockOf[Member];
    BlockFacts &Facts = Region.Subproblem.Blocks[Member];
    bool IsInside = entryOf(Block) == Entry;
    Facts = IsInside ? Input.Blocks[Block] : factsOfStandIn(Block);
    for (Node To : IsInside ? Input.Graph.successors(Block)
                            : Span<Node>(Subtrees[Block].Exits))
      Arcs.push_back({Member, LocalOf[To]});
    for (Node *Reference :
         {&Facts.Hint.Merge, &Facts.Hint.Continue, &Facts.Lanes.UniformSince,
          &Facts.Lanes.PerhapsUniformSince})
      if (*Reference != NoNode)
        *Reference = LocalOf[*Reference];
  }
  Region.Subproblem.Graph = Digraph(Region.BlockOf.size(), Arcs);

  for (Node Member : Members)
    LocalOf[Region.BlockOf[Member]] = NoNode;
  for (Node Exit : Subtrees[Entry].Exits)
    LocalOf[Exit] = NoNode;
  return Region;
}

} // namespace structurize::engine
