// Classifies the ops of any dialect by how they depend on other lanes. The
// kinds are those of spirv/meaning/Operations.h. An op is sensitive if it
// matters in any way which lanes run it together.

#ifndef STRUCTURIZE_TARGET_SPIRV_IR_CONVERGENCE_H
#define STRUCTURIZE_TARGET_SPIRV_IR_CONVERGENCE_H

#include "spirv/meaning/Operations.h"
#include "target/spirv/ir/MLIR.h"

#include "mlir/IR/SymbolTable.h"

namespace structurize {

/// Records the kinds of an InstOp or EndOp in attributes, as far as its keyword
/// `convergent` does not imply them.
void markConvergence(Operation *Inst, Convergence Kinds);

/// Returns the kinds of the op itself, without its regions. A
/// spirv.FunctionCall is taken to see the other lanes. CalleeTable knows
/// better, and also covers the calls of other dialects.
Convergence convergenceOf(Operation *Inst);

inline bool isConvergent(Operation *Inst) {
  return convergenceOf(Inst).isConvergent();
}
/// Whether Inst gives a lane values from others.
inline bool isExchange(Operation *Inst) {
  return Inst->getNumResults() != 0 &&
         convergenceOf(Inst).has(Convergence::Exchanges);
}
/// Whether Inst is a barrier that all lanes of the workgroup have to reach.
bool isWorkgroupBarrier(Operation *Inst);

/// Returns what can make the op's results differ between lanes.
Variation variationOf(Operation *Inst);

/// Records, for each function under a root, the kinds of all the ops that it
/// runs directly or through calls. It must be built before a pass changes any
/// of them.
class CalleeTable {
public:
  /// Knows no function, so every call is to an unknown one.
  CalleeTable() = default;
  explicit CalleeTable(Operation *Root);

  /// Returns the kinds of Root, and of all that it contains or calls.
  Convergence transitiveConvergenceOf(Operation *Root) const;
  bool containsSensitiveOp(Block &Body) const;
  /// Returns null unless Call is to a function under the root.
  Region *bodyOfCallee(Operation *Call) const;

private:
  Operation *resolveCallee(Operation *Inst) const;
  Node calleeOf(Operation *Inst) const;
  Convergence ofOneOp(Operation *Inst) const;

  /// Each function's node in the call graph, and the kinds that it reaches.
  DenseMap<Operation *, Node> FunctionNodes;
  Table<Node, Convergence> FunctionConvergence;
  /// The functions that hold a sensitive op themselves.
  DenseSet<Operation *> GpuFunctions;
  /// Whether an indirect call could reach one of those.
  bool MayCallGpuFunction = false;
  /// Whether the root is known to have no sensitive op at all.
  bool IsLaneLocal = false;
  mutable mlir::SymbolTableCollection Symbols;
};

} // namespace structurize

#endif
