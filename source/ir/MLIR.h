// The two dialects, for the stages that build and read their ops.

#ifndef STRUCTURIZE_IR_MLIR_H
#define STRUCTURIZE_IR_MLIR_H

#include "spirv-structurize/mlir/Dialect.h"
#include "support/CoreMLIR.h"
#include "support/Failure.h"

#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"

namespace structurize {

namespace spirv = mlir::spirv;
using spirv::FuncOp;

} // namespace structurize

#endif
