// Value repair. Lifting sends lanes along new paths, through added merge blocks
// and multiplexers, so a definition may stop dominating its uses although it
// still runs before them in every lane. These functions make such a function
// valid again. They carry a value to its uses in phis or in a local variable,
// or rematerialize it there if its type allows neither.
//
// All take a flat function (one region, without nested constructs) and its
// FlowGraph, unless they say otherwise. "The layout of a plan" is the order of
// blocks that engine/Plan.h gives: each construct is a range of blocks that is
// entered at its start, and only a loop's back edge goes to an earlier block.
// After a failure the function is partly rewritten, and has to be discarded.

#ifndef STRUCTURIZE_TARGET_SPIRV_REPAIR_REPAIR_H
#define STRUCTURIZE_TARGET_SPIRV_REPAIR_REPAIR_H

#include "target/spirv/ir/Regions.h"
#include "target/spirv/ir/ValuePool.h"
#include "target/spirv/ir/ValueRules.h"
#include "target/spirv/repair/Colouring.h"

#include "llvm/ADT/MapVector.h"

namespace structurize {

/// Says whether a use crosses: whether the value has to be carried from the
/// node From, which defines it, to the node To, which uses it.
using CrossingTest = function_ref<bool(Value, Node From, Node To)>;

/// Makes sure that only values which may pass through a phi cross. The others
/// are rematerialized at their uses, widened or put into variables, as
/// spirv/meaning/Types.h says for their type. Fails if a value allows none of
/// these, or if it would take too many copies. A non-semantic instruction that
/// uses a value which cannot be carried is erased instead.
Error rematerializeValues(FuncOp Function, const FlowGraph &Flow,
                          CrossingTest Crosses);

/// Rematerializes the logical pointers that are used outside the construct that
/// defines them, where it can. Needs the layout of a plan.
Error keepPointersInConstructs(FuncOp Function, const FlowGraph &Flow,
                               const MergeTable &Merges);

/// The uses that cross, grouped by value, in the order of the text.
using CrossingUses = llvm::MapVector<Value, SmallVector<OpOperand *, 2>>;

/// Does what rematerializeValues does, and returns the uses that still cross.
/// Values of the first block dominate everything, and never cross.
Expected<CrossingUses> findCrossingUses(FuncOp Function, const FlowGraph &Flow,
                                        CrossingTest Crosses);

/// How restoreDominance takes a value to its uses.
enum class Carrier : uint8_t {
  /// This needs the layout of a plan, and that no value which is defined in a
  /// loop is live at the loop's header.
  Phis,
  /// Each value gets a variable of its own, which works on any graph. A value
  /// that no variable may hold gets phis all the same.
  Variables,
};

/// Makes each definition dominate its uses again. On every path that a lane can
/// really take, it must still run before them. Fails as rematerializeValues
/// does.
Error restoreDominance(FuncOp Function, FlowGraph &Flow, ValuePool &Pool,
                       Carrier Preferred);

/// Gives each of Uses, which are uses of V, the definition that ran last.
/// Definitions maps nodes to V or to a value that replaces it there, and a use
/// in such a node gets that value. Works on any graph, at the price of a phi at
/// each join in the live range. The caller has to commit Phis. Returns the
/// number of steps that it took, for the caller's budget.
size_t carryThroughJoins(const FlowGraph &Flow, ArgumentAdder &Phis,
                         ValuePool &Pool, Value V,
                         DenseMap<Node, Value> Definitions,
                         ArrayRef<OpOperand *> Uses);

/// Replaces Phis with local variables, and keeps each of Values in a variable
/// between the block that defines it and those that use it. Their types must be
/// allowed in variables. Values that are never live together share a variable,
/// unless IsUniform is null.
void demote(FuncOp Function, FlowGraph &Flow, ValuePool &Pool,
            ArrayRef<BlockArgument> Phis, ArrayRef<Value> Values,
            UniformityTest IsUniform);

/// Demotes every phi that a variable can replace, together with its operands,
/// so that each web (see Colouring.h) becomes one variable. Demotes ExtraValues
/// along with those. Returns the variables.
std::vector<Value> demoteWebs(FuncOp Function, FlowGraph &Flow, ValuePool &Pool,
                              ArrayRef<Value> ExtraValues,
                              UniformityTest IsUniform);

/// Demotes the phis that have more entries than an OpPhi can hold. This also
/// takes a function with nested constructs, in the open form.
void demoteWidePhis(FuncOp Function, FlowGraph &Flow);

} // namespace structurize

#endif
