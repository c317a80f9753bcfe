// The marks carry the number of their search, so that none has to be cleared
// and a search takes time for its live range alone.

#include "target/spirv/repair/Liveness.h"

namespace structurize {

bool Liveness::compute(ArrayRef<Node> Readers, ArrayRef<Node> Writers) {
  ++SearchNumber;
  LiveOut.clear();
  grantStepsForUses(Steps, Readers.size());
  for (Node N : Writers)
    Marks[N].Writes = SearchNumber;
  auto MarkLiveIn = [&](Node N) {
    if (std::exchange(Marks[N].LiveIn, SearchNumber) == SearchNumber)
      return true;
    if (!Steps.spend(Graph.predecessors(N).size()))
      return false;
    for (Node From : Graph.predecessors(N))
      if (std::exchange(Marks[From].LiveOut, SearchNumber) != SearchNumber)
        LiveOut.push_back(From);
    return true;
  };
  if (!llvm::all_of(Readers, MarkLiveIn))
    return false;
  for (size_t Next = 0; Next < LiveOut.size(); ++Next)
    if (Node N = LiveOut[Next];
        Marks[N].Writes != SearchNumber && !MarkLiveIn(N))
      return false;
  return true;
}

void Liveness::forEachLiveOutRange(function_ref<void(Node, Node)> Visit) const {
  for (Node First : LiveOut) {
    if (First != FirstNode && isLiveOut(First - 1))
      continue;
    Node Last = First;
    while (isLiveOut(Last + 1))
      ++Last;
    Visit(First, Last);
  }
}

} // namespace structurize
