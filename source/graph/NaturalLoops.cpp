#include "graph/NaturalLoops.h"

#include <numeric>

namespace structurize {

NaturalLoops::NaturalLoops(const Digraph &Graph)
    : Headers{NoNode}, Innermost(Graph.size(), NoLoop) {
  for (Node N : llvm::seq(Graph.size()))
    if (llvm::any_of(Graph.predecessors(N), [&](Node P) { return P >= N; })) {
      Innermost[N] = Headers.size();
      Headers.push_back(N);
    }

  // Inner loops come first and shrink to their headers, so that each arc is
  // followed once.
  std::vector<Node> ShrunkTo(Graph.size());
  std::iota(ShrunkTo.begin(), ShrunkTo.end(), 0);
  auto Find = [&](Node N) {
    while (ShrunkTo[N] != N)
      N = ShrunkTo[N] = ShrunkTo[ShrunkTo[N]];
    return N;
  };
  std::vector<LoopIndex> Parents(size(), NoLoop);
  Heights.assign(size(), 1);
  for (LoopIndex L = size() - 1; L != NoLoop; --L) {
    SmallVector<Node> Work(Graph.predecessors(Headers[L]));
    while (!Work.empty()) {
      Node N = Find(Work.pop_back_val());
      if (N <= Headers[L])
        continue;
      ShrunkTo[N] = Headers[L];
      if (isHeader(N)) {
        Parents[Innermost[N]] = L;
        Heights[L] = std::max(Heights[L], Heights[Innermost[N]] + 1);
      } else {
        Innermost[N] = L;
      }
      llvm::append_range(Work, Graph.predecessors(N));
    }
  }

  Nest.addRoot(NoLoop);
  for (LoopIndex L = 1; L < size(); ++L)
    Nest.add(L, Parents[L]);
}

} // namespace structurize
