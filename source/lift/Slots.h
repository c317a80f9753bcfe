// A slot is an argument of an added block, in which an operand travels on
// towards the block that it is meant for. A lane is bound for only one block at
// a time, so different blocks can share their slots. The nth argument of each
// type takes the same slot in all of them:
//
//      A(i32, f32)      takes the slots 0 and 1
//      B(f32, f32)      takes the slots 1 and 2
//
// A block on the way to both then has three arguments instead of four. An edge
// that is bound for A passes an unused value in slot 2. The target can keep
// arguments of one type apart; see TargetInterface::slotGroupOf.

#ifndef STRUCTURIZE_LIFT_SLOTS_H
#define STRUCTURIZE_LIFT_SLOTS_H

#include "lift/TargetInterface.h"

namespace structurize {

using Slot = Index<struct SlotTag>;
/// The value in each of some slots, in ascending order of the slots.
using SlotValues = SmallVector<std::pair<Slot, Value>, 4>;

class SlotTable {
public:
  explicit SlotTable(TargetInterface &Target) : Target(Target) {}

  /// Returns the slot of each argument of B. No two of them are the same.
  SmallVector<Slot, 4> slotsOf(Block *B);

  /// Puts the operands of an edge into its target's slots.
  SlotValues fill(const Jump &Edge);

  /// Appends to Into the value that From has in each of Slots, or an unused
  /// value where it has none.
  void read(const SlotValues &From, ArrayRef<Slot> Slots,
            SmallVectorImpl<Value> &Into);

  /// Returns the union of First and Second. A slot that is in both gets the
  /// result of Choose for its two values.
  static SlotValues combine(ArrayRef<std::pair<Slot, Value>> First,
                            ArrayRef<std::pair<Slot, Value>> Second,
                            function_ref<Value(Value, Value)> Choose);

  /// Sorts Slots, drops repeats, and gives Join an argument for each. Returns
  /// those arguments.
  SlotValues addArguments(Block *Join, SmallVectorImpl<Slot> &Slots);
  /// Gives a multiplexer the argument for its flag.
  Value addFlag(Block *Multiplexer, Type FlagType);
  /// Starts a round of multiplexers. Such a multiplexer may lead to one from an
  /// earlier round, and then carries that one's flag as well as its own. So the
  /// flags that are added from here on get new slots.
  void startRound();

private:
  /// The slots of one type and group.
  struct SlotPool {
    SmallVector<Slot, 4> Slots;
    /// The last call of slotsOf that drew on this pool, and how many slots it
    /// took. The stamp saves resetting every pool for each call.
    size_t Stamp = 0;
    unsigned NumTaken = 0;
  };

  Slot nextSlot(BlockArgument Argument);

  TargetInterface &Target;
  Table<Slot, Type> Types;
  DenseMap<std::pair<Type, uint32_t>, SlotPool> Pools;
  /// An argument that was added for a slot or a flag keeps that slot.
  DenseMap<Value, Slot> SlotOfAddedArgument;
  /// The slots for the flags of this round, and how many flags it has so far.
  SmallVector<Slot> FlagSlots;
  size_t NumFlags = 0;
  /// Counts the calls of slotsOf.
  size_t Stamp = 0;
};

} // namespace structurize

#endif
