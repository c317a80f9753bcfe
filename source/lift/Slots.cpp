// Assigns slots, and moves operands into and out of them.

#include "lift/Slots.h"

namespace structurize {

SmallVector<Slot, 4> SlotTable::slotsOf(Block *B) {
  SmallVector<Slot, 4> Slots;
  ++Stamp;
  for (BlockArgument Argument : B->getArguments())
    Slots.push_back(nextSlot(Argument));
  return Slots;
}

Slot SlotTable::nextSlot(BlockArgument Argument) {
  if (auto It = SlotOfAddedArgument.find(Argument);
      It != SlotOfAddedArgument.end())
    return It->second;
  Type T = Argument.getType();
  SlotPool &Pool = Pools[{T, Target.slotGroupOf(Argument)}];
  if (std::exchange(Pool.Stamp, Stamp) != Stamp)
    Pool.NumTaken = 0;
  if (Pool.NumTaken == Pool.Slots.size())
    Pool.Slots.push_back(Types.add(T));
  return Pool.Slots[Pool.NumTaken++];
}

SlotValues SlotTable::fill(const Jump &Edge) {
  SlotValues Filled;
  for (auto [S, Argument] : llvm::zip(slotsOf(Edge.Target), Edge.Arguments))
    Filled.emplace_back(S, Argument);
  if (!llvm::is_sorted(Filled, llvm::less_first()))
    llvm::sort(Filled, llvm::less_first());
  return Filled;
}

void SlotTable::read(const SlotValues &From, ArrayRef<Slot> Slots,
                     SmallVectorImpl<Value> &Into) {
  for (Slot S : Slots) {
    const auto *It = llvm::partition_point(
        From, [&](const auto &Entry) { return Entry.first < S; });
    Into.push_back(It != From.end() && It->first == S
                       ? It->second
                       : Target.unused(Types[S]));
  }
}

SlotValues SlotTable::combine(ArrayRef<std::pair<Slot, Value>> First,
                              ArrayRef<std::pair<Slot, Value>> Second,
                              function_ref<Value(Value, Value)> Choose) {
  SlotValues Union;
  for (auto [S, V] : First) {
    while (!Second.empty() && Second.front().first < S)
      Union.push_back(Second.consume_front());
    bool IsShared = !Second.empty() && Second.front().first == S;
    Union.emplace_back(S,
                       IsShared ? Choose(V, Second.consume_front().second) : V);
  }
  llvm::append_range(Union, Second);
  return Union;
}

SlotValues SlotTable::addArguments(Block *Join, SmallVectorImpl<Slot> &Slots) {
  llvm::sort(Slots, std::less());
  Slots.erase(llvm::unique(Slots), Slots.end());
  SlotValues Arguments;
  for (Slot S : Slots) {
    Arguments.emplace_back(S,
                           Join->addArgument(Types[S], Target.addedLocation()));
    SlotOfAddedArgument[Arguments.back().second] = S;
  }
  return Arguments;
}

/// The flags of different multiplexers should not share a slot, because a
/// uniform flag would stop being uniform if it met a divergent one there. But a
/// slot for each takes a quadratic number of arguments where the jumps to many
/// multiplexers cross. So the flags of a round take a few slots in rotation.
Value SlotTable::addFlag(Block *Multiplexer, Type FlagType) {
  constexpr size_t MaxFlagSlots = 8;
  if (FlagSlots.size() < MaxFlagSlots)
    FlagSlots.push_back(Types.add(FlagType));
  Value Flag = Multiplexer->addArgument(FlagType, Target.addedLocation());
  SlotOfAddedArgument[Flag] = FlagSlots[NumFlags++ % MaxFlagSlots];
  return Flag;
}

void SlotTable::startRound() {
  FlagSlots.clear();
  NumFlags = 0;
}

} // namespace structurize
