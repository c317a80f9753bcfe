// The dialects that this folder reads and builds. They are slow to compile, so
// this file is precompiled.

#ifndef STRUCTURIZE_TARGET_SCF_DIALECTS_H
#define STRUCTURIZE_TARGET_SCF_DIALECTS_H

#include "lift/Blocks.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

namespace structurize {

namespace arith = mlir::arith;
namespace cf = mlir::cf;
namespace scf = mlir::scf;
namespace ub = mlir::ub;

/// Copies the discardable attributes, which no op's definition fixes.
inline void copyAttributes(Operation *From, Operation *To) {
  for (mlir::NamedAttribute Attribute : From->getDiscardableAttrs())
    To->setDiscardableAttr(Attribute.getName(), Attribute.getValue());
}

} // namespace structurize

#endif
