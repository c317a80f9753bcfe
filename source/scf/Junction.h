// A block that takes jumps for several targets, and sends each on to its own.

#ifndef STRUCTURIZE_SCF_JUNCTION_H
#define STRUCTURIZE_SCF_JUNCTION_H

#include "apply/Slots.h"
#include "scf/ScfTarget.h"

namespace structurize {

class Junction {
public:
  /// The block stands before the first of Targets, which must be distinct.
  Junction(ScfTarget &Target, ArrayRef<Block *> Targets);

  Block *block() const { return Own; }
  /// The jump to the junction that does what Edge does.
  Jump route(const Jump &Edge);

private:
  SlotTable Slots;
  SmallVector<Slot> Shared;
  /// Empty if there is one target.
  DenseMap<Block *, Value> Flags;
  Block *Own;
};

} // namespace structurize

#endif
