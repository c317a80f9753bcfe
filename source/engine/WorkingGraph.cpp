// Brings any graph into the form that the engine's steps rely on, and
// translates between the two numberings.

#include "engine/WorkingGraph.h"

namespace structurize::engine {

WorkingGraph::WorkingGraph(const Problem &Input)
    : Input(Input), Facts(Input.Blocks), HintOwner(Facts.size(), NoNode),
      AddedFor(Facts.size()) {
  assert(Facts.size() != 0 && "a function needs a block");
  assert(Facts.size() == Input.Graph.size() && "each block needs its facts");
  Keys.reserve(Facts.size());
  for (Node Block : Facts.keys())
    Keys.add({Block, 0});
  std::vector<Arc> Arcs;
  Arcs.reserve(Input.Graph.arcCount() + 1);
  // The latest node with an arc to each node, by which repeated arcs are seen.
  Table<Node, Node> LastSource(Facts.size(), NoNode);
  for (Node From : reversePostorder(Input.Graph)) {
    size_t FirstArc = Arcs.size();
    for (Node To : Input.Graph.successors(From))
      if (std::exchange(LastSource[To], From) != From)
        Arcs.push_back({From, To});
    Facts[From].IsSwitch |= Arcs.size() - FirstArc > 2;
    Facts[From].IsSwitch &= Arcs.size() != FirstArc;
    if (Facts[From].Hint.Type != MergeHint::Kind::None)
      HintOwner[From] = From;
  }
  // The first block cannot head a loop, so a branch to it needs a new start.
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
  Table<Node, Node> NumberOf(Facts.size(), NoNode);
  for (Node Name : Order)
    OrderedKeys[NumberOf[Name] = Names.add(Name)] = Keys[Name];
  Ordered.Blocks.reserve(Order.size());
  for (Node Name : Order) {
    BlockFacts Renumbered = Facts[Name];
    for (Node *Reference : {&Renumbered.Hint.Merge, &Renumbered.Hint.Continue,
                            &Renumbered.Lanes.UniformSince,
                            &Renumbered.Lanes.PerhapsUniformSince})
      if (*Reference != NoNode)
        *Reference = NumberOf[*Reference];
    Ordered.Blocks.add(Renumbered);
  }
}

Node WorkingGraph::addNode(const BlockFacts &NewFacts, Node Origin) {
  Node Block = Keys[Origin].first;
  Keys.add({Block, ++AddedFor[Block]});
  HintOwner.add(NoNode);
  return Facts.add(NewFacts);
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

void WorkingGraph::commit(Round Finished, Span<Arc> Arcs) {
  assert(!Finished.Multiplexers.empty() && "a round needs a multiplexer");
  Result.Graph = Digraph(Facts.size(), Arcs);
  Result.Rounds.push_back(std::move(Finished));
  order();
}

void WorkingGraph::addDoubt(Doubt::Cause Reason, Node Block) {
  assert(!isAdded(Block) && "only the input's blocks have operations");
  Result.Doubts.push_back({Reason, Names[Block]});
}

void WorkingGraph::doubtFirst(Doubt::Cause Reason, Span<Node> Blocks) {
  for (Node Block : Blocks)
    if (Ordered.Blocks[Block].Lanes.isSensitive())
      return addDoubt(Reason, Block);
}

void WorkingGraph::noteDissolved(Span<Node> Blocks) {
  for (Node Block : Blocks)
    Result.DissolvesLoop |=
        Ordered.Blocks[Block].Hint.declares(MergeHint::Kind::Loop);
}

Plan WorkingGraph::finish(PlannedBlocks Blocks) {
  auto Rename = [&](Node &N) { N = N == NoNode ? NoNode : Names[N]; };
  for (PlannedBlock &Block : Blocks) {
    Rename(Block.CodeOf);
    Rename(Block.BranchOf);
    if (Block.HintOf != NoNode)
      Block.HintOf = HintOwner[Names[Block.HintOf]];
    for (Edge &Out : Block.Edges)
      Rename(Out.Destination);
  }
  Result.Blocks = std::move(Blocks);
  return std::move(Result);
}

} // namespace structurize::engine
