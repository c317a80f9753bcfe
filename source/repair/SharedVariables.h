// Lets values that are never live together share a local variable. Liveness is
// that of the input's graph: lanes take no other paths, whatever blocks were
// added, while in the lifted graph a dispatch loop seems to keep all alive.

#ifndef STRUCTURIZE_REPAIR_SHAREDVARIABLES_H
#define STRUCTURIZE_REPAIR_SHAREDVARIABLES_H

#include "apply/Apply.h"
#include "ir/ValuePool.h"

namespace structurize {

/// Each search for live ranges takes at most this many steps for a block. Past
/// that, a value gets a variable or a store of its own.
constexpr int64_t LivenessStepsPerBlock = 512;

class SharedVariables {
public:
  explicit SharedVariables(ValuePool &Pool) : Pool(Pool) {}

  /// Nothing is shared before this. The blocks must stay in the function.
  void follow(Digraph Given, BlockTable Nodes);

  /// For V to be stored at the end of its block, and loaded at the start of
  /// each block that holds one of Uses.
  Value variableFor(Value V, ArrayRef<OpOperand *> Uses);

private:
  /// The nodes at whose ends the variable has to hold V.
  std::optional<std::vector<Node>> findLiveRange(Value V,
                                                 ArrayRef<OpOperand *> Uses);

  ValuePool &Pool;
  Digraph Paths;
  BlockTable Blocks;
  DenseMap<Block *, Node> Numbers;
  std::vector<Value> Variables;
  /// Which of them have a type, and which are taken at the end of a node.
  DenseMap<Type, BitVector> OfType;
  Table<Node, BitVector> Taken;
  /// The last search that passed each node.
  Table<Node, size_t> PassedBy;
  size_t Searches = 0;
  int64_t Allowance = 0;
  /// For the searches that end in a new variable. Values that are live nearly
  /// everywhere use it up, and then only short searches are made.
  int64_t Patience = 0;
};

} // namespace structurize

#endif
