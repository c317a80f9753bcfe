// Brings any graph into the form that the engine's steps rely on, and
// translates between the two numberings.

#include "engine/WorkingGraph.h"

#include "engine/graph/Dominators.h"

namespace structurize::engine {

WorkingGraph::WorkingGraph(const Problem &Input)
    : Input(Input), Facts(Input.Blocks), HintOwner(Facts.size(), NoNode),
      AddedFor(Facts.size()) {
  assert(Facts.size() != 0 && Facts.size() == Input.Graph.size());
  Keys.reserve(Facts.size());
  for (Node Block : Facts.keys())
    Keys.add({Block, 0});
  std::vector<Arc> Arcs;
  Arcs.reserve(Input.Graph.arcCount() + 1);
  Table<Node, Node> LastSource(Facts.size(), NoNode);
  for (Node From : reversePostorder(Input.Graph)) {
    size_t Before = Arcs.size();
    for (Node To : Input.Graph.successors(From))
      if (std::exchange(LastSource[To], From) != From)
        Arcs.push_back({From, To});
    Facts[From].IsSwitch |= Arcs.size() - Before > 2;
    Facts[From].IsSwitch &= Arcs.size() != Before;
    if (Facts[From].Hint.Is != MergeHint::Kind::None)
      HintOwner[From] = From;
  }
  if (LastSource[FirstNode] != NoNode) {
    Result.Entry = addNode({}, FirstNode);
    Arcs.push_back({Result.Entry, FirstNode});
  }
  Result.Graph = Digraph(Facts.size(), Arcs);
  order();
}

void WorkingGraph::order() {
  std::vector<Node> Order = reversePostorder(Result.Graph, Result.Entry);
  Ordered = {renumber(Result.Graph, Order), {}};
  Names = {};
  OrderedKeys = Table<Node, NodeKey>(Order.size());
  Table<Node, Node> InOrder(Facts.size(), NoNode);
  for (Node Name : Order)
    OrderedKeys[InOrder[Name] = Names.add(Name)] = Keys[Name];
  Ordered.Blocks.reserve(Order.size());
  for (Node Name : Order) {
    BlockFacts Own = Facts[Name];
    Own.Size += Name < Growth.size() ? Growth[Name] : 0;
    for (Node *Named :
         {&Own.Hint.Merge, &Own.Hint.Continue, &Own.Lanes.UniformSince,
          &Own.Lanes.PerhapsUniformSince})
      if (*Named != NoNode)
        *Named = InOrder[*Named];
    Ordered.Blocks.add(Own);
  }
}

Node WorkingGraph::addNode(const BlockFacts &Own, Node For) {
  Node Block = Keys[For].first;
  Keys.add({Block, ++AddedFor[Block]});
  HintOwner.add(NoNode);
  return Facts.add(Own);
}

void WorkingGraph::moveHint(Node From, Node To) {
  MergeHint Moved = std::exchange(Facts[From].Hint, {});
  Node Owner = std::exchange(HintOwner[From], NoNode);
  if (HintOwner[To] != NoNode)
    return;
  Moved.NamesBlocks = false;
  Facts[To].Hint = Moved;
  HintOwner[To] = Owner;
}

void WorkingGraph::commit(Round Done, Span<Arc> Arcs) {
  Result.Graph = Digraph(Facts.size(), Arcs);
  if (Done.BreaksDominance && Input.GrowthUnder) {
    Tree Dominators = dominatorTree(Result.Graph, Result.Entry);
    Growth = Input.GrowthUnder([&](Node Above, Node Below) {
      return Dominators.encloses(Above, Below);
    });
  }
  Result.Rounds.push_back(std::move(Done));
  order();
}

void WorkingGraph::warn(Warning::Cause Why, Node Block) {
  assert(!isAdded(Block) && "only the input's blocks have operations");
  Result.Warnings.push_back({Why, Names[Block]});
}

void WorkingGraph::warnAboutFirst(Warning::Cause Why, Span<Node> Blocks) {
  for (Node Block : Blocks)
    if (Ordered.Blocks[Block].Lanes.isSensitive())
      return warn(Why, Block);
}

void WorkingGraph::noteDissolved(Span<Node> Blocks) {
  for (Node Block : Blocks)
    Result.DissolvesLoop |=
        Ordered.Blocks[Block].Hint.declares(MergeHint::Kind::Loop);
}

Plan WorkingGraph::finish(PlannedBlocks Blocks) {
  auto Rename = [&](Node &N) { N = N == NoNode ? NoNode : Names[N]; };
  for (PlannedBlock &Own : Blocks) {
    Rename(Own.CodeOf);
    Rename(Own.BranchOf);
    if (Own.HintOf != NoNode)
      Own.HintOf = HintOwner[Names[Own.HintOf]];
    for (Edge &Out : Own.Edges)
      Rename(Out.Destination);
  }
  Result.Blocks = std::move(Blocks);
  return std::move(Result);
}

} // namespace structurize::engine
