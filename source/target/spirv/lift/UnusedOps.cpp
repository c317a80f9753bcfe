// Erases the added ops that nothing uses. The walk goes backwards, so an op
// that was used only by erased ones goes too.

#include "target/spirv/lift/Tidy.h"

#include "spirv/meaning/Operations.h"
#include "target/spirv/ir/Instructions.h"

#include "mlir/IR/Iterators.h"

namespace structurize {

/// An op's location says only where it came from, and an MLIR pass may give it
/// to an op of any kind. So whether the op can go depends on its opcode too.
static bool hasNoEffect(Operation *Inst) {
  Op Opcode = opcodeOf(Inst);
  return isGlobal(Inst) || isScalarArithmetic(Inst) || isVariable(Opcode) ||
         Opcode == Op::OpUndef || Opcode == Op::OpLoad ||
         derivesFromOperands(Opcode) || maySpeculate(Opcode);
}

void eraseUnusedOps(FuncOp Function) {
  Function.getBody().walk<mlir::WalkOrder::PostOrder, mlir::ReverseIterator>(
      [](Operation *Inst) {
        if (Inst->getNumResults() == 1 && Inst->use_empty() &&
            Inst->getNumRegions() == 0 && isAdded(Inst->getLoc()) &&
            hasNoEffect(Inst))
          Inst->erase();
      });
}

} // namespace structurize
