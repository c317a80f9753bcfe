// Spreads each level of divergence to all that depends on it. The higher level
// goes first, so a quantity that has been reached is final and is visited once.

#include "engine/uniformity/Dependences.h"

namespace structurize {

void Dependences::solve() {
  Digraph Users(Levels.size(), Arcs);
  NodeSet Reached(Levels.size());
  for (Divergence Level :
       {Divergence::BetweenLanes, Divergence::BetweenSubgroups})
    for (Quantity Source : Levels.keys())
      if (Levels[Source] == Level)
        searchDepthFirst(
            Users, Node(uint32_t(Source)), Reached,
            [&](Node User, Node) { Levels[Quantity(uint32_t(User))] = Level; },
            [](Node) {});
}

} // namespace structurize
