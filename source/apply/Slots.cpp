// Assigns slots, and moves operands into and out of them.

#include "apply/Slots.h"

namespace structurize {

SmallVector<Slot, 4> SlotTable::slotsOf(Block *Own) {
  SmallVector<Slot, 4> Slots;
  ++Visit;
  for (BlockArgument Argument : Own->getArguments())
    Slots.push_back(nextSlot(Argument));
  return Slots;
}

Slot SlotTable::nextSlot(BlockArgument Argument) {
  if (auto Known = Added.find(Argument); Known != Added.end())
    return Known->second;
  Type T = Argument.getType();
  Row &Own = Rows[{T, Target.slotGroupOf(Argument)}];
  if (std::exchange(Own.Visit, Visit) != Visit)
    Own.Taken = 0;
  if (Own.Taken == Own.Slots.size())
    Own.Slots.push_back(Types.add(T));
  return Own.Slots[Own.Taken++];
}

SlotValues SlotTable::fill(const Jump &Edge) {
  SlotValues Filled;
  for (auto [Own, Argument] : llvm::zip(slotsOf(Edge.Target), Edge.Arguments))
    Filled.emplace_back(Own, Argument);
  if (!llvm::is_sorted(Filled, llvm::less_first()))
    llvm::sort(Filled, llvm::less_first());
  return Filled;
}

void SlotTable::read(const SlotValues &From, ArrayRef<Slot> Slots,
                     SmallVectorImpl<Value> &Into) {
  for (Slot Wanted : Slots) {
    const auto *Found = llvm::partition_point(
        From, [&](const auto &Held) { return Held.first < Wanted; });
    Into.push_back(Found != From.end() && Found->first == Wanted
                       ? Found->second
                       : Target.unused(Types[Wanted]));
  }
}

SlotValues SlotTable::combine(ArrayRef<std::pair<Slot, Value>> First,
                              ArrayRef<std::pair<Slot, Value>> Second,
                              function_ref<Value(Value, Value)> Choose) {
  SlotValues Both;
  for (auto [Own, Held] : First) {
    while (!Second.empty() && Second.front().first < Own)
      Both.push_back(Second.consume_front());
    bool IsShared = !Second.empty() && Second.front().first == Own;
    Both.emplace_back(
        Own, IsShared ? Choose(Held, Second.consume_front().second) : Held);
  }
  llvm::append_range(Both, Second);
  return Both;
}

SlotValues SlotTable::addArguments(Block *Join, SmallVectorImpl<Slot> &Slots) {
  llvm::sort(Slots, std::less());
  Slots.erase(llvm::unique(Slots), Slots.end());
  SlotValues Held;
  for (Slot Own : Slots) {
    Held.emplace_back(Own,
                      Join->addArgument(Types[Own], Target.addedLocation()));
    Added[Held.back().second] = Own;
  }
  return Held;
}

/// One multiplexer's flag may be uniform and the next one's not, so they keep
/// apart. But a slot for each would take quadratic room where jumps to many of
/// them cross, so those of one round take turns among a few.
Value SlotTable::addFlag(Block *Multiplexer) {
  constexpr size_t MostSlots = 8;
  if (FlagSlots.size() < MostSlots)
    FlagSlots.push_back(Types.add(Target.flagType()));
  Value Flag =
      Multiplexer->addArgument(Target.flagType(), Target.addedLocation());
  Added[Flag] = FlagSlots[Flags++ % MostSlots];
  return Flag;
}

void SlotTable::startRound() {
  FlagSlots.clear();
  Flags = 0;
}

} // namespace structurize
