// The structurize dialect, a companion to MLIR's spirv dialect. Dialect.td
// defines and describes its ops, its interfaces and its attribute.

#ifndef SPIRV_STRUCTURIZE_MLIR_DIALECT_H
#define SPIRV_STRUCTURIZE_MLIR_DIALECT_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "spirv-structurize/mlir/Dialect.h.inc"
#include "spirv-structurize/mlir/Interfaces.h.inc"
#define GET_ATTRDEF_CLASSES
#include "spirv-structurize/mlir/Attributes.h.inc"
#define GET_OP_CLASSES
#include "spirv-structurize/mlir/Ops.h.inc"

#endif
