// Gives each scope its position, and turns its links into positions.

#include "engine/Outline.h"

#include <algorithm>

namespace structurize::engine {

Outline layOut(ScopeTree Nested) {
  const Table<ScopeIndex, Scope> Sources = std::move(Nested.Scopes);
  Table<ScopeIndex, Position> PositionOf(Sources.size());
  Outline Layout(Sources.size());
  // Parents come first, so each scope has its position by the time it is
  // visited, and hands out those of its children.
  for (ScopeIndex Source : Sources.keys()) {
    Position Next = PositionOf[Source] + 1;
    OutlineScope &Placed = Layout[PositionOf[Source]];
    static_cast<ScopeFacts &>(Placed) = Sources[Source];
    Placed.ConstructEnd = Next;
    for (ScopeIndex Child : Sources[Source].Children) {
      PositionOf[Child] = Next;
      if (Sources[Child].WrappedBy != Wrapper::None)
        Placed.WrapperEnds.push_back(Next);
      ScopeRole Role = Sources[Child].Role;
      if (Role == ScopeRole::Continue || Role == ScopeRole::Latch)
        Placed.Continue = std::min(Placed.Continue, Next);
      Next = Next + Sources[Child].Size;
      if (Role != ScopeRole::Follow)
        Placed.ConstructEnd = Next;
    }
    Placed.End = Next;
  }

  auto Translate = [&](ScopeIndex Link) {
    return Link == NoScope ? NoPosition : PositionOf[Link];
  };
  for (ScopeIndex Source : Sources.keys()) {
    Position Pos = PositionOf[Source];
    OutlineScope &Placed = Layout[Pos];
    Placed.Loop = Translate(Sources[Source].Loop);
    Placed.FallsInto = Translate(Sources[Source].FallsInto);
    Placed.NearestEscape = Translate(Sources[Source].NearestEscape);
    Placed.Successors.reserve(Sources[Source].Successors.size());
    for (ScopeIndex Successor : Sources[Source].Successors) {
      Position To = PositionOf[Successor];
      assert(To > Pos && "every jump goes to a later position");
      Placed.Successors.push_back(To);
      Layout[To].LastPredecessor = std::max(Layout[To].LastPredecessor, Pos);
    }
  }
  return Layout;
}

} // namespace structurize::engine
