// Scans a loop's range of the outline for the jumps that leave it.

#include "engine/LoopTest.h"

namespace structurize::engine {

Position findLastLeaving(const Outline &Items, Position Loop) {
  Position End = Items[Loop].ConstructEnd;
  for (Position At : IndexRange<Position>(Loop, End).backwards())
    for (Position To : Items[At].Successors)
      if (To >= End)
        return At;
  return Loop;
}

Position findAfterTest(const Outline &Items, Position Loop,
                       Position LastLeaving) {
  // The latch stops this.
  Position Next = LastLeaving + 1;
  while (Items[Next].Loop != Loop)
    ++Next;
  for (Position At : IndexRange<Position>(Loop, Next))
    for (Position To : Items[At].Successors)
      if (To > Next && To < Items[Loop].ConstructEnd)
        return Nowhere;
  return Next;
}

} // namespace structurize::engine
