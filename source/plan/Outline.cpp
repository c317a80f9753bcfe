#include "plan/Outline.h"

namespace structurize {

std::vector<Item> layOut(ScopeTree Scopes) {
  std::vector<Position> PositionOf(Scopes.Scopes.size());
  std::vector<Item> Items(Scopes.Scopes.size());
  for (auto [Index, Own] : llvm::enumerate(Scopes.Scopes)) {
    Position Next = PositionOf[Index] + 1;
    Item &Placed = Items[PositionOf[Index]];
    Placed.ConstructEnd = Next;
    for (Node Child : Own.Children) {
      PositionOf[Child] = Next;
      Next += Scopes.Scopes[Child].Size;
      if (Scopes.Scopes[Child].As != Role::Follow)
        Placed.ConstructEnd = Next;
    }
    Placed.End = Next;
    static_cast<Scope &>(Placed) = std::move(Own);
  }

  auto Translate = [&](Node &Link) {
    if (Link != NoNode)
      Link = PositionOf[Link];
  };
  for (auto [At, Placed] : llvm::enumerate(Items)) {
    for (Node *Link : {&Placed.Loop, &Placed.Feeder, &Placed.FallsInto,
                       &Placed.NearestEscape})
      Translate(*Link);
    llvm::for_each(Placed.Children, Translate);
    llvm::for_each(Placed.Successors, Translate);
    for (Position To : Placed.Successors)
      Items[To].LastPredecessor = At;
  }
  return Items;
}

} // namespace structurize
