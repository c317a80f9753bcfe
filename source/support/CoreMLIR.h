// The names of MLIR's core that the IR stages use unqualified.

#ifndef STRUCTURIZE_SUPPORT_COREMLIR_H
#define STRUCTURIZE_SUPPORT_COREMLIR_H

#include "support/LLVM.h"

#include "mlir/IR/Builders.h"

namespace structurize {

using llvm::APInt;
using llvm::LogicalResult;
using mlir::Block;
using mlir::BlockArgument;
using mlir::Location;
using mlir::MLIRContext;
using mlir::OpBuilder;
using mlir::Operation;
using mlir::OpOperand;
using mlir::Region;
using mlir::Type;
using mlir::Value;
using mlir::ValueRange;

} // namespace structurize

#endif
