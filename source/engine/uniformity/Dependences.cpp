// Spreads each level of divergence to all that depends on it. The higher level
// goes first, so a quantity that has been raised is final.
//
// The search is breadth-first, so that it reaches the phis of a block together.
// Following one value at a time through a large function would miss the cache
// at every step.

#include "engine/uniformity/Dependences.h"

namespace structurize {

void Dependences::solve() {
  Digraph Users(Levels.size(), Arcs);
  for (Divergence Level :
       {Divergence::BetweenLanes, Divergence::BetweenSubgroups}) {
    std::vector<Quantity> Queue;
    for (Quantity Source : Levels.keys())
      if (Levels[Source] == Level)
        Queue.push_back(Source);
    for (size_t Next = 0; Next < Queue.size(); ++Next)
      for (Node Number : Users.successors(Node(uint32_t(Queue[Next]))))
        if (Quantity User{uint32_t(Number)}; Levels[User] < Level) {
          Levels[User] = Level;
          Queue.push_back(User);
        }
  }
}

} // namespace structurize
