// New paths break dominance. All of these take a flat function.

#ifndef STRUCTURIZE_REPAIR_REPAIR_H
#define STRUCTURIZE_REPAIR_REPAIR_H

#include "ir/Regions.h"
#include "ir/ValuePool.h"
#include "ir/ValueRules.h"
#include "repair/Colouring.h"

#include "llvm/ADT/MapVector.h"

namespace structurize {

/// Whether a value has to be carried from the node that defines it to one that
/// uses it.
using CrossingTest = function_ref<bool(Value, Node From, Node To)>;

/// Makes sure that only values which may pass through a phi cross. The others
/// are recomputed at their uses, widened or put into variables, as their
/// passage says. A non-semantic instruction is erased rather than be a reason
/// to fail.
Error recomputeValues(FuncOp Function, const FlowGraph &Flow,
                      CrossingTest Crosses);

/// Recomputes the logical pointers that are used outside the construct that
/// defines them, where it can. Needs the layout of a plan.
Error keepPointersInConstructs(FuncOp Function, const FlowGraph &Flow,
                               const MergeTable &Merges);

/// The uses that cross, by value, in the order of the text.
using CrossingUses = llvm::MapVector<Value, SmallVector<OpOperand *, 2>>;

/// Recomputes what has to be, and gives the uses that still cross. Values from
/// the first block never do.
Expected<CrossingUses> findCrossingUses(FuncOp Function, const FlowGraph &Flow,
                                        CrossingTest Crosses);

enum class Carrier : uint8_t {
  /// Needs the layout of a plan, and no value that is defined in a loop to be
  /// live at its header.
  Phis,
  /// One for each value.
  Variables,
};

/// Makes each definition dominate its uses again. On every path that can be
/// taken, it must still run before them.
Error restoreDominance(FuncOp Function, FlowGraph &Flow, ValuePool &Pool,
                       Carrier Preferred);

/// Gives each of V's Uses the definition that ran last, of those that some
/// nodes hold. Works on any graph, at the price of a phi at each join in the
/// live range. Returns the number of steps that it took.
size_t carryThroughJoins(const FlowGraph &Flow, ArgumentAdder &Phis,
                         ValuePool &Pool, Value V, DenseMap<Node, Value> Held,
                         ArrayRef<OpOperand *> Uses);

/// Replaces Phis with local variables, and keeps each of Values in one between
/// the block that defines it and those that use it. Their types must allow
/// that. Those that are never live together share a variable, unless IsUniform
/// is null.
void demote(FuncOp Function, FlowGraph &Flow, ValuePool &Pool,
            ArrayRef<BlockArgument> Phis, ArrayRef<Value> Values,
            UniformityTest IsUniform);

/// Demotes all phis that can be, with their operands, so that each web of them
/// is one variable. Further values are demoted with those. Returns the
/// variables.
std::vector<Value> demoteWebs(FuncOp Function, FlowGraph &Flow, ValuePool &Pool,
                              ArrayRef<Value> Further,
                              UniformityTest IsUniform);

/// Demotes the phis that have more entries than an instruction can hold. Also
/// takes an open function.
void demoteWidePhis(FuncOp Function, FlowGraph &Flow);

} // namespace structurize

#endif
