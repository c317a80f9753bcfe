#ifndef STRUCTURIZE_LIFT_SLOTS_H
#define STRUCTURIZE_LIFT_SLOTS_H

#include "repair/Repair.h"

namespace structurize {

using Slot = uint32_t;
/// What passes through a multiplexer, in ascending order of slots.
using Cargo = SmallVector<std::pair<Slot, Value>, 4>;

/// A lane in a multiplexer is bound for one block, so blocks can share its
/// phis: the nth argument of each type takes the same slot in all of them.
class SlotTable {
public:
  SlotTable(FuncOp Function, ValuePool &Pool)
      : Function(Function), Pool(Pool) {}

  /// The slot of each argument of Target.
  SmallVector<Slot, 4> slotsOf(Block *Target) {
    SmallVector<Slot, 4> Slots;
    llvm::SmallDenseMap<Type, uintptr_t> Seen;
    for (BlockArgument Argument : Target->getArguments()) {
      Type T = Argument.getType();
      // Variable pointers into different structures must not meet in a phi.
      uintptr_t Key =
          kindOf(T, Function) == TypeKind::Plain
              ? Seen[T]++
              : reinterpret_cast<uintptr_t>(Argument.getAsOpaquePointer());
      auto [Found, IsNew] = Numbers.try_emplace({T, Key}, Types.size());
      if (IsNew)
        Types.push_back(T);
      Slots.push_back(Found->second);
    }
    return Slots;
  }

  Cargo load(Block *Target, ValueRange Arguments) {
    Cargo Loaded;
    for (auto [Own, Argument] : llvm::zip(slotsOf(Target), Arguments))
      Loaded.emplace_back(Own, Argument);
    llvm::sort(Loaded, llvm::less_first());
    return Loaded;
  }

  /// Appends the value in each of Slots, or one that is never read.
  void unload(const Cargo &From, ArrayRef<Slot> Slots,
              SmallVectorImpl<Value> &Into) {
    for (Slot Wanted : Slots) {
      const auto *Found = llvm::partition_point(
          From, [&](const auto &Held) { return Held.first < Wanted; });
      Into.push_back(Found != From.end() && Found->first == Wanted
                         ? Found->second
                         : Pool.unused(Types[Wanted]));
    }
  }

  /// Sorts Slots, drops repeats, and gives Multiplexer an argument for each.
  Cargo addArguments(Block *Multiplexer, SmallVectorImpl<Slot> &Slots) {
    llvm::sort(Slots);
    Slots.erase(llvm::unique(Slots), Slots.end());
    Cargo Held;
    for (Slot Own : Slots)
      Held.emplace_back(Own, Multiplexer->addArgument(Types[Own], Pool.Added));
    return Held;
  }

  /// Every edge into a multiplexer has an entry for every slot. Where that
  /// would outgrow the graph, the blocks with the most arguments get variables
  /// instead.
  void spillIfCrowded(ArrayRef<Block *> Targets, size_t Edges) {
    size_t Widest = 16 + (size_t(1) << 16) / (Edges + 1);
    DenseSet<Block *> Crowded;
    for (Block *Target : Targets)
      if (Target->getNumArguments() > Widest)
        Crowded.insert(Target);
    if (Crowded.empty())
      return;
    FlowGraph Flow(Function);
    spillArguments(Function, Flow, Pool,
                   [&](Node N) { return Crowded.contains(Flow.block(N)); });
  }

private:
  FuncOp Function;
  ValuePool &Pool;
  std::vector<Type> Types;
  DenseMap<std::pair<Type, uintptr_t>, Slot> Numbers;
};

} // namespace structurize

#endif
