// Includes the spirv and structurize dialects. Their headers are slow to
// compile, so this file is precompiled; include them through it.

#ifndef STRUCTURIZE_TARGET_SPIRV_IR_MLIR_H
#define STRUCTURIZE_TARGET_SPIRV_IR_MLIR_H

#include "spirv-structurize/mlir/Dialect.h"
#include "support/CoreMLIR.h"
#include "support/Failure.h"

#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"

namespace structurize {

namespace spirv = mlir::spirv;
using spirv::FuncOp;

} // namespace structurize

#endif
