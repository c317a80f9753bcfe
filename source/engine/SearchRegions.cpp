// The blocks that one block dominates are entered only there. If they also have
// few exits, the flags inside hardly depend on the code outside, so the block
// can start a region. In the problem of the region above, one node with those
// exits stands for them all. In the region's own problem, a few empty nodes
// stand for the loop and the selection around it:
//
//      start -> H --> G --> entry .. the region ..
//               |^    |          |       |      |
//               ||    '--> X <---'       |      |      X: a later join
//               |'---------'<------------'      |      H: a continue
//               '--> B <------------------------'      B: a break
//
// The stand-ins are only a model. A choice that is made by them can be a poor
// one for the whole function, but never a wrong one.

#include "engine/SearchRegions.h"

#include "engine/graph/Dominators.h"

#include <algorithm>

namespace structurize::engine {

/// A join, a continue and a break.
static constexpr size_t MostExits = 3;
/// Deeper cycles are not told apart.
static constexpr unsigned DeepestCycle = 32;

SearchRegions::SearchRegions(const Problem &Input)
    : Input(Input), Dominators(dominatorTree(Input.Graph)),
      Cycles(Input.Graph, DeepestCycle), CycleSizes(Cycles.size()),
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

/// The choices in a small cycle bear on each other, so it stays in one piece.
bool SearchRegions::mayCut(Node Block) const {
  return Subtrees[Block].Exits.size() <= MostExits &&
         CycleSizes[Cycles.around(Block)] > SmallRegion;
}

/// A large subtree is cut off wherever it may be. Small ones stay with their
/// parent, unless there are so many of them as the cases of a wide switch.
void SearchRegions::summarize(Node Block) {
  Subtree &Whole = Subtrees[Block];
  Whole.Instructions = Input.Blocks[Block].Size;
  Whole.IsSensitive = Input.Blocks[Block].Lanes.isSensitive();
  Span<Node> Targets = Input.Graph.successors(Block);
  std::vector<Node> Exits(Targets.begin(), Targets.end());
  for (Node Child : Children.successors(Block)) {
    const Subtree &Part = Subtrees[Child];
    Exits.insert(Exits.end(), Part.Exits.begin(), Part.Exits.end());
    Whole.Blocks += Part.Blocks;
    Whole.Uncut += Part.IsCut ? 1 : Part.Uncut;
    Whole.Instructions += Part.Instructions;
    Whole.IsSensitive |= Part.IsSensitive;
  }
  if (Whole.Uncut > 2 * SmallRegion)
    for (Node Child : Children.successors(Block))
      if (Subtree &Part = Subtrees[Child];
          !Part.IsCut && Part.Uncut > 2 && mayCut(Child)) {
        Part.IsCut = true;
        Whole.Uncut -= Part.Uncut - 1;
      }

  // An exit that is high in the tree stays one for longest. So if few are left
  // of the highest, none of those that were forgotten is.
  auto IsHigher = [&](Node A, Node B) {
    return std::pair(Dominators.depth(A), A) <
           std::pair(Dominators.depth(B), B);
  };
  for (Node To : Exits) {
    if (To == Block || Dominators.depth(To) > Dominators.depth(Block))
      continue;
    auto At =
        std::lower_bound(Whole.Exits.begin(), Whole.Exits.end(), To, IsHigher);
    if (At == Whole.Exits.end() || *At != To)
      Whole.Exits.insert(At, To);
    if (Whole.Exits.size() > MostExits + 2)
      Whole.Exits.pop_back();
  }
  Whole.IsCut = Whole.Blocks > SmallRegion && mayCut(Block);
}

/// Leads from the first node to the entry, and gives each exit its node.
void SearchRegions::addSurroundings(Node Entry, RegionProblem &Into,
                                    std::vector<Arc> &Arcs) {
  auto AddAfter = [&](Node From) {
    Into.Alone.Blocks.add();
    Arcs.push_back({From, Into.BlockOf.add(NoNode)});
    return Arcs.back().To;
  };
  std::vector<Node> Exits = Subtrees[Entry].Exits;
  std::sort(Exits.begin(), Exits.end(),
            [&](Node A, Node B) { return Ranks[A] < Ranks[B]; });
  CycleIndex Around = Cycles.around(Entry);
  Node Header = Around == NoCycle ? FirstNode : AddAfter(FirstNode);
  Node Guard = AddAfter(Header);
  Arcs.push_back({Guard, LocalOf[Entry]});
  Node LastJoin = Guard;
  Node LastBreak = Header;
  for (Node Exit : Exits)
    if (!Cycles.contains(Around, Exit))
      LocalOf[Exit] = LastBreak = AddAfter(LastBreak);
    else if (Around == NoCycle || Ranks[Exit] > Ranks[Entry])
      LocalOf[Exit] = LastJoin = AddAfter(LastJoin);
    else
      LocalOf[Exit] = Header;
  if (Around != NoCycle && LastJoin != Guard)
    Arcs.push_back({LastJoin, Header});
}

BlockFacts SearchRegions::factsOfStandIn(Node Entry) const {
  const BlockFacts &First = Input.Blocks[Entry];
  BlockFacts Facts;
  Facts.Lanes.SeesOthers = Subtrees[Entry].IsSensitive;
  Facts.IsMeeting = First.IsMeeting;
  Facts.HasSelectablePhis = First.HasSelectablePhis;
  Facts.HasUndefinablePhis = First.HasUndefinablePhis;
  Facts.Size = Subtrees[Entry].Instructions;
  return Facts;
}

RegionProblem SearchRegions::extract(Node Entry) {
  RegionProblem Made;
  Made.Alone.Blocks.add();
  Made.BlockOf.add(NoNode);
  LocalOf[Entry] = Made.BlockOf.add(Entry);
  for (Node Next(1); Next < Made.BlockOf.size(); ++Next)
    if (Node Block = Made.BlockOf[Next]; entryOf(Block) == Entry)
      for (Node Child : Children.successors(Block))
        LocalOf[Child] = Made.BlockOf.add(Child);
  IndexRange<Node> Members = Made.BlockOf.keys().withoutFirst();
  Made.Alone.Blocks.resize(Made.BlockOf.size());
  std::vector<Arc> Arcs;
  addSurroundings(Entry, Made, Arcs);

  for (Node Member : Members) {
    Node Block = Made.BlockOf[Member];
    BlockFacts &Facts = Made.Alone.Blocks[Member];
    bool IsInside = entryOf(Block) == Entry;
    Facts = IsInside ? Input.Blocks[Block] : factsOfStandIn(Block);
    for (Node To : IsInside ? Input.Graph.successors(Block)
                            : Span<Node>(Subtrees[Block].Exits))
      Arcs.push_back({Member, LocalOf[To]});
    for (Node *Named :
         {&Facts.Hint.Merge, &Facts.Hint.Continue, &Facts.Lanes.UniformSince,
          &Facts.Lanes.PerhapsUniformSince})
      if (*Named != NoNode)
        *Named = LocalOf[*Named];
  }
  Made.Alone.Graph = Digraph(Made.BlockOf.size(), Arcs);

  for (Node Member : Members)
    LocalOf[Made.BlockOf[Member]] = NoNode;
  for (Node Exit : Subtrees[Entry].Exits)
    LocalOf[Exit] = NoNode;
  return Made;
}

} // namespace structurize::engine
