#include "engine/Problems.h"

namespace structurize::test {

using namespace engine;

Problem problemOf(const Graph &Targets) {
  Problem Input;
  std::vector<Arc> Arcs;
  for (const std::vector<uint32_t> &Successors : Targets) {
    Node From = Input.Blocks.add();
    for (uint32_t To : Successors)
      Arcs.push_back({From, Node(To)});
    Input.Blocks[From].IsSwitch = Successors.size() > 2;
    Input.Blocks[From].MayFold = Successors.size() == 2;
  }
  Input.Graph = Digraph(Targets.size(), Arcs);
  return Input;
}

ArcFrequencies
trafficOfChain(uint32_t Pieces,
               const std::function<ArcFrequencies(const Graph &)> &OfPiece) {
  ArcFrequencies OfChain;
  // The first two blocks of a chain, and its last, belong to no piece.
  for (uint32_t Seed = 0, Offset = 0; Seed < Pieces; ++Seed) {
    Graph Piece = chainOfRandomGraphs(Seed, 1, Chain::Straight);
    for (auto [Ends, Count] : OfPiece(Piece))
      if (Ends.first >= 2)
        OfChain[{Ends.first + Offset, Ends.second + Offset}] = Count;
    Offset += Piece.size() - 3;
  }
  return OfChain;
}

} // namespace structurize::test
