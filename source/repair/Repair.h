// New paths break dominance. All of these take a flat function.

#ifndef STRUCTURIZE_REPAIR_REPAIR_H
#define STRUCTURIZE_REPAIR_REPAIR_H

#include "ir/FlowGraph.h"
#include "ir/ValueRules.h"
#include "repair/SharedVariables.h"

namespace structurize {

/// Makes sure that only values which may pass through a phi go from one node to
/// another for which Crosses is true. The others are recomputed at their uses,
/// widened or put into variables, as their passage says. A non-semantic
/// instruction is erased rather than be a reason to fail.
Error recomputeValues(FuncOp Function, const FlowGraph &Flow,
                      function_ref<bool(Node From, Node To)> Crosses);

enum class Carrier : uint8_t {
  /// Needs the layout of a plan, and no value that is defined in a loop to be
  /// live at its header. Takes variables where phis would outgrow the graph.
  Phis,
  Variables,
};

/// Makes each definition dominate its uses again. On every path that can be
/// taken, it must still run before them.
Error restoreDominance(FuncOp Function, FlowGraph &Flow, ValuePool &Pool,
                       SharedVariables &Variables, Carrier Preferred);

/// Gives each of V's Uses the definition that ran last, of those that some
/// nodes hold. Works on any graph, at the price of a phi at each join in the
/// live range. Returns the number of steps that it took.
size_t carryThroughJoins(const FlowGraph &Flow, ArgumentAdder &Phis,
                         ValuePool &Pool, Value V, DenseMap<Node, Value> Held,
                         ArrayRef<OpOperand *> Uses);

/// Replaces the arguments of the nodes that Chosen accepts with local
/// variables, as far as their types allow. They share where Flow lets them.
void spillArguments(FuncOp Function, FlowGraph &Flow, ValuePool &Pool,
                    function_ref<bool(Node)> Chosen);

/// Spills the phis that have more entries than an instruction can hold. Also
/// takes an open function.
void spillWidePhis(FuncOp Function, FlowGraph &Flow);

} // namespace structurize

#endif
