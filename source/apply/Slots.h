// The block arguments in which operands travel to their block. A lane is bound
// for one block, so blocks can share them: the nth argument of each type and
// group takes the same slot in all.

#ifndef STRUCTURIZE_APPLY_SLOTS_H
#define STRUCTURIZE_APPLY_SLOTS_H

#include "apply/TargetInterface.h"

namespace structurize {

using Slot = Index<struct SlotTag>;
/// In ascending order of slots.
using SlotValues = SmallVector<std::pair<Slot, Value>, 4>;

class SlotTable {
public:
  explicit SlotTable(TargetInterface &Target) : Target(Target) {}

  /// The slot of each argument of the block.
  SmallVector<Slot, 4> slotsOf(Block *Own);

  /// Puts the operands of an edge into its target's slots.
  SlotValues fill(const Jump &Edge);

  /// Appends the value in each of Slots, or one that is never read.
  void read(const SlotValues &From, ArrayRef<Slot> Slots,
            SmallVectorImpl<Value> &Into);

  /// The slots of both, with what Choose makes of two values in one.
  static SlotValues combine(ArrayRef<std::pair<Slot, Value>> First,
                            ArrayRef<std::pair<Slot, Value>> Second,
                            function_ref<Value(Value, Value)> Choose);

  /// Sorts Slots, drops repeats, and gives Join an argument for each.
  SlotValues addArguments(Block *Join, SmallVectorImpl<Slot> &Slots);
  /// Gives a multiplexer the argument for its flag.
  Value addFlag(Block *Multiplexer);
  /// A multiplexer carries the flags of those from earlier rounds that it leads
  /// to, so the flags from here on get other slots.
  void startRound();

private:
  /// The slots of one type and group.
  struct Row {
    SmallVector<Slot, 4> Slots;
    /// How many of them the block of this visit has taken.
    size_t Visit = 0;
    unsigned Taken = 0;
  };

  Slot nextSlot(BlockArgument Argument);

  TargetInterface &Target;
  Table<Slot, Type> Types;
  DenseMap<std::pair<Type, uint32_t>, Row> Rows;
  /// Those of the arguments that were added here.
  DenseMap<Value, Slot> Added;
  /// Of this round.
  SmallVector<Slot> FlagSlots;
  size_t Flags = 0;
  size_t Visit = 0;
};

} // namespace structurize

#endif
