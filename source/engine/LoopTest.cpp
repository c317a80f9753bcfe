// Scans a loop's range of the outline for the jumps that leave it.

#include "engine/LoopTest.h"

namespace structurize::engine {

Position findLastLeaving(const Outline &Layout, Position Loop) {
  assert(Layout[Loop].Kind == ScopeKind::Loop && "needs a loop's position");
  Position End = Layout[Loop].ConstructEnd;
  for (Position Pos : IndexRange<Position>(Loop, End).backwards())
    for (Position To : Layout[Pos].Successors)
      if (To >= End)
        return Pos;
  return Loop;
}

Position findAfterTest(const Outline &Layout, Position Loop,
                       Position LastLeaving) {
  assert(Layout[Loop].Kind == ScopeKind::Loop && "needs a loop's position");
  // The latch is directly in the loop and comes last, so this ends there at the
  // latest.
  Position Next = LastLeaving + 1;
  while (Layout[Next].Loop != Loop)
    ++Next;
  for (Position Pos : IndexRange<Position>(Loop, Next))
    for (Position To : Layout[Pos].Successors)
      if (To > Next && To < Layout[Loop].ConstructEnd)
        return NoPosition;
  return Next;
}

} // namespace structurize::engine
