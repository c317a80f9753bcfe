// The marks carry the number of their search, so that none has to be cleared
// and a search takes time for its live range alone.

#include "repair/Liveness.h"

namespace structurize {

bool Liveness::follow(ArrayRef<Node> Readers, ArrayRef<Node> Writers) {
  ++Search;
  LiveOut.clear();
  Cap.earn(Readers.size());
  for (Node N : Writers)
    Marks[N].Writes = Search;
  auto MarkLiveIn = [&](Node N) {
    if (std::exchange(Marks[N].LiveIn, Search) == Search)
      return true;
    if (!Cap.spend(Graph.predecessors(N).size()))
      return false;
    for (Node From : Graph.predecessors(N))
      if (std::exchange(Marks[From].LiveOut, Search) != Search)
        LiveOut.push_back(From);
    return true;
  };
  if (!llvm::all_of(Readers, MarkLiveIn))
    return false;
  for (size_t Next = 0; Next < LiveOut.size(); ++Next)
    if (Node N = LiveOut[Next]; Marks[N].Writes != Search && !MarkLiveIn(N))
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
