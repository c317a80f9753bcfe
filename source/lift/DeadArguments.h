// Finds the block arguments that are only ever passed on to one another.

#ifndef STRUCTURIZE_LIFT_DEADARGUMENTS_H
#define STRUCTURIZE_LIFT_DEADARGUMENTS_H

#include "lift/ArgumentFlow.h"

namespace structurize {

class DeadArguments {
public:
  /// An argument can be dead only if MayBeDead accepts it. Selects are treated
  /// like arguments: they pass on what they choose among, and can be dead too.
  DeadArguments(const ArgumentFlow &Flow,
                function_ref<bool(BlockArgument)> MayBeDead,
                ArrayRef<Operation *> Selects = {});

  bool any() const { return Dead.any(); }
  bool isDead(Node N, BlockArgument Argument) const {
    return Dead[FirstArgument[N] + Argument.getArgNumber()];
  }
  bool isDead(Operation *Select) const { return Dead[SelectIndex.at(Select)]; }

  /// Passes an unused value to each dead argument and select, which leaves them
  /// without uses.
  void disconnect(function_ref<Value(Type)> Unused) const;

private:
  std::optional<size_t> indexOf(Value V) const;

  const ArgumentFlow &Flow;
  /// All arguments are numbered in a row, node by node, and then the selects.
  std::vector<size_t> FirstArgument;
  std::vector<Value> Values;
  DenseMap<Operation *, size_t> SelectIndex;
  BitVector Dead;
};

} // namespace structurize

#endif
