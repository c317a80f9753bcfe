// Gives each scope its position, and turns its links into positions.

#include "engine/Outline.h"

#include <algorithm>

namespace structurize::engine {

Outline layOut(ScopeTree Scopes) {
  const Table<ScopeIndex, Scope> All = std::move(Scopes.Scopes);
  Table<ScopeIndex, Position> PositionOf(All.size());
  Outline Items(All.size());
  for (ScopeIndex Own : All.keys()) {
    Position Next = PositionOf[Own] + 1;
    Item &Placed = Items[PositionOf[Own]];
    static_cast<ScopeFacts &>(Placed) = All[Own];
    Placed.ConstructEnd = Next;
    for (ScopeIndex Child : All[Own].Children) {
      PositionOf[Child] = Next;
      if (All[Child].WrappedBy != Wrapper::None)
        Placed.Wrapped.push_back(Next);
      Role As = All[Child].As;
      if (As == Role::Continue || As == Role::Latch)
        Placed.Continue = std::min(Placed.Continue, Next);
      Next = Next + All[Child].Size;
      if (As != Role::Follow)
        Placed.ConstructEnd = Next;
    }
    Placed.End = Next;
  }

  auto Translate = [&](ScopeIndex Link) {
    return Link == NoScope ? Nowhere : PositionOf[Link];
  };
  for (ScopeIndex Own : All.keys()) {
    Position At = PositionOf[Own];
    Item &Placed = Items[At];
    Placed.Loop = Translate(All[Own].Loop);
    Placed.FallsInto = Translate(All[Own].FallsInto);
    Placed.NearestEscape = Translate(All[Own].NearestEscape);
    Placed.Successors.reserve(All[Own].Successors.size());
    for (ScopeIndex Successor : All[Own].Successors) {
      Position To = PositionOf[Successor];
      assert(To > At && "every jump goes to a later position");
      Placed.Successors.push_back(To);
      Items[To].LastPredecessor = std::max(Items[To].LastPredecessor, At);
    }
  }
  return Items;
}

} // namespace structurize::engine
