// An edge multiplexer is a block that takes the edges into several
// destinations, and sends each lane on to its own. The name is that of MLIR's
// CFGToSCF.cpp.
//
//      P       Q            P          Q
//      |x      |y            \ 0, x   / 1, y
//      v       v     =>       v      v
//     A(a)    B(b)          M(flag, slot) --slot--> A(a) or B(b)
//
// Each edge passes a flag that names its old destination, and its operands in
// slots. A lane is bound for one destination, so they can share the slots.

#ifndef STRUCTURIZE_LIFT_EDGEMULTIPLEXER_H
#define STRUCTURIZE_LIFT_EDGEMULTIPLEXER_H

#include "lift/Slots.h"

namespace structurize {

/// Its blocks are put before the first destination. The destinations must be
/// distinct. No edge is changed: the caller replaces them with route().
class EdgeMultiplexer {
public:
  /// Gives the nth destination the flag n. The flag is tested by a chain of
  /// blocks, each of which singles out the next CasesPerTest destinations. The
  /// last destination takes the lanes that are left.
  EdgeMultiplexer(TargetInterface &Target, SlotTable &Slots,
                  ArrayRef<Block *> Destinations,
                  ArrayRef<uint32_t> CasesPerTest);

  /// Makes one block with the cheapest flag: none for one destination, and a
  /// boolean for two.
  EdgeMultiplexer(TargetInterface &Target, SlotTable &Slots,
                  ArrayRef<Block *> Destinations);

  Block *entry() const { return Tests.front(); }
  ArrayRef<Block *> tests() const { return Tests; }
  /// Returns the flag that names Destination, or null if there is no flag.
  Value flagFor(Block *Destination) const { return Flags.lookup(Destination); }

  /// Returns the jump to the multiplexer that does what Edge does. Edge must go
  /// to one of the destinations.
  Jump route(const Jump &Edge);

private:
  void createTests(ArrayRef<Block *> Destinations, size_t Count);
  Jumps addArguments(ArrayRef<Block *> Destinations,
                     ArrayRef<Value> FlagValues);

  TargetInterface &Target;
  SlotTable &Slots;
  SmallVector<Block *, 1> Tests;
  /// The slot of each argument of the entry, after the flag.
  SmallVector<Slot> SharedSlots;
  DenseMap<Block *, Value> Flags;
};

} // namespace structurize

#endif
