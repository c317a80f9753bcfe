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
    ++Visit;
    for (BlockArgument Argument : Target->getArguments())
      Slots.push_back(nextSlot(Argument));
    return Slots;
  }

  Cargo load(Block *Target, ValueRange Arguments) {
    Cargo Loaded;
    for (auto [Own, Argument] : llvm::zip(slotsOf(Target), Arguments))
      Loaded.emplace_back(Own, Argument);
    if (!llvm::is_sorted(Loaded, llvm::less_first()))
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

  /// The slots of both, with what Choose makes of two values in one.
  static Cargo combine(ArrayRef<std::pair<Slot, Value>> First,
                       ArrayRef<std::pair<Slot, Value>> Second,
                       function_ref<Value(Value, Value)> Choose) {
    Cargo Both;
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

  /// Sorts Slots, drops repeats, and gives Multiplexer an argument for each.
  Cargo addArguments(Block *Multiplexer, SmallVectorImpl<Slot> &Slots) {
    llvm::sort(Slots, std::less());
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
  struct Row {
    bool IsShared = false;
    SmallVector<Slot, 4> Slots;
    /// How many of them the block of this visit has taken.
    size_t Visit = 0;
    unsigned Taken = 0;
  };

  Slot nextSlot(BlockArgument Argument) {
    Type T = Argument.getType();
    auto [Found, IsNew] = Rows.try_emplace(T);
    Row &Own = Found->second;
    // Variable pointers into different structures must not meet in a phi.
    if (IsNew)
      Own.IsShared = kindOf(T, Function) == TypeKind::Plain;
    if (!Own.IsShared) {
      auto [Known, IsFirst] = Unshared.try_emplace(Argument, Types.size());
      if (IsFirst)
        Types.push_back(T);
      return Known->second;
    }
    if (std::exchange(Own.Visit, Visit) != Visit)
      Own.Taken = 0;
    if (Own.Taken == Own.Slots.size()) {
      Own.Slots.push_back(Types.size());
      Types.push_back(T);
    }
    return Own.Slots[Own.Taken++];
  }

  FuncOp Function;
  ValuePool &Pool;
  std::vector<Type> Types;
  DenseMap<Type, Row> Rows;
  DenseMap<Value, Slot> Unshared;
  size_t Visit = 0;
};

} // namespace structurize

#endif
