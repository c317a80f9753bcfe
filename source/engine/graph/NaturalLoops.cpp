// Finds natural loops as in Tarjan, "Testing Flow Graph Reducibility" (1974).
// Inner loops come first and shrink to their headers, so that each arc is
// followed once.
//
//      a -> b -> c -> d      =>      a -> b -> d      =>      a
//      ^    ^----'    |              ^---------'
//      '--------------'

#include "engine/graph/NaturalLoops.h"

#include <algorithm>

namespace structurize {

NaturalLoops::NaturalLoops(const Digraph &Graph)
    : Headers(1, NoNode), Innermost(Graph.size(), NoLoop) {
  Table<Node, Node> ShrunkTo(Graph.size());
  for (Node N : Graph.nodes()) {
    ShrunkTo[N] = N;
    Span<Node> From = Graph.predecessors(N);
    if (std::any_of(From.begin(), From.end(), [&](Node P) { return P >= N; }))
      Innermost[N] = Headers.add(N);
  }

  auto Find = [&](Node N) {
    while (ShrunkTo[N] != N)
      N = ShrunkTo[N] = ShrunkTo[ShrunkTo[N]];
    return N;
  };
  std::vector<Node> Work;
  auto AddPredecessors = [&](Node N) {
    Span<Node> From = Graph.predecessors(N);
    Work.insert(Work.end(), From.begin(), From.end());
  };
  Table<NaturalLoop, NaturalLoop> Parents(size(), NoLoop);
  Heights = Table<NaturalLoop, unsigned>(size(), 1);
  for (NaturalLoop L : loops().backwards()) {
    AddPredecessors(Headers[L]);
    while (!Work.empty()) {
      Node N = Find(Work.back());
      Work.pop_back();
      if (N <= Headers[L])
        continue;
      ShrunkTo[N] = Headers[L];
      if (isHeader(N)) {
        Parents[Innermost[N]] = L;
        Heights[L] = std::max(Heights[L], Heights[Innermost[N]] + 1);
      } else {
        Innermost[N] = L;
      }
      AddPredecessors(N);
    }
  }

  Nest.addRoot(NoLoop);
  for (NaturalLoop L : loops())
    Nest.add(L, Parents[L]);
}

} // namespace structurize
