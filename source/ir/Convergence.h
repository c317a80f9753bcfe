// What the ops of any dialect have to do with other lanes.

#ifndef STRUCTURIZE_IR_CONVERGENCE_H
#define STRUCTURIZE_IR_CONVERGENCE_H

#include "ir/MLIR.h"
#include "meaning/Operations.h"

#include "mlir/IR/SymbolTable.h"

namespace structurize {

/// Notes on an InstOp or EndOp what its keyword `convergent` does not say.
void markConvergence(Operation *Inst, Convergence Kinds);

/// Of the op itself, without its regions. A spirv.FunctionCall sees the other
/// lanes, and any other call of a host is left to CalleeTable.
Convergence convergenceOf(Operation *Inst);

inline bool isConvergent(Operation *Inst) {
  return convergenceOf(Inst).isConvergent();
}
/// Whether Inst gives a lane values from others.
inline bool isExchange(Operation *Inst) {
  return Inst->getNumResults() != 0 &&
         convergenceOf(Inst).has(Convergence::Exchanges);
}
/// Whether it is a barrier that all lanes of the workgroup have to reach.
bool gathersWorkgroup(Operation *Inst);

/// What makes the op's results differ between lanes.
Variation variationOf(Operation *Inst);

/// What the functions that a pass runs on reach by their calls. It is made
/// before they change.
class CalleeTable {
public:
  /// Knows no function.
  CalleeTable() = default;
  explicit CalleeTable(Operation *Root);

  /// Of the op with all that it holds and calls.
  Convergence reachedBy(Operation *Root) const;
  bool holdsSensitiveOp(Block &Within) const;

private:
  Node calleeOf(Operation *Inst) const;
  Convergence ofOneOp(Operation *Inst) const;

  DenseMap<Operation *, Node> Numbers;
  Table<Node, Convergence> Reached;
  /// The functions that hold a sensitive op themselves.
  DenseSet<Operation *> GpuFunctions;
  /// Whether a call through a value could reach one of them.
  bool MayCallGpuFunction = false;
  /// Whether no op in the root is sensitive to its lanes.
  bool IsLaneLocal = false;
  mutable mlir::SymbolTableCollection Symbols;
};

} // namespace structurize

#endif
