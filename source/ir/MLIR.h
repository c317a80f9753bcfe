// The MLIR names that the IR stages use unqualified.

#ifndef STRUCTURIZE_IR_MLIR_H
#define STRUCTURIZE_IR_MLIR_H

#include "spirv-structurize/mlir/Dialect.h"
#include "support/Failure.h"

#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"

namespace structurize {

namespace spirv = mlir::spirv;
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
using spirv::FuncOp;

} // namespace structurize

#endif
